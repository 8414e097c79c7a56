cwise_library(CwiseHost
  CreateEntries.cpp
  ExpandReshapes.cpp
  HostToLLVM.cpp
  KernelDescriptors.cpp
  OutlineCopies.cpp
  PassDestinations.cpp
  ReuseBuffers.cpp
  RuntimeCalls.cpp
  RuntimeInterface.cpp
  ShapeWork.cpp
  LINK CwiseKernel)
