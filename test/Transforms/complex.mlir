// RUN: cwise-opt %s --canonicalize | FileCheck %s

!f = tensor<4xf32>
!z = tensor<4xcomplex<f32>>

// CHECK-LABEL: @folds_constants
// CHECK-DAG: dense<(-5.000000e+00,1.000000e+01)>
// CHECK-DAG: dense<4.000000e+00>
// CHECK-NEXT: return
func.func @folds_constants() -> (!z, !f) {
  %z = cwise.constant dense<(1.0, 2.0)> : !z
  %w = cwise.constant dense<(3.0, 4.0)> : !z
  %0 = cwise.mul %z, %w : !z
  %1 = cwise.imag %w : (!z) -> !f
  return %0, %1 : !z, !f
}

// CHECK-LABEL: @conj_is_its_own_inverse
// CHECK-NEXT: return %arg0
func.func @conj_is_its_own_inverse(%z: !z) -> !z {
  %0 = cwise.conj %z : !z
  %1 = cwise.conj %0 : !z
  return %1 : !z
}

// (inf + 0i) * (1 + 0i) has a NaN part.
// CHECK-LABEL: @keeps_product_with_complex_one
// CHECK: cwise.mul
func.func @keeps_product_with_complex_one(%z: !z) -> !z {
  %one = cwise.constant dense<(1.0, 0.0)> : !z
  %0 = cwise.mul %z, %one : !z
  return %0 : !z
}

// CHECK-LABEL: @exp_of_imaginary
// CHECK-DAG: %[[COS:.+]] = cwise.cos
// CHECK-DAG: %[[SIN:.+]] = cwise.sin
// CHECK: cwise.complex %[[COS]], %[[SIN]]
func.func @exp_of_imaginary(%t: !f) -> !z {
  %i = cwise.constant dense<(0.0, 1.0)> : !z
  %0 = cwise.mul %i, %t : (!z, !f) -> !z
  %1 = cwise.exp %0 : !z
  return %1 : !z
}

// CHECK-LABEL: @keeps_exp_with_real_part
// CHECK: cwise.exp
func.func @keeps_exp_with_real_part(%t: !f) -> !z {
  %c = cwise.constant dense<(0.5, 1.0)> : !z
  %0 = cwise.mul %c, %t : (!z, !f) -> !z
  %1 = cwise.exp %0 : !z
  return %1 : !z
}

// CHECK-LABEL: @casts_overflow_by_type
// CHECK-DAG: dense<0x7F> : tensor<f8E4M3FN>
// CHECK-DAG: dense<0x7C> : tensor<f8E5M2>
func.func @casts_overflow_by_type() -> (tensor<f8E4M3FN>, tensor<f8E5M2>) {
  %x = cwise.constant dense<1.0e5> : tensor<f32>
  %0 = cwise.cast %x : (tensor<f32>) -> tensor<f8E4M3FN>
  %1 = cwise.cast %x : (tensor<f32>) -> tensor<f8E5M2>
  return %0, %1 : tensor<f8E4M3FN>, tensor<f8E5M2>
}
