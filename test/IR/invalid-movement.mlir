// RUN: cwise-opt %s --split-input-file --verify-diagnostics

func.func @iota_axis(%x: tensor<?x4xf32>) {
  // expected-error @+1 {{has no axis 2 in an operand of rank 2}}
  %0 = cwise.iota %x {axis = 2} : tensor<?x4xf32>
  return
}

// -----

func.func @model_never_stretches(%x: tensor<1x4xf32>, %y: tensor<3x4xf32>) {
  // expected-error @+1 {{cannot fill 1x4 with 3x4: sizes 1 and 3 differ at axis 0}}
  %0 = cwise.broadcast_to %x, %y : (tensor<1x4xf32>, tensor<3x4xf32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @model_of_lower_rank(%x: tensor<4xf32>, %y: tensor<?x4xf32>) {
  // expected-error @+1 {{cannot broadcast rank 2 to the lower rank 1}}
  %0 = cwise.broadcast_to %x, %y : (tensor<4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @roll_axis(%x: tensor<?x4xf32>, %n: index) {
  // expected-error @+1 {{has no axis 2 in an operand of rank 2}}
  %0 = cwise.roll %x by %n {axis = 2} : tensor<?x4xf32>
  return
}

// -----

func.func @pad_with_zeros(%x: tensor<?x4xf32>, %n: index) {
  // expected-error @+1 {{pads with elements; use tensor.pad for zeros}}
  %0 = cwise.pad zero %x by %n, %n {axis = 0} : tensor<?x4xf32> to tensor<?x4xf32>
  return
}

// -----

func.func @pad_changes_another_axis(%x: tensor<?x4xf32>, %n: index) {
  // expected-error @+1 {{changes another axis than 0 in going from 'tensor<?x4xf32>' to 'tensor<?x5xf32>'}}
  %0 = cwise.pad edge %x by %n, %n {axis = 0} : tensor<?x4xf32> to tensor<?x5xf32>
  return
}

// -----

func.func @too_many_indices(%x: tensor<?x4xf32>, %i: tensor<3xi32>) {
  // expected-error @+1 {{cannot index 2 axes from axis 1 on in an operand of rank 2}}
  %0 = cwise.gather %x[%i, %i] {axis = 1} : (tensor<?x4xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @indices_differ(%x: tensor<?x4xf32>, %i: tensor<3xi32>, %j: tensor<2xi32>) {
  // expected-error @+1 {{cannot index ?x4 by 3 and 2: sizes 3 and 2 differ at axis 2}}
  %0 = cwise.gather %x[%i, %j] {axis = 0} : (tensor<?x4xf32>, tensor<3xi32>, tensor<2xi32>) -> tensor<3xf32>
  return
}

// -----

func.func @updates_of_another_type(%x: tensor<?x4xf32>, %i: tensor<3xi32>) {
  // expected-error @+1 {{needs updates of 'f32', but has 'i32'; convert them with cwise.cast}}
  %0 = cwise.scatter %x[%i], %i {axis = 1} : (tensor<?x4xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @scan_axis(%x: tensor<?x4xf32>) {
  // expected-error @+1 {{has no axis 2 in an operand of rank 2}}
  %0 = cwise.scan_sum %x {axis = 2} : tensor<?x4xf32>
  return
}

// -----

func.func @position_keeps_the_axis(%x: tensor<?x4xf32>) {
  // expected-error @+1 {{result type 'tensor<?x4xi64>' contradicts the inferred 'tensor<4xi64>'}}
  %0 = cwise.reduce_argmin %x {axis = 0} : (tensor<?x4xf32>) -> tensor<?x4xi64>
  return
}
