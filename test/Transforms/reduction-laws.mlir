// RUN: cwise-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @integers_merge
//  CHECK-NEXT: cwise.reduce_sum %arg0 {axes = array<i64: 0, 2>} : (tensor<?x3x4xi8>) -> tensor<3xi8>
//  CHECK-NEXT: return
func.func @integers_merge(%x: tensor<?x3x4xi8>) -> tensor<3xi8> {
  %0 = cwise.reduce_sum %x {axes = array<i64: 0>} : (tensor<?x3x4xi8>) -> tensor<3x4xi8>
  %1 = cwise.reduce_sum %0 {axes = array<i64: 1>} : (tensor<3x4xi8>) -> tensor<3xi8>
  return %1 : tensor<3xi8>
}

// CHECK-LABEL: func @one_keeps_its_axis
//  CHECK-NEXT: cwise.reduce_max %arg0 {axes = array<i64: 0, 2>} : (tensor<2x3x4xi8>) -> tensor<3xi8>
//  CHECK-NEXT: tensor.expand_shape {{.*}} into tensor<1x3xi8>
func.func @one_keeps_its_axis(%x: tensor<2x3x4xi8>) -> tensor<1x3xi8> {
  %0 = cwise.reduce_max %x {axes = array<i64: 0>, keepdims} : (tensor<2x3x4xi8>) -> tensor<1x3x4xi8>
  %1 = cwise.reduce_max %0 {axes = array<i64: 2>} : (tensor<1x3x4xi8>) -> tensor<1x3xi8>
  return %1 : tensor<1x3xi8>
}

// A float sum rounds in between, and a float maximum shares its gradient in between.
// CHECK-LABEL: func @floats_do_not_merge
// CHECK-COUNT-2: cwise.reduce_max
func.func @floats_do_not_merge(%x: tensor<2x3xf32>) -> tensor<f32> {
  %0 = cwise.reduce_max %x {axes = array<i64: 0>} : (tensor<2x3xf32>) -> tensor<3xf32>
  %1 = cwise.reduce_max %0 {axes = array<i64: 0>} : (tensor<3xf32>) -> tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: func @constants
//   CHECK-DAG: dense<[44, 7]> : tensor<2xui8>
//   CHECK-DAG: dense<{{\[}}[200, 100]]> : tensor<1x2xui8>
//   CHECK-DAG: dense<4.250000e+00> : tensor<f32>
//   CHECK-DAG: dense<0xFF800000> : tensor<f32>
//   CHECK-NOT: cwise.reduce
//       CHECK: return
func.func @constants() -> (tensor<2xui8>, tensor<1x2xui8>, tensor<f32>, tensor<f32>) {
  %bytes = cwise.constant dense<[[200, 100], [3, 4]]> : tensor<2x2xui8>
  %floats = cwise.constant dense<[1.5, 2.75]> : tensor<2xf32>
  %none = cwise.constant dense<> : tensor<0xf32>
  %0 = cwise.reduce_sum %bytes {axes = array<i64: 1>} : (tensor<2x2xui8>) -> tensor<2xui8>
  %1 = cwise.reduce_max %bytes {axes = array<i64: 0>, keepdims} : (tensor<2x2xui8>) -> tensor<1x2xui8>
  %2 = cwise.reduce_sum %floats {axes = array<i64: 0>} : (tensor<2xf32>) -> tensor<f32>
  %3 = cwise.reduce_max %none {axes = array<i64: 0>} : (tensor<0xf32>) -> tensor<f32>
  return %0, %1, %2, %3 : tensor<2xui8>, tensor<1x2xui8>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: func @a_large_splat
//  CHECK-NEXT: dense<3003000> : tensor<5xi32>
func.func @a_large_splat() -> tensor<5xi32> {
  %terms = cwise.constant dense<3> : tensor<1000x5x1001xi32>
  %0 = cwise.reduce_sum %terms {axes = array<i64: 0, 2>} : (tensor<1000x5x1001xi32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// CHECK-LABEL: func @a_sum_that_depends_on_its_order
//       CHECK: cwise.reduce_sum
func.func @a_sum_that_depends_on_its_order() -> tensor<f32> {
  %terms = cwise.constant dense<[1.0e8, 1.0, -1.0e8]> : tensor<3xf32>
  %0 = cwise.reduce_sum %terms {axes = array<i64: 0>} : (tensor<3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @static_sum_to
//  CHECK-NEXT: cwise.reduce_sum %arg0 {axes = array<i64: 0>} : (tensor<?x4xf32>) -> tensor<4xf32>
//  CHECK-NEXT: cwise.reduce_sum %arg0 {axes = array<i64: 0, 1>, keepdims}
//  CHECK-NEXT: return
func.func @static_sum_to(%x: tensor<?x4xf32>, %row: tensor<4xf32>, %one: tensor<1x1xf32>)
    -> (tensor<4xf32>, tensor<1x1xf32>) {
  %0 = cwise.sum_to %x, %row : (tensor<?x4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = cwise.sum_to %x, %one : (tensor<?x4xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  return %0, %1 : tensor<4xf32>, tensor<1x1xf32>
}
