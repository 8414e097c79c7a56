cwise_runtime_part(CwiseRuntimePlan
  Windows.cpp
  SHORT_LOOPS Plan.cpp
  USES CwiseRuntimeCopy)
