// RUN: cwise-opt %s --convert-tosa-to-cwise | FileCheck %s

// CHECK-LABEL: @takes_constants_along
// CHECK-NOT: tosa.
// CHECK: %[[C:.+]] = cwise.constant dense<2.000000e+00> : tensor<1x1xf32>
// CHECK: cwise.broadcast_mul %arg0, %[[C]] : (tensor<?x3xf32>, tensor<1x1xf32>) -> tensor<?x3xf32>
func.func @takes_constants_along(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %two = "tosa.const"() <{values = dense<2.0> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %two, %shift : (tensor<?x3xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @rounds_before_a_cast_to_integer
// CHECK: %[[ROUNDED:.+]] = cwise.round_even %arg0
// CHECK: cwise.cast %[[ROUNDED]] : (tensor<4xf32>) -> tensor<4xi8>
// CHECK: cwise.cast %arg0 : (tensor<4xf32>) -> tensor<4xi1>
func.func @rounds_before_a_cast_to_integer(%x: tensor<4xf32>) -> (tensor<4xi8>, tensor<4xi1>) {
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi8>
  %1 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi1>
  return %0, %1 : tensor<4xi8>, tensor<4xi1>
}

// CHECK-LABEL: @keeps_the_reduced_axis
// CHECK: cwise.reduce_sum %arg0 {axes = array<i64: 1>, keepdims}
func.func @keeps_the_reduced_axis(%x: tensor<2x?xf32>) -> tensor<2x1xf32> {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x?xf32>) -> tensor<2x1xf32>
  return %0 : tensor<2x1xf32>
}

// CHECK-LABEL: @integers_have_no_nan_to_ignore
// CHECK: cwise.broadcast_maximum
func.func @integers_have_no_nan_to_ignore(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tosa.maximum %x, %x {nan_mode = IGNORE} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @leaves_ops_that_ignore_nans
// CHECK-NEXT: tosa.maximum
// CHECK-NEXT: tosa.clamp
// CHECK-NEXT: tosa.reduce_min
func.func @leaves_ops_that_ignore_nans(%x: tensor<4xf32>) -> tensor<1xf32> {
  %0 = tosa.maximum %x, %x {nan_mode = IGNORE} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 1.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.reduce_min %1 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<1xf32>
  return %2 : tensor<1xf32>
}

// CHECK-LABEL: @leaves_fixed_point_arithmetic
// CHECK-COUNT-2: "tosa.const"
// CHECK-NEXT: tosa.mul
// CHECK-NEXT: tosa.mul
// CHECK-NEXT: tosa.arithmetic_right_shift
// CHECK-NEXT: tosa.negate
func.func @leaves_fixed_point_arithmetic(%x: tensor<4xi32>, %unknown: tensor<1xi8>) -> tensor<4xi32> {
  %shift = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.mul %x, %x, %shift : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  %1 = tosa.mul %0, %x, %unknown : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  %2 = tosa.arithmetic_right_shift %1, %x {round = true} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %3 = tosa.negate %2, %zero, %zero : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %3 : tensor<4xi32>
}

// CHECK-LABEL: @leaves_other_types_and_ops
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.clz
// CHECK-NEXT: tosa.exp
func.func @leaves_other_types_and_ops(%x: tensor<4xf8E4M3FNUZ>, %i: tensor<4xi32>) -> (tensor<4xf32>, tensor<4xi32>) {
  %0 = tosa.cast %x : (tensor<4xf8E4M3FNUZ>) -> tensor<4xf32>
  %1 = tosa.clz %i : (tensor<4xi32>) -> tensor<4xi32>
  %2 = tosa.exp %1 : (tensor<4xi32>) -> tensor<4xi32>
  return %0, %2 : tensor<4xf32>, tensor<4xi32>
}
