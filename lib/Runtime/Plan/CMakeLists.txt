cwise_runtime_part(CwiseRuntimePlan
  Stages.cpp
  Windows.cpp
  SHORT_LOOPS Plan.cpp
  USES CwiseRuntimeCopy)
