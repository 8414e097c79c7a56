cwise_runtime_part(CwiseRuntimeCpuRun
  Argmax.cpp
  CpuBackend.cpp
  Iotas.cpp
  KernelCaller.cpp
  RowEnds.cpp
  RowRunner.cpp
  SweepRunner.cpp
  TaskRunner.cpp
  TileRunner.cpp
  Totals.cpp
  SHORT_LOOPS DirectCall.cpp
  USES CwiseRuntimeCpuSchedule)
