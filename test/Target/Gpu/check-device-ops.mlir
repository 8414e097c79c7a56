// RUN: cwise-opt %s --cwise-check-device-ops --split-input-file --verify-diagnostics | FileCheck %s

!m = tensor<4x4xf32>

func.func @names_each_op(%x: !m, %c: tensor<4x4xi1>, %i: index) {
  // expected-error @+1 {{'linalg.matmul' op cannot run on a GPU target, since it cannot become part of a kernel; use the cpu target}}
  %0 = linalg.matmul ins(%x, %x : !m, !m) outs(%x : !m) -> !m
  %1 = tensor.extract %x[%i, %i] : !m
  // expected-error @+1 {{'arith.select' op cannot run on a GPU target}}
  %2 = arith.select %c, %x, %0 : tensor<4x4xi1>, !m
  // expected-error @+1 {{'tensor.from_elements' op cannot run on a GPU target}}
  %3 = tensor.from_elements %1, %1 : tensor<2xf32>
  return
}

// -----

!m = tensor<4x4xf32>

func.func @accepts_views_scalars_and_control_flow(%x: !m, %c: i1, %value: f32) -> tensor<8xf32> {
  %square = arith.mulf %value, %value : f32
  %0 = tensor.empty() : !m
  %1 = arith.select %c, %x, %0 : !m
  %2 = scf.if %c -> !m {
    scf.yield %x : !m
  } else {
    scf.yield %1 : !m
  }
  %3 = tensor.collapse_shape %2 [[0, 1]] : !m into tensor<16xf32>
  %4 = tensor.extract_slice %3[0] [8] [2] : tensor<16xf32> to tensor<8xf32>
  return %4 : tensor<8xf32>
}

// -----

// CHECK-LABEL: func @downloads_an_element
//  CHECK-NEXT: cwl.download %arg0[%arg1] : tensor<?xf32>
func.func @downloads_an_element(%x: tensor<?xf32>, %i: index) -> f32 {
  %0 = tensor.extract %x[%i] : tensor<?xf32>
  return %0 : f32
}
