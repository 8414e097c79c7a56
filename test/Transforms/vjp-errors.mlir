// RUN: cwise-opt %s --cwise-vjp --split-input-file --verify-diagnostics

func.func @trigamma(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{'cwise.trigamma' op has no derivative}}
  %0 = cwise.trigamma %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @other_dialect(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{'math.exp' op has no derivative}}
  %0 = math.exp %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @captured_by_a_region(%x: f32, %y: f32) -> (f32, f32) {
  // expected-error @+1 {{'scf.execute_region' op has no derivative}}
  %0:2 = scf.execute_region -> (f32, f32) {
    scf.yield %y, %x : f32, f32
  }
  return %0#0, %0#1 : f32, f32
}

// -----

func.func @through_memory(%x: f32) -> f32 {
  %cell = memref.alloca() : memref<f32>
  memref.store %x, %cell[] : memref<f32>
  // expected-error @+1 {{'memref.load' op has no derivative}}
  %0 = memref.load %cell[] : memref<f32>
  return %0 : f32
}

// -----

func.func @through_a_complex_number(%x: f32) -> f32 {
  %z = complex.create %x, %x : complex<f32>
  // expected-error @+1 {{'complex.abs' op has no derivative}}
  %0 = complex.abs %z : complex<f32>
  return %0 : f32
}

// -----

func.func @recursion(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{'func.call' op has no derivative}}
  %0 = call @recursion(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @unranked_reduction(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{needs operands of known rank here, but has 'tensor<*xf32>'}}
  %0 = cwise.reduce_sum %x {axes = array<i64: 0>} : tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @unranked_pdpd(%x: tensor<*xf32>, %y: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{needs operands of known rank here, but has 'tensor<*xf32>'}}
  %0 = cwise.broadcast_add %x, %y {mode = #cwise.pdpd<1>} : tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// expected-error @+1 {{cannot differentiate @branches, which has several blocks}}
func.func @branches(%x: f32) -> f32 {
  cf.br ^exit
^exit:
  return %x : f32
}

// -----

// expected-error @+1 {{cannot add @f_vjp: the name is taken}}
func.func @f(%x: f32) -> f32 {
  return %x : f32
}
func.func private @f_vjp()
