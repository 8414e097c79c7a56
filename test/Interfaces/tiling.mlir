// RUN: cwise-opt %s --transform-interpreter --canonicalize --cse | FileCheck %s

// Each tile of a softmax reads two rows, and the bias whole.

// CHECK-LABEL: func @softmax(
//  CHECK-SAME: %[[X:.*]]: tensor<8x16xf32>, %[[BIAS:.*]]: tensor<16xf32>
//   CHECK-NOT: cwise
//       CHECK: scf.for %[[ROW:[^ ]*]] =
//       CHECK:   %[[ROWS:.*]] = tensor.extract_slice %[[X]][%[[ROW]], 0] [2, 16]
//       CHECK:   %[[SUM:.*]] = cwise.broadcast_add %[[ROWS]], %[[BIAS]] : {{.*}} -> tensor<2x16xf32>
//       CHECK:   %[[EXP:.*]] = cwise.exp %[[SUM]] : tensor<2x16xf32>
//       CHECK:   %[[TOTAL:.*]] = cwise.reduce_sum %[[EXP]] {{.*}} -> tensor<2x1xf32>
//       CHECK:   %[[TILE:.*]] = cwise.broadcast_div %[[EXP]], %[[TOTAL]]
//       CHECK:   tensor.insert_slice %[[TILE]] into {{.*}}[%[[ROW]], 0] [2, 16]
!m = tensor<8x16xf32>
module attributes {transform.with_named_sequence} {
  func.func @softmax(%x: !m, %bias: tensor<16xf32>) -> !m {
    %0 = cwise.broadcast_add %x, %bias : (!m, tensor<16xf32>) -> !m
    %1 = cwise.exp %0 : !m
    %2 = cwise.reduce_sum %1 {axes = array<i64: 1>, keepdims} : (!m) -> tensor<8x1xf32>
    %3 = cwise.broadcast_div %1, %2 : (!m, tensor<8x1xf32>) -> !m
    return %3 : !m
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %last = transform.structured.match ops{["cwise.broadcast_div"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.fuse %last tile_sizes [2, 0]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
