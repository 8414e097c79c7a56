// RUN: cwise-opt %s --split-input-file --cwise-lower-to-maps --cwise-fuse-maps --cwise-outline-kernels \
// RUN:   --cwise-fuse-rows | FileCheck %s --implicit-check-not=cwl.launch

!matrix = tensor<?x?xf32>
!column = tensor<?x1xf32>

// CHECK-LABEL: @shares_and_their_logarithm
// CHECK: cwl.launch @[[KERNEL:[a-z_]+]]{{.*}} ins(%arg0 : {{.*}} {row_loops = array<i64: 1>}
// CHECK: cwl.kernel @[[KERNEL]] ins(%[[X:.+]]: f32) outs(store, store)
// CHECK-NEXT: %[[SUM:.+]] = cwl.reduce_row <sum> %[[X]]
// CHECK-DAG: arith.divf %[[X]], %[[SUM]]
// CHECK-DAG: cwl.libm "log"(%[[SUM]])
func.func @shares_and_their_logarithm(%x: !matrix) -> (!matrix, !column) {
  %sum = cwise.reduce_sum %x {axes = array<i64: 1>, keepdims} : (!matrix) -> !column
  %shares = cwise.broadcast_div %x, %sum : (!matrix, !column) -> !matrix
  %log = cwise.log %sum : !column
  return %shares, %log : !matrix, !column
}

// -----

!matrix = tensor<8x8xf32>

// The cast depends on the group, and so moves after it.
// CHECK-LABEL: @sums_across_rows_stay_outputs
// CHECK: cwl.launch {{.*}} {row_loops = array<i64: 1>}
// CHECK: cwl.launch {{.*}} -> tensor<8xf64>
// CHECK: cwl.kernel @cwise_rows ins({{.*}}) outs(sum, store)
func.func @sums_across_rows_stay_outputs(%x: !matrix) -> (tensor<8xf64>, !matrix) {
  %columns = cwise.reduce_sum %x {axes = array<i64: 0>} : (!matrix) -> tensor<8xf32>
  %max = cwise.reduce_max %x {axes = array<i64: 1>, keepdims} : (!matrix) -> tensor<8x1xf32>
  %wide = cwise.cast %columns : (tensor<8xf32>) -> tensor<8xf64>
  %y = cwise.broadcast_sub %x, %max : (!matrix, tensor<8x1xf32>) -> !matrix
  return %wide, %y : tensor<8xf64>, !matrix
}

// -----

!matrix = tensor<8x8xf32>

// Each point takes the sum of the row that has its column's number.
// CHECK-LABEL: @keeps_launches_whose_rows_meet
// CHECK-COUNT-2: cwl.launch
// CHECK-NOT: cwl.reduce_row
func.func @keeps_launches_whose_rows_meet(%x: !matrix) -> !matrix {
  %sum = cwise.reduce_sum %x {axes = array<i64: 1>} : (!matrix) -> tensor<8xf32>
  %y = cwise.broadcast_sub %x, %sum : (!matrix, tensor<8xf32>) -> !matrix
  return %y : !matrix
}

// -----

!matrix = tensor<?x?xf32>

// The rows of the result might be longer than those that are summed.
// CHECK-LABEL: @keeps_launches_that_may_stretch
// CHECK-COUNT-2: cwl.launch
// CHECK-NOT: cwl.reduce_row
func.func @keeps_launches_that_may_stretch(%x: !matrix, %gain: tensor<?xf32>) -> !matrix {
  %sum = cwise.reduce_sum %x {axes = array<i64: 1>, keepdims} : (!matrix) -> tensor<?x1xf32>
  %0 = cwise.broadcast_sub %x, %sum : (!matrix, tensor<?x1xf32>) -> !matrix
  %1 = cwise.broadcast_mul %0, %gain : (!matrix, tensor<?xf32>) -> !matrix
  return %1 : !matrix
}
