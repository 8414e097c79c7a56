// RUN: cwise-opt %s --convert-cwise-to-linalg --linalg-fuse-elementwise-ops --transform-interpreter \
// RUN:   | FileCheck %s --implicit-check-not=gather --implicit-check-not='= linalg.generic'

// No `?` stretches under `#cwise.dims`, so upstream's vectorizer sees plain indexing maps.

// CHECK-LABEL: func @outer_sum
//       CHECK: cf.assert
//       CHECK: vector.transfer_read
//       CHECK: arith.addf {{.*}} : vector<4x8xf32>
//       CHECK: arith.mulf {{.*}} : vector<4x8xf32>
!v = tensor<?xf32>
!m = tensor<?x?xf32>
module attributes {transform.with_named_sequence} {
  func.func @outer_sum(%x: !m, %column: !v, %row: !v) -> !m {
    %0 = cwise.broadcast_add %x, %column {mode = #cwise.dims<[0]>} : (!m, !v) -> !m
    %1 = cwise.broadcast_to %x, %row {mode = #cwise.dims<[1]>} : (!m, !v) -> !m
    %2 = cwise.mul %0, %1 : !m
    return %2 : !m
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %maps = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %maps vector_sizes [4, 8] : !transform.any_op
    transform.yield
  }
}
