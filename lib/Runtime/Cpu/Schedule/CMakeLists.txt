cwise_runtime_part(CwiseRuntimeCpuSchedule
  Boxes.cpp
  InnerLayout.cpp
  Period.cpp
  Print.cpp
  Records.cpp
  Rows.cpp
  Stencils.cpp
  Sweeps.cpp
  Tasks.cpp
  Tiling.cpp
  SHORT_LOOPS Schedule.cpp
  USES CwiseRuntimePlan)
