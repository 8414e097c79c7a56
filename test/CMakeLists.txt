configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(CAPI)
add_subdirectory(Fuzzers)
add_subdirectory(Runtime)

# The examples in C and C++ are named here so that the linter knows their flags.
# Tests build them as a user would.
set(examples ${PROJECT_SOURCE_DIR}/examples)
add_custom_command(OUTPUT scale_rows.h
  COMMAND cwise-compile ${examples}/ahead_of_time/scale_rows.mlir -o scale_rows.o
          --header=scale_rows.h
  DEPENDS cwise-compile ${examples}/ahead_of_time/scale_rows.mlir)
# A function of the same signature gives this header, so that the build needs no JAX.
file(CONFIGURE OUTPUT gated.mlir CONTENT
  "func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> { return %x : tensor<?x?xf32> }")
add_custom_command(OUTPUT gated.h gated.o
  COMMAND cwise-compile gated.mlir -o gated.o --header=gated.h
  DEPENDS cwise-compile ${CMAKE_CURRENT_BINARY_DIR}/gated.mlir)
add_custom_target(cwise-example-header ALL DEPENDS gated.h scale_rows.h)
add_library(CwiseExamples OBJECT EXCLUDE_FROM_ALL
  ${examples}/ahead_of_time/main.c ${examples}/embedding/main.cpp
  ${examples}/from_jax/main.c)
target_include_directories(CwiseExamples SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
