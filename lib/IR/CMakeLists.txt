cwise_library(CwiseIR
  Alignment.cpp
  AttributeNames.cpp
  Bytecode.cpp
  Canonicalize.cpp
  ConstantEvaluator.cpp
  Dialect.cpp
  ElementTypes.cpp
  ElementwiseOps.cpp
  Expr.cpp
  ExtentEmitter.cpp
  Extents.cpp
  Fold.cpp
  Inference.cpp
  Laws.cpp
  Math/Arithmetic.cpp
  Math/Complex.cpp
  Math/Exponential.cpp
  Math/InverseTrigonometry.cpp
  Math/Logic.cpp
  Math/Power.cpp
  Math/Precise.cpp
  Math/Reductions.cpp
  Math/Representation.cpp
  Math/Special.cpp
  Math/Trigamma.cpp
  Math/Trigonometry.cpp
  MovementOps.cpp
  Reduction.cpp
  ReductionLaws.cpp
  ResultShapes.cpp
  ShapeAnalysis.cpp
  ShapeProofs.cpp
  Syntax.cpp
  TensorOps.cpp
  Views.cpp)

# Boilerplate for some 130 ops: optimising it would take minutes and gain nothing.
set_source_files_properties(ElementwiseOps.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
