// RUN: cwise-opt %s --canonicalize | FileCheck %s

!f = tensor<4xf32>
!i = tensor<4xi32>
!b = tensor<4xi1>
!d = tensor<?xf32>

//===----------------------------------------------------------------------===//
// Neutral elements
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @float_neutrals
// CHECK-SAME: %[[X:.+]]: tensor
// CHECK-NEXT: return %[[X]]
func.func @float_neutrals(%x: !f) -> !f {
  %zero = cwise.constant dense<0.0> : !f
  %minus_zero = cwise.constant dense<-0.0> : !f
  %one = cwise.constant dense<1.0> : !f
  %0 = cwise.add %x, %minus_zero : !f
  %1 = cwise.add %minus_zero, %0 : !f
  %2 = cwise.sub %1, %zero : !f
  %3 = cwise.mul %2, %one : !f
  %4 = cwise.mul %one, %3 : !f
  %5 = cwise.div %4, %one : !f
  %6 = cwise.safe_div %5, %one : !f
  return %6 : !f
}

// The first two turn -0 into +0, and the others are NaN for an infinity.
// CHECK-LABEL: @keeps_what_floats_break
// CHECK: cwise.add
// CHECK-NEXT: cwise.sub
// CHECK-NEXT: cwise.mul
// CHECK-NEXT: cwise.sub
// CHECK-NEXT: cwise.div
func.func @keeps_what_floats_break(%x: !f) -> (!f, !f, !f, !f, !f) {
  %zero = cwise.constant dense<0.0> : !f
  %minus_zero = cwise.constant dense<-0.0> : !f
  %0 = cwise.add %x, %zero : !f
  %1 = cwise.sub %x, %minus_zero : !f
  %2 = cwise.mul %x, %zero : !f
  %3 = cwise.sub %x, %x : !f
  %4 = cwise.div %x, %x : !f
  return %0, %1, %2, %3, %4 : !f, !f, !f, !f, !f
}

// CHECK-LABEL: @keeps_float_quotients_that_round
// CHECK: cwise.floor_div
// CHECK-NEXT: cwise.trunc_div
func.func @keeps_float_quotients_that_round(%x: !f) -> (!f, !f) {
  %one = cwise.constant dense<1.0> : !f
  %0 = cwise.floor_div %x, %one : !f
  %1 = cwise.trunc_div %x, %one : !f
  return %0, %1 : !f, !f
}

// CHECK-LABEL: @integer_neutrals
// CHECK-SAME: %[[X:.+]]: tensor
// CHECK-NEXT: return %[[X]]
func.func @integer_neutrals(%x: !i) -> !i {
  %zero = cwise.constant dense<0> : !i
  %one = cwise.constant dense<1> : !i
  %all = cwise.constant dense<-1> : !i
  %0 = cwise.add %x, %zero : !i
  %1 = cwise.sub %0, %zero : !i
  %2 = cwise.mul %one, %1 : !i
  %3 = cwise.div %2, %one : !i
  %4 = cwise.bitwise_and %all, %3 : !i
  %5 = cwise.bitwise_or %4, %zero : !i
  %6 = cwise.bitwise_xor %zero, %5 : !i
  %7 = cwise.shift_left %6, %zero : !i
  %8 = cwise.shift_right %7, %zero : !i
  return %8 : !i
}

// CHECK-LABEL: @keeps_right_neutrals_on_the_left
// CHECK: cwise.sub
// CHECK-NEXT: cwise.div
// CHECK-NEXT: cwise.safe_div
func.func @keeps_right_neutrals_on_the_left(%x: !i) -> (!i, !i, !i) {
  %zero = cwise.constant dense<0> : !i
  %one = cwise.constant dense<1> : !i
  %0 = cwise.sub %zero, %x : !i
  %1 = cwise.div %one, %x : !i
  %2 = cwise.safe_div %one, %x : !i
  return %0, %1, %2 : !i, !i, !i
}

// CHECK-LABEL: @keeps_other_constants
// CHECK: cwise.bitwise_and
// CHECK-NEXT: cwise.bitwise_or
// CHECK-NEXT: cwise.bitwise_xor
// CHECK-NEXT: cwise.mul
func.func @keeps_other_constants(%x: !i) -> (!i, !i, !i, !i) {
  %one = cwise.constant dense<1> : !i
  %mostly_ones = cwise.constant dense<[1, 1, 1, 2]> : !i
  %0 = cwise.bitwise_and %x, %one : !i
  %1 = cwise.bitwise_or %x, %one : !i
  %2 = cwise.bitwise_xor %x, %one : !i
  %3 = cwise.mul %x, %mostly_ones : !i
  return %0, %1, %2, %3 : !i, !i, !i, !i
}

// CHECK-LABEL: @broadcast_neutral
// CHECK-SAME: %[[X:.+]]: tensor
// CHECK-NEXT: return %[[X]]
func.func @broadcast_neutral(%x: !d) -> !d {
  %one = cwise.constant dense<1.0> : tensor<1xf32>
  %0 = cwise.broadcast_mul %one, %x : (tensor<1xf32>, !d) -> !d
  return %0 : !d
}

// CHECK-LABEL: @keeps_neutral_that_stretches_or_checks_the_operand
// CHECK: cwise.broadcast_mul
// CHECK-NEXT: cwise.mul
func.func @keeps_neutral_that_stretches_or_checks_the_operand(%x: !d) -> (!f, !f) {
  %ones = cwise.constant dense<1.0> : !f
  %0 = cwise.broadcast_mul %x, %ones : (!d, !f) -> !f
  %1 = cwise.mul %x, %ones : (!d, !f) -> !f
  return %0, %1 : !f, !f
}

//===----------------------------------------------------------------------===//
// One value twice
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @idempotent_on_integers
// CHECK-SAME: %[[X:.+]]: tensor
// CHECK-NEXT: return %[[X]]
func.func @idempotent_on_integers(%x: !i) -> !i {
  %0 = cwise.bitwise_and %x, %x : !i
  %1 = cwise.bitwise_or %0, %0 : !i
  %2 = cwise.minimum %1, %1 : !i
  %3 = cwise.maximum %2, %2 : !i
  %4 = cwise.abs_min %3, %3 : !i
  %5 = cwise.broadcast_abs_max %4, %4 : !i
  return %5 : !i
}

// CHECK-LABEL: @keeps_two_values_and_other_ops
// CHECK-NEXT: cwise.bitwise_and
// CHECK-NEXT: cwise.minimum
// CHECK-NEXT: cwise.add
func.func @keeps_two_values_and_other_ops(%x: !i, %y: !i) -> (!i, !i, !i) {
  %0 = cwise.bitwise_and %x, %y : !i
  %1 = cwise.minimum %x, %y : !i
  %2 = cwise.add %x, %x : !i
  return %0, %1, %2 : !i, !i, !i
}

// A NaN takes no gradient from an extremum, and is not equal to itself.
// CHECK-LABEL: @keeps_one_float_twice
// CHECK-NEXT: cwise.minimum
// CHECK-NEXT: cwise.maximum
// CHECK-NEXT: cwise.equal
func.func @keeps_one_float_twice(%x: !f) -> (!f, !f, !b) {
  %0 = cwise.minimum %x, %x : !f
  %1 = cwise.maximum %x, %x : !f
  %2 = cwise.equal %x, %x : (!f, !f) -> !b
  return %0, %1, %2 : !f, !f, !b
}

// The gradient of a tie goes to the first operand.
// CHECK-LABEL: @keeps_constant_on_the_left_of_extrema
// CHECK: %[[ZERO:.+]] = cwise.constant
// CHECK-NEXT: cwise.minimum %[[ZERO]],
// CHECK-NEXT: cwise.maximum %[[ZERO]],
// CHECK-NEXT: cwise.abs_min %[[ZERO]],
// CHECK-NEXT: cwise.abs_max %[[ZERO]],
func.func @keeps_constant_on_the_left_of_extrema(%x: !f) -> (!f, !f, !f, !f) {
  %zero = cwise.constant dense<0.0> : !f
  %0 = cwise.minimum %zero, %x : !f
  %1 = cwise.maximum %zero, %x : !f
  %2 = cwise.abs_min %zero, %x : !f
  %3 = cwise.abs_max %zero, %x : !f
  return %0, %1, %2, %3 : !f, !f, !f, !f
}

//===----------------------------------------------------------------------===//
// Unary ops
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @self_inverse
// CHECK-SAME: (%[[X:.+]]: tensor<*xf32>, %[[Y:.+]]: tensor<4xi32>)
// CHECK-NEXT: return %[[X]], %[[Y]]
func.func @self_inverse(%x: tensor<*xf32>, %y: !i) -> (tensor<*xf32>, !i) {
  %0 = cwise.neg %x : tensor<*xf32>
  %1 = cwise.neg %0 : tensor<*xf32>
  %2 = cwise.bitwise_not %y : !i
  %3 = cwise.bitwise_not %2 : !i
  return %1, %3 : tensor<*xf32>, !i
}

// CHECK-LABEL: @keeps_inverse_that_checks_a_shape
// CHECK-NEXT: cwise.neg {{.*}} : (tensor<?xf32>) -> tensor<4xf32>
// CHECK-NEXT: cwise.neg
func.func @keeps_inverse_that_checks_a_shape(%x: !d) -> !d {
  %0 = cwise.neg %x : (!d) -> !f
  %1 = cwise.neg %0 : (!f) -> !d
  return %1 : !d
}

// CHECK-LABEL: @idempotent_once_each
// CHECK-NEXT: cwise.abs
// CHECK-NEXT: cwise.sign
// CHECK-NEXT: cwise.floor
// CHECK-NEXT: return
func.func @idempotent_once_each(%x: !f) -> !f {
  %0 = cwise.abs %x : !f
  %1 = cwise.abs %0 : !f
  %2 = cwise.sign %1 : !f
  %3 = cwise.sign %2 : !f
  %4 = cwise.floor %3 : !f
  %5 = cwise.floor %4 : !f
  %6 = cwise.ceil %5 : !f
  %7 = cwise.ceil %6 : !f
  %8 = cwise.trunc %7 : !f
  %9 = cwise.trunc %8 : !f
  %10 = cwise.round %9 : !f
  %11 = cwise.round %10 : !f
  %12 = cwise.round_even %11 : !f
  %13 = cwise.round_even %12 : !f
  return %13 : !f
}

// CHECK-LABEL: @keeps_repeats_of_other_ops
// CHECK-COUNT-2: cwise.square
func.func @keeps_repeats_of_other_ops(%x: !f) -> !f {
  %0 = cwise.square %x : !f
  %1 = cwise.square %0 : !f
  return %1 : !f
}

// CHECK-LABEL: @roundings_keep_integers
// CHECK-SAME: %[[X:.+]]: tensor
// CHECK-NEXT: return %[[X]]
func.func @roundings_keep_integers(%x: !i) -> !i {
  %0 = cwise.floor %x : !i
  %1 = cwise.ceil %0 : !i
  %2 = cwise.trunc %1 : !i
  %3 = cwise.round %2 : !i
  %4 = cwise.round_even %3 : !i
  return %4 : !i
}

// CHECK-LABEL: @cast_to_own_type
// CHECK-SAME: %[[X:.+]]: tensor
// CHECK-NEXT: return %[[X]]
func.func @cast_to_own_type(%x: !d) -> !d {
  %0 = cwise.cast %x : !d
  return %0 : !d
}

// CHECK-LABEL: @keeps_casts_that_round
// CHECK-NEXT: cwise.cast {{.*}} -> tensor<4xf64>
// CHECK-NEXT: cwise.cast {{.*}} -> tensor<4xf32>
// CHECK-NEXT: cwise.cast {{.*}} -> tensor<4xf64>
func.func @keeps_casts_that_round(%x: tensor<4xi64>) -> tensor<4xf64> {
  %0 = cwise.cast %x : (tensor<4xi64>) -> tensor<4xf64>
  %1 = cwise.cast %0 : (tensor<4xf64>) -> !f
  %2 = cwise.cast %1 : (!f) -> tensor<4xf64>
  return %2 : tensor<4xf64>
}

//===----------------------------------------------------------------------===//
// Copies and selections
//===----------------------------------------------------------------------===//

// CHECK-LABEL: @copy_is_its_second_operand
// CHECK-SAME: %[[Y:[^ ]+]]: tensor<4xf32>)
// CHECK-NEXT: return %[[Y]]
func.func @copy_is_its_second_operand(%x: tensor<f32>, %y: !f) -> !f {
  %0 = cwise.broadcast_copy %x, %y : (tensor<f32>, !f) -> !f
  return %0 : !f
}

// CHECK-LABEL: @keeps_copy_that_stretches_or_checks
// CHECK-NEXT: cwise.broadcast_copy
// CHECK-NEXT: cwise.copy
func.func @keeps_copy_that_stretches_or_checks(%x: !d, %y: !d) -> (!d, !d) {
  %0 = cwise.broadcast_copy %x, %y : !d
  %1 = cwise.copy %x, %y : !d
  return %0, %1 : !d, !d
}

// CHECK-LABEL: @decided_select
// CHECK-SAME: %[[X:[^ ]+]]: tensor<4xf32>, %[[Y:.+]]: tensor<4xf32>)
// CHECK-NEXT: return %[[X]], %[[Y]], %[[X]]
func.func @decided_select(%c: !b, %x: !f, %y: !f) -> (!f, !f, !f) {
  %true = cwise.constant dense<true> : !b
  %false = cwise.constant dense<false> : tensor<i1>
  %0 = cwise.select %true, %x, %y : !b, !f
  %1 = cwise.broadcast_select %false, %x, %y : tensor<i1>, !f
  %2 = cwise.select %c, %x, %x : !b, !f
  return %0, %1, %2 : !f, !f, !f
}

// CHECK-LABEL: @keeps_select_that_stretches_or_checks
// CHECK: cwise.broadcast_select
// CHECK-NEXT: cwise.select
func.func @keeps_select_that_stretches_or_checks(%c: tensor<?xi1>, %x: !d, %y: !d) -> (!d, !d) {
  %true = cwise.constant dense<true> : tensor<i1>
  %0 = cwise.broadcast_select %true, %x, %y : tensor<i1>, !d
  %1 = cwise.select %c, %x, %x : tensor<?xi1>, !d
  return %0, %1 : !d, !d
}
