// RUN: cwise-opt %s --cwise-lower-to-maps --cwise-fuse-maps \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=cwl.libm \
// RUN:       --implicit-check-not=scf.if

!v = tensor<99xf32>
!d = tensor<?xf32>
!column = tensor<99x1xf32>
!m = tensor<99x99xf32>

// CHECK-LABEL: @chain
// CHECK: linalg.generic {{.*}} ins(%{{[^ ]+}}, %{{[^ ]+}} : tensor<99x99xf32>, tensor<99xf32>)
// CHECK: %[[SUM:.+]] = arith.addf
// CHECK: %[[TWO:.+]] = arith.constant 2.0
// CHECK: arith.mulf %[[SUM]], %[[TWO]]
func.func @chain(%x: !m, %y: !v) -> !m {
  %two = cwise.constant dense<2.0> : tensor<f32>
  %0 = cwise.broadcast_add %x, %y : (!m, !v) -> !m
  %1 = cwise.broadcast_mul %0, %two : (!m, tensor<f32>) -> !m
  return %1 : !m
}

// CHECK-LABEL: @shared_value_is_computed_once
// CHECK: linalg.generic
// CHECK: cwl.libm "exp"
func.func @shared_value_is_computed_once(%x: !v) -> !v {
  %0 = cwise.exp %x : !v
  %1 = cwise.add %0, %x : !v
  %2 = cwise.div %0, %1 : !v
  return %2 : !v
}

// CHECK-LABEL: @siblings_share_a_pass
// CHECK: %[[BOTH:.+]]:2 = linalg.generic {{.*}} ins(%{{[^ ]+}} : tensor<99xf32>)
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @siblings_share_a_pass(%x: !v) -> (!v, !v) {
  %0 = cwise.neg %x : !v
  %1 = cwise.abs %x : !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: @keeps_siblings_of_unrelated_extents
// CHECK-COUNT-2: linalg.generic
func.func @keeps_siblings_of_unrelated_extents(%x: !d, %y: !d) -> (!d, !d) {
  %0 = cwise.neg %x : !d
  %1 = cwise.abs %y : !d
  return %0, %1 : !d, !d
}

// CHECK-LABEL: @cheap_work_is_repeated
// CHECK: linalg.generic
// CHECK: arith.negf
// CHECK: arith.mulf
func.func @cheap_work_is_repeated(%x: !m, %p: !column) -> !m {
  %0 = cwise.neg %p : !column
  %1 = cwise.broadcast_mul %x, %0 : (!m, !column) -> !m
  return %1 : !m
}

// CHECK-LABEL: @keeps_costly_work_that_is_stretched
// CHECK: linalg.generic {{.*}} outs(%{{.+}} : tensor<99x1xf32>)
// CHECK: cwl.libm "cos"
// CHECK: linalg.generic {{.*}} outs(%{{.+}} : tensor<99x99xf32>)
func.func @keeps_costly_work_that_is_stretched(%x: !m, %p: !column) -> !m {
  %0 = cwise.cos %p : !column
  %1 = cwise.broadcast_mul %x, %0 : (!m, !column) -> !m
  return %1 : !m
}

// CHECK-LABEL: @costly_work_that_may_stretch_goes_both_ways
// CHECK: scf.if %[[STRETCHES:[^ ]+]] -> (tensor<?xf32>)
// CHECK: linalg.generic
// CHECK: cwl.libm "cos"
// CHECK: } else {
// CHECK: linalg.generic
// CHECK: scf.if %[[STRETCHES]] -> (f32)
// CHECK: } else {
// CHECK: cwl.libm "cos"
func.func @costly_work_that_may_stretch_goes_both_ways(%x: !d, %p: !d) -> !d {
  %0 = cwise.cos %p : !d
  %1 = cwise.broadcast_mul %x, %0 : !d
  return %1 : !d
}

// CHECK-LABEL: @stretch_moves_to_the_leaves
// CHECK-SAME: (%[[X:.+]]: tensor<?xf32>,
// CHECK: cwl.stretch %[[X]]
// CHECK: linalg.generic
func.func @stretch_moves_to_the_leaves(%x: !d, %y: !d) -> !d {
  %0 = cwise.neg %x : !d
  %1 = cwise.broadcast_mul %0, %y : !d
  return %1 : !d
}

// CHECK-LABEL: @through_a_reshape_that_adds_ones
// CHECK-NOT: tensor.expand_shape
// CHECK: linalg.generic
func.func @through_a_reshape_that_adds_ones(%x: !m, %y: !v) -> !m {
  %0 = cwise.neg %y : !v
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [99, 1] : !v into !column
  %2 = cwise.broadcast_mul %x, %1 : (!m, !column) -> !m
  return %2 : !m
}

// CHECK-LABEL: @sums_share_their_terms
// CHECK: %[[TERMS:.+]]:2 = linalg.generic
// CHECK: cwl.libm "exp"
// CHECK-DAG: cwl.reduce <sum> %[[TERMS]]#0 by
// CHECK-DAG: cwl.reduce <sum> %[[TERMS]]#1 by
func.func @sums_share_their_terms(%x: !m) -> (!v, !v) {
  %0 = cwise.exp %x : !m
  %1 = cwise.reduce_sum %0 {axes = array<i64: 0>} : (!m) -> !v
  %2 = cwise.reduce_sum %0 {axes = array<i64: 1>} : (!m) -> !v
  return %1, %2 : !v, !v
}

// CHECK-LABEL: @keeps_the_user_of_a_sum_after_it
// CHECK: linalg.generic
// CHECK: cwl.reduce
// CHECK: linalg.generic
// CHECK: arith.divf
func.func @keeps_the_user_of_a_sum_after_it(%x: !m) -> !m {
  %0 = cwise.reduce_sum %x {axes = array<i64: 1>, keepdims} : (!m) -> !column
  %1 = cwise.broadcast_div %x, %0 : (!m, !column) -> !m
  return %1 : !m
}

// CHECK-LABEL: @keeps_both_sides_of_a_foreign_op
// CHECK: linalg.generic
// CHECK: linalg.matmul
// CHECK: linalg.generic
func.func @keeps_both_sides_of_a_foreign_op(%x: !m) -> !m {
  %0 = cwise.neg %x : !m
  %1 = linalg.matmul ins(%0, %x : !m, !m) outs(%x : !m) -> !m
  %2 = cwise.add %0, %1 : !m
  return %2 : !m
}

// CHECK-LABEL: @window_along_an_axis_that_a_sum_keeps
// CHECK: linalg.generic
// CHECK: cwl.reduce
func.func @window_along_an_axis_that_a_sum_keeps(%x: !m, %shift: index) -> !v {
  %0 = cwise.roll %x by %shift {axis = 1} : !m
  %1 = cwise.reduce_sum %0 {axes = array<i64: 0>} : (!m) -> !v
  return %1 : !v
}

// CHECK-LABEL: @stores_a_window_along_a_summed_axis
// CHECK-COUNT-2: linalg.generic
func.func @stores_a_window_along_a_summed_axis(%x: !m, %shift: index) -> !v {
  %0 = cwise.roll %x by %shift {axis = 0} : !m
  %1 = cwise.reduce_sum %0 {axes = array<i64: 0>} : (!m) -> !v
  return %1 : !v
}

// CHECK-LABEL: @stores_a_window_before_a_sum_of_rows
// CHECK-COUNT-2: linalg.generic
func.func @stores_a_window_before_a_sum_of_rows(%x: !m, %shift: index) -> !v {
  %0 = cwise.roll %x by %shift {axis = 0} : !m
  %1 = cwise.reduce_sum %0 {axes = array<i64: 1>} : (!m) -> !v
  return %1 : !v
}

// The result may turn out to have one element.
// CHECK-LABEL: @stores_a_window_along_an_axis_that_may_be_summed
// CHECK-COUNT-2: linalg.generic
func.func @stores_a_window_along_an_axis_that_may_be_summed(%x: !m, %like: !d, %shift: index) -> !d {
  %0 = cwise.roll %x by %shift {axis = 1} : !m
  %1 = cwise.sum_to %0, %like : (!m, !d) -> !d
  return %1 : !d
}
