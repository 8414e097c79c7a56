cwise_runtime_part(CwiseRuntimeCall
  Checks.cpp
  Exports.cpp
  Recording.cpp
  SHORT_LOOPS Call.cpp
  USES CwiseRuntimePlan)
