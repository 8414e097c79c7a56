cwise_runtime_part(CwiseRuntimeSupport
  GuardPages.cpp
  HostMemory.cpp
  Interrupts.cpp
  Resources.cpp
  Sweeper.cpp
  ThreadPool.cpp
  Threads.cpp)
