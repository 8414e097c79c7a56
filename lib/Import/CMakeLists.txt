cwise_library(CwiseImport
  DecomposeUpstreamOps.cpp
  ScalarFinder.cpp
  Stablehlo/ControlFlow.cpp
  Stablehlo/Elementwise.cpp
  Stablehlo/GenericForm.cpp
  Stablehlo/Indexing.cpp
  Stablehlo/Movement.cpp
  Stablehlo/Reader.cpp
  Stablehlo/Reductions.cpp
  Stablehlo/StablehloToCwise.cpp
  TosaToCwise.cpp
  LINK CwiseEmit CwiseTransforms)
