// RUN: cwise-opt %s --canonicalize | FileCheck %s

!v = tensor<?xf32>
!m = tensor<?x?xf32>

// CHECK-LABEL: func @slices
//       CHECK: cwise.sub
//       CHECK: cwise.broadcast_add
func.func @slices(%x: !v, %y: !v, %n: index, %other: index) -> !v {
  %0 = tensor.extract_slice %x[0] [%n] [1] : !v to !v
  %1 = tensor.extract_slice %y[1] [%n] [2] : !v to !v
  %2 = tensor.extract_slice %y[1] [%other] [2] : !v to !v
  %3 = cwise.broadcast_sub %0, %1 : !v
  %4 = cwise.broadcast_add %3, %2 : !v
  return %4 : !v
}

// CHECK-LABEL: func @collapses
//       CHECK: cwise.sub
//       CHECK: cwise.broadcast_add
func.func @collapses(%x: !m, %other: !m) -> !v {
  %y = cwise.exp %x : !m
  %0 = tensor.collapse_shape %x [[0, 1]] : !m into !v
  %1 = tensor.collapse_shape %y [[0, 1]] : !m into !v
  %2 = tensor.collapse_shape %other [[0, 1]] : !m into !v
  %3 = cwise.broadcast_sub %0, %1 : !v
  %4 = cwise.broadcast_add %3, %2 : !v
  return %4 : !v
}

// CHECK-LABEL: func @reshapes
//       CHECK: cwise.sub
//       CHECK: cwise.broadcast_add
func.func @reshapes(%x: !v, %y: !v, %shape: tensor<2xindex>, %other: tensor<2xindex>) -> !m {
  %0 = tensor.reshape %x(%shape) : (!v, tensor<2xindex>) -> !m
  %1 = tensor.reshape %y(%shape) : (!v, tensor<2xindex>) -> !m
  %2 = tensor.reshape %y(%other) : (!v, tensor<2xindex>) -> !m
  %3 = cwise.broadcast_sub %0, %1 : !m
  %4 = cwise.broadcast_add %3, %2 : !m
  return %4 : !m
}

// CHECK-LABEL: func @elementwise_ops
//       CHECK: cwise.sub
func.func @elementwise_ops(%x: !v) -> !v {
  %0 = math.exp %x : !v
  %1 = arith.mulf %0, %x : !v
  %2 = cwise.broadcast_sub %1, %x : !v
  return %2 : !v
}

// CHECK-LABEL: func @a_loop_that_keeps_its_shape
//       CHECK: scf.for
//       CHECK:   cwise.mul
//       CHECK: cwise.sub
func.func @a_loop_that_keeps_its_shape(%x: !v, %n: index) -> !v {
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c1 to %n step %c1 iter_args(%power = %x) -> !v {
    %1 = cwise.broadcast_mul %power, %x : !v
    scf.yield %1 : !v
  }
  %2 = cwise.broadcast_sub %0, %x : !v
  return %2 : !v
}

// The first argument has the shape of %x for two trips only.
// CHECK-LABEL: func @a_loop_that_does_not
//       CHECK: cwise.broadcast_mul
//       CHECK: cwise.broadcast_sub
func.func @a_loop_that_does_not(%x: !v, %y: !v, %n: index) -> !v {
  %c1 = arith.constant 1 : index
  %0:2 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x, %b = %x) -> (!v, !v) {
    %1 = cwise.broadcast_mul %a, %x : !v
    %2 = cwise.broadcast_add %1, %y : !v
    scf.yield %b, %2 : !v, !v
  }
  %3 = cwise.broadcast_sub %0#0, %x : !v
  return %3 : !v
}

// CHECK-LABEL: func @a_choice_of_whole_tensors
//       CHECK: cwise.broadcast_add
func.func @a_choice_of_whole_tensors(%flag: i1, %x: !v, %y: !v) -> !v {
  %0 = arith.select %flag, %x, %y : !v
  %1 = cwise.broadcast_add %0, %x : !v
  return %1 : !v
}
