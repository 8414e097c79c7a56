// RUN: cwise-opt %s --split-input-file --cwise-vjp --canonicalize --cse | FileCheck %s

// The structure of gradients. The execution tests have each op's derivative.

// CHECK-LABEL: func @signature(
// CHECK-NEXT: cwise.cast
// CHECK-LABEL: func @signature_vjp(
// CHECK-SAME: %{{[^ ]+}}: tensor<2xi32>, %{{[^ ]+}}: tensor<2xf32>, %{{[^ ]+}}: f64,
// CHECK-SAME: %[[G:[^ ]+]]: tensor<2xf16>) -> (tensor<2xf32>, f64)
// CHECK-DAG: %[[DX:.+]] = cwise.cast %[[G]] : (tensor<2xf16>) -> tensor<2xf32>
// CHECK-DAG: %[[UNUSED:.+]] = arith.constant 0.000000e+00 : f64
// CHECK: return %[[DX]], %[[UNUSED]]
func.func @signature(%n: tensor<2xi32>, %x: tensor<2xf32>, %unused: f64)
    -> (tensor<2xi32>, tensor<2xf16>) {
  %0 = cwise.cast %x : (tensor<2xf32>) -> tensor<2xf16>
  return %n, %0 : tensor<2xi32>, tensor<2xf16>
}

// -----

// CHECK-LABEL: @sums_over_stretched_axes_vjp(
// CHECK-SAME: %{{[^ ]+}}: tensor<2x3xf32>, %{{[^ ]+}}: tensor<3xf32>, %[[G:[^ ]+]]:
// CHECK-NEXT: %[[DY:.+]] = cwise.reduce_sum %[[G]] {axes = array<i64: 0>}
// CHECK-NEXT: return %[[G]], %[[DY]]
func.func @sums_over_stretched_axes(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = cwise.broadcast_add %x, %y : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

// The pairwise copy checks the cotangent's shape.
// CHECK-LABEL: @sums_by_run_time_extents_vjp(
// CHECK-SAME: %[[X:[^ ]+]]: tensor<?xf32>, %[[Y:[^ ]+]]: tensor<?xf32>, %[[G:[^ ]+]]:
// CHECK: %[[CHECKED:.+]] = cwise.copy %{{.+}}, %[[G]]
// CHECK-DAG: %[[DX:.+]] = cwise.sum_to %[[CHECKED]], %[[X]]
// CHECK-DAG: %[[DY:.+]] = cwise.sum_to %[[CHECKED]], %[[Y]]
// CHECK: return %[[DX]], %[[DY]]
func.func @sums_by_run_time_extents(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = cwise.broadcast_add %x, %y : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @sums_along_the_axes_of_the_mode_vjp(
// CHECK: cwise.reduce_sum {{.*}} -> tensor<3x1xf32>
// CHECK: tensor.collapse_shape {{.*}} into tensor<3xf32>
func.func @sums_along_the_axes_of_the_mode(%x: tensor<3x3xf32>, %y: tensor<3xf32>) -> tensor<3x3xf32> {
  %0 = cwise.broadcast_add %x, %y {mode = #cwise.dims<[0]>}
      : (tensor<3x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// -----

// CHECK-LABEL: @rounds_16_bits_after_the_sum_vjp(
// CHECK: %[[SUM:.+]] = cwise.reduce_sum {{.*}} -> tensor<f32>
// CHECK: cwise.cast %[[SUM]] : (tensor<f32>) -> tensor<bf16>
func.func @rounds_16_bits_after_the_sum(%x: tensor<9xbf16>, %y: tensor<bf16>) -> tensor<9xbf16> {
  %0 = cwise.broadcast_mul %x, %y : (tensor<9xbf16>, tensor<bf16>) -> tensor<9xbf16>
  return %0 : tensor<9xbf16>
}

// -----

// CHECK-LABEL: @adds_over_users_vjp(
// CHECK-SAME: %{{[^ ]+}}: tensor<2xf32>, %[[G:[^ ]+]]: tensor<2xf32>, %[[H:[^ ]+]]:
// CHECK-NEXT: %[[DX:.+]] = cwise.add %[[G]], %[[H]]
// CHECK-NEXT: return %[[DX]]
func.func @adds_over_users(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  return %x, %x : tensor<2xf32>, tensor<2xf32>
}

// -----

// A product with a mask would turn an infinite cotangent into NaN.
// CHECK-LABEL: @ties_go_to_the_first_operand_vjp(
// CHECK-SAME: %[[X:[^ ]+]]: tensor<2xf32>, %[[Y:[^ ]+]]: tensor<2xf32>, %[[G:[^ ]+]]:
// CHECK-DAG: %[[TAKES_X:.+]] = cwise.less_equal %[[Y]], %[[X]]
// CHECK-DAG: %[[TAKES_Y:.+]] = cwise.less %[[X]], %[[Y]]
// CHECK-DAG: %[[DX:.+]] = cwise.select %[[TAKES_X]], %[[G]],
// CHECK-DAG: %[[DY:.+]] = cwise.select %[[TAKES_Y]], %[[G]],
// CHECK: return %[[DX]], %[[DY]]
func.func @ties_go_to_the_first_operand(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = cwise.maximum %x, %y : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @stretches_a_sum_back_vjp(
// CHECK-SAME: %[[X:[^ ]+]]: tensor<2x3xf32>, %[[G:[^ ]+]]:
// CHECK-NEXT: %[[COLUMN:.+]] = tensor.expand_shape %[[G]] {{.*}} into tensor<2x1xf32>
// CHECK-NEXT: cwise.broadcast_copy %[[X]], %[[COLUMN]]
func.func @stretches_a_sum_back(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %0 = cwise.reduce_sum %x {axes = array<i64: 1>} : (tensor<2x3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @undoes_a_reshape_vjp(
// CHECK-NEXT: tensor.expand_shape {{.*}} : tensor<6xf32> into tensor<2x3xf32>
func.func @undoes_a_reshape(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// CHECK-LABEL: @callee(
// CHECK-NOT: @callee_vjp
func.func private @callee(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = cwise.sin %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @follows_calls_vjp(
// CHECK-NOT: call @
// CHECK: cwise.cos
func.func @follows_calls(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = call @callee(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// Neither op has a derivative, and neither needs one.
// CHECK-LABEL: @skips_what_carries_no_gradient_vjp(
// CHECK: cwise.select
func.func @skips_what_carries_no_gradient(%x: tensor<2xf32>, %n: tensor<2xi32>) -> tensor<2xf32> {
  %fixed = arith.sitofp %n : tensor<2xi32> to tensor<2xf32>
  %trigamma = cwise.trigamma %x : tensor<2xf32>
  %c = cwise.less %trigamma, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %0 = cwise.select %c, %x, %fixed : tensor<2xi1>, tensor<2xf32>
  return %0 : tensor<2xf32>
}
