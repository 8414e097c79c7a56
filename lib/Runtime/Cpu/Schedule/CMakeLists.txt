cwise_runtime_part(CwiseRuntimeCpuSchedule
  Chain.cpp
  InnerLayout.cpp
  Period.cpp
  Print.cpp
  Sweeps.cpp
  Tasks.cpp
  Tiling.cpp
  SHORT_LOOPS Schedule.cpp
  USES CwiseRuntimePlan)
