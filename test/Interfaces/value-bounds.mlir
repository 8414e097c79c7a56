// RUN: cwise-opt %s --transform-interpreter | FileCheck %s

// The minimum of two sizes is one of them, once upstream can compare them.

// CHECK-LABEL: func @main(
//   CHECK-NOT: affine.min
//       CHECK: return
module attributes {transform.with_named_sequence} {
  func.func @main(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> index {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %0 = cwise.reduce_sum %x {axes = array<i64: 1>} : (tensor<?x?xf32>) -> tensor<?xf32>
    %1 = cwise.add %y, %0 : tensor<?xf32>
    %2 = cwise.pad wrap %1 by %c2, %c2 {axis = 0} : tensor<?xf32> to tensor<?xf32>
    %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
    %padded = tensor.dim %2, %c0 : tensor<?xf32>
    %least = affine.min affine_map<()[m, n] -> (m, n)>()[%rows, %padded]
    return %least : index
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %min = transform.structured.match ops{["affine.min"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.affine.simplify_min_max_affine_ops %min : !transform.any_op
    transform.yield
  }
}
