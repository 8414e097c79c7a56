// RUN: cwise-opt %s --int-range-optimizations --split-input-file | FileCheck %s

// CHECK-LABEL: func @widened_bytes
//       CHECK: %[[TRUE:.*]] = cwise.constant dense<true>
//       CHECK: return %[[TRUE]]
func.func @widened_bytes(%x: tensor<2x4xui8>) -> tensor<2xi1> {
  %bound = cwise.constant dense<259> : tensor<i32>
  %0 = cwise.cast %x : (tensor<2x4xui8>) -> tensor<2x4xi32>
  %1 = cwise.iota %0 {axis = 1} : tensor<2x4xi32>
  %2 = cwise.add %0, %1 : tensor<2x4xi32>
  %3 = cwise.reduce_max %2 {axes = array<i64: 1>} : (tensor<2x4xi32>) -> tensor<2xi32>
  %4 = cwise.broadcast_less %3, %bound : (tensor<2xi32>, tensor<i32>) -> tensor<2xi1>
  return %4 : tensor<2xi1>
}

// -----

// CHECK-LABEL: func @for_upstreams_ops
//       CHECK: %[[TRUE:.*]] = arith.constant dense<true>
//       CHECK: return %[[TRUE]]
func.func @for_upstreams_ops(%x: tensor<4x10xf32>) -> tensor<4xi1> {
  %ten = arith.constant dense<10> : tensor<4xi64>
  %0 = cwise.reduce_argmax %x {axis = 1} : (tensor<4x10xf32>) -> tensor<4xi64>
  %1 = arith.cmpi ult, %0, %ten : tensor<4xi64>
  return %1 : tensor<4xi1>
}

// -----

// CHECK-LABEL: func @no_constant_of_dynamic_shape
//       CHECK: cwise.broadcast_less
func.func @no_constant_of_dynamic_shape(%x: tensor<?xui8>) -> tensor<?xi1> {
  %zero = cwise.constant dense<0> : tensor<ui8>
  %0 = cwise.broadcast_less %x, %zero : (tensor<?xui8>, tensor<ui8>) -> tensor<?xi1>
  return %0 : tensor<?xi1>
}

// -----

// CHECK-LABEL: func @nor_for_upstreams_ops
//       CHECK: arith.cmpi
func.func @nor_for_upstreams_ops(%x: tensor<?xui8>) -> tensor<?xi1> {
  %top = cwise.constant dense<256> : tensor<i32>
  %0 = cwise.cast %x : (tensor<?xui8>) -> tensor<?xi32>
  %1 = cwise.broadcast_add %0, %top : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  %2 = arith.cmpi slt, %0, %1 : tensor<?xi32>
  return %2 : tensor<?xi1>
}
