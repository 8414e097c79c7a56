// RUN: cwise-opt %s --split-input-file --verify-diagnostics

func.func @nothing_is_promoted(%x: tensor<2xf32>, %y: tensor<2xf64>) {
  // expected-error @+1 {{needs operands of one element type, but has 'f32' and 'f64'; convert one with cwise.cast}}
  %0 = cwise.broadcast_add %x, %y : (tensor<2xf32>, tensor<2xf64>) -> tensor<2xf64>
  return
}

// -----

func.func @signed_is_not_signless(%x: tensor<2xi32>, %y: tensor<2xsi32>) {
  // expected-error @+1 {{needs operands of one element type, but has 'i32' and 'si32'}}
  %0 = cwise.add %x, %y : (tensor<2xi32>, tensor<2xsi32>) -> tensor<2xi32>
  return
}

// -----

func.func @select_branches_differ(%c: tensor<2xi1>, %x: tensor<2xf32>, %y: tensor<2xi32>) {
  // expected-error @+1 {{needs operands of one element type, but has 'f32' and 'i32'}}
  %0 = cwise.select %c, %x, %y : (tensor<2xi1>, tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return
}

// -----

func.func @condition_is_not_bool(%c: tensor<2xi8>, %x: tensor<2xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{operand #0 must be tensor of bool values, but got 'tensor<2xi8>'}}
  %0 = cwise.select %c, %x, %y : (tensor<2xi8>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @arithmetic_on_bool(%x: tensor<2xi1>, %y: tensor<2xi1>) {
  // expected-error @+1 {{operand #0 must be tensor of 8, 16, 32 or 64-bit integer or f8E4M3FN, f8E5M2, f16, bf16, f32 or f64 or complex<f32> or complex<f64> values}}
  %0 = cwise.add %x, %y : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  return
}

// -----

func.func @bits_of_float(%x: tensor<2xf32>) {
  // expected-error @+1 {{operand #0 must be tensor of bool or 8, 16, 32 or 64-bit integer values}}
  %0 = cwise.bitwise_not %x : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @shift_of_bool(%x: tensor<2xi1>, %y: tensor<2xi1>) {
  // expected-error @+1 {{operand #0 must be tensor of 8, 16, 32 or 64-bit integer values}}
  %0 = cwise.shift_left %x, %y : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  return
}

// -----

func.func @class_of_integer(%x: tensor<2xi32>) {
  // expected-error @+1 {{operand #0 must be tensor of f8E4M3FN, f8E5M2, f16, bf16, f32 or f64 or complex<f32> or complex<f64> values}}
  %0 = cwise.is_nan %x : (tensor<2xi32>) -> tensor<2xi1>
  return
}

// -----

func.func @odd_width(%x: tensor<2xi4>) {
  // expected-error @+1 {{but got 'tensor<2xi4>'}}
  %0 = cwise.neg %x : (tensor<2xi4>) -> tensor<2xi4>
  return
}

// -----

func.func @not_a_tensor(%x: vector<2xf32>) {
  // expected-error @+1 {{but got 'vector<2xf32>'}}
  %0 = cwise.neg %x : (vector<2xf32>) -> vector<2xf32>
  return
}

// -----

func.func @comparison_is_not_bool(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{result #0 must be tensor of bool values}}
  %0 = cwise.less %x, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

!encoded = tensor<2xf32, "packed">
func.func @encoding(%x: !encoded) {
  // expected-error @+1 {{needs tensors without an encoding, but has 'tensor<2xf32, "packed">'}}
  %0 = cwise.neg %x : (!encoded) -> tensor<2xf32>
  return
}

// -----

!rank65 = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
func.func @rank_too_high(%x: !rank65) {
  // expected-error @+1 {{supports a rank of at most 64, but has a tensor of rank 65}}
  %0 = cwise.neg %x : (!rank65) -> tensor<*xf32>
  return
}

// -----

func.func @sparse_constant() {
  // expected-error @+1 {{needs a dense or dense_resource value}}
  %0 = cwise.constant sparse<[[0]], [1.0]> : tensor<2xf32>
  return
}

// -----

!z = tensor<2xcomplex<f32>>
func.func @order_of_complex(%z: !z) {
  // expected-error @+1 {{f32 or f64 values, but got 'tensor<2xcomplex<f32>>'}}
  %0 = cwise.less %z, %z : (!z, !z) -> tensor<2xi1>
  return
}

// -----

!z = tensor<2xcomplex<f32>>
func.func @real_factor_of_other_width(%z: !z, %x: tensor<2xf64>) {
  // expected-error @+1 {{cwise.cast}}
  %0 = cwise.mul %z, %x : (!z, tensor<2xf64>) -> !z
  return
}

// -----

func.func @complex_of_narrow_parts(%x: tensor<2xf16>) {
  // expected-error @+1 {{operand #0 must be tensor of f32 or f64 values}}
  %0 = cwise.complex %x, %x : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xcomplex<f32>>
  return
}
