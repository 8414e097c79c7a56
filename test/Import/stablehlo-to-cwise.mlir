// RUN: cwise-opt %s --convert-stablehlo-to-cwise --split-input-file --verify-diagnostics | FileCheck %s

!m = tensor<2x3xf32>

// CHECK-LABEL: func @reduce_and_broadcast
//       CHECK: %[[SUM:.*]] = cwise.reduce_sum %arg0 {axes = array<i64: 1>}
//       CHECK: %[[COLUMN:.*]] = tensor.expand_shape %[[SUM]]
//       CHECK: %[[WIDE:.*]] = cwise.broadcast_to %{{.*}}, %[[COLUMN]]
//       CHECK: cwise.{{.*}}div %arg0, %[[WIDE]]
func.func @reduce_and_broadcast(%x: !m) -> !m {
  %zero = "stablehlo.constant"() <{value = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %0 = "stablehlo.reduce"(%x, %zero) <{dimensions = array<i64: 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = "stablehlo.add"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%1) : (tensor<f32>) -> ()
  }) : (!m, tensor<f32>) -> tensor<2xf32>
  %2 = "stablehlo.broadcast_in_dim"(%0) <{broadcast_dimensions = array<i64: 0>}> : (tensor<2xf32>) -> !m
  %3 = "stablehlo.divide"(%x, %2) : (!m, !m) -> !m
  return %3 : !m
}

// -----

func.func @no_counterpart(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // expected-error @+1 {{'stablehlo.cholesky' op has no counterpart in cwise}}
  %0 = "stablehlo.cholesky"(%x) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// -----

func.func @a_type_that_cwise_lacks(%x: tensor<4xi4>) -> tensor<4xi4> {
  // expected-error @+1 {{has the type 'tensor<4xi4>', which cwise lacks}}
  %0 = "stablehlo.abs"(%x) : (tensor<4xi4>) -> tensor<4xi4>
  return %0 : tensor<4xi4>
}

// -----

func.func @too_few_operands(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'stablehlo.add' op needs 2 operand(s)}}
  %0 = "stablehlo.add"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @an_axis_out_of_range(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'dimensions'}}
  %0 = "stablehlo.reverse"(%x) <{dimensions = array<i64: 3>}> : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @a_wrong_result(%x: tensor<4xf32>) -> tensor<5xf32> {
  // expected-error @+1 {{has the result type 'tensor<5xf32>', but computes 'tensor<4xf32>'}}
  %0 = "stablehlo.sine"(%x) : (tensor<4xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}
