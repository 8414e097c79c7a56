// RUN: cwise-opt %s --split-input-file --verify-diagnostics

func.func @f(%c: i1) {
  // expected-error @below {{needs one size for each field of its message}}
  cwl.require %c, "{} is wrong"()
  return
}

// -----

func.func @f(%n: index, %x: tensor<?xf32>) {
  // expected-error @below {{needs increasing axes below 1}}
  %0 = cwl.stretch %x axes [1] to [%n] : tensor<?xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{has 1 axes, but 0 sizes}}
  %0 = cwl.stretch %x axes [0] to [] : tensor<?xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%n: index, %x: tensor<?x1xf32>) {
  // expected-error @below {{changes axis 1, which it does not list}}
  %0 = cwl.stretch %x axes [0] to [%n] : tensor<?x1xf32> to tensor<?x3xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{names the reduction 'mean', but there is no cwise.reduce_mean}}
  %0 = cwl.reduce <mean> %x by affine_map<(i) -> (i)> like %x : tensor<?xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf16>) {
  // expected-error @below {{can reduce no bools or narrow floats, but reduces 'f16'}}
  %0 = cwl.reduce <sum> %x by affine_map<(i) -> (i)> like %x : tensor<?xf16> to tensor<?xf16>
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{needs a map from 1 to 1 indices}}
  %0 = cwl.reduce <sum> %x by affine_map<(i) -> ()> like %x : tensor<?xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%x: f16) {
  // expected-error @below {{must be variadic of f32 or f64}}
  %0 = cwl.libm "exp"(%x) : f16
  return
}

// -----

// expected-error @below {{but yields 1 for 2}}
cwl.kernel @k ins(%x: f32) outs(store, sum) {
  cwl.yield %x : f32
}

// -----

// expected-error @below {{has the element type 'f80', which the runtime does not know}}
cwl.kernel @k ins(%x: f80) outs(store) {
  cwl.yield %x : f80
}

// -----

cwl.kernel @copy ins(%x: f32) outs(store) {
  cwl.yield %x : f32
}
func.func @f(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{has 2 inputs and outputs, but 1 maps}}
  cwl.launch @copy[%n] ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
      maps [affine_map<(i) -> (i)>]
  return
}

// -----

cwl.kernel @copy ins(%x: f32) outs(store) {
  cwl.yield %x : f32
}
func.func @f(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{needs each index to be 0 or a dimension of its own}}
  cwl.launch @copy[%n] ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
      maps [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>]
  return
}

// -----

cwl.kernel @copy ins(%x: f32) outs(store) {
  cwl.yield %x : f32
}
func.func @f(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{stores output 0, whose map must then use each loop once}}
  cwl.launch @copy[%n] ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (0)>]
  return
}

// -----

func.func @f(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{names @f, which is neither a cwl.kernel nor a cwl.code}}
  cwl.launch @f[%n] ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

cwl.kernel @copy ins(%x: f32) outs(store) {
  cwl.yield %x : f32
}
func.func @f(%n: index, %x: memref<?xi8>) {
  // expected-error @below {{has the elements '(i8) -> i8', but @copy has '(f32) -> f32'}}
  cwl.launch @copy[%n] ins(%x : memref<?xi8>) outs(%x : memref<?xi8>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

cwl.kernel @copy ins(%x: f32) outs(store) {
  cwl.yield %x : f32
}
func.func @f(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{has other uniforms than @copy}}
  cwl.launch @copy[%n] ins(%x : memref<?xf32>) uniforms(%n : index) outs(%x : memref<?xf32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

cwl.code @copy : (f32) -> f32 {rank = 2, uniforms = 0, cost = 0, lanes = 8, reducers = [unit]}
func.func @f(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{has 1 loops, but @copy is compiled for 2}}
  cwl.launch @copy[%n] ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

// expected-error @below {{has 1 outputs, but 0 entries in reducers}}
cwl.code @k : (f32) -> f32 {rank = 1, uniforms = 0, cost = 0, lanes = 8, reducers = []}

// -----

// expected-error @below {{names @k, which is not a cwl.reducer}}
cwl.code @k : (f32) -> f32 {rank = 1, uniforms = 0, cost = 0, lanes = 8, reducers = [@k]}

// -----

// expected-error @below {{has too few lanes for a tail of each row}}
cwl.code @k : (f32) -> f32 {rank = 1, uniforms = 0, cost = 0, lanes = 8, reducers = [unit],
    tail_lanes = 8, rows_per_iteration = 2}

// -----

// expected-error @below {{a window of 32 bytes cannot have units of 3}}
#window = #cwl.shuffle_window<bytes = 32, unit_bytes = 3>

// -----

// expected-error @below {{names @missing, which is not a function}}
cwl.reducer @r <sum> of f32 {combine = @missing}

// -----

func.func @f() {
  // expected-error @below {{lists argument 0 as a scalar, but it is 'memref<?xf32>'}}
  %0 = cwl.enter {result_count = 0 : i32, scalars = array<i32: 0>} : memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs an extent for each `?` of 'memref<?xf32>', but has 0}}
  %0 = cwl.result 0[] {replaces = array<i32>} : memref<?xf32>
  return
}

// -----

cwl.kernel @shares ins(%x: f32) outs(store) {
  %sum = cwl.reduce_row <sum> %x : f32
  cwl.yield %sum : f32
}
func.func @no_rows(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{must have row_loops exactly if @shares has a cwl.reduce_row}}
  cwl.launch @shares[%n] ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

func.func @no_such_loop(%n: index, %x: memref<?xf32>) {
  // expected-error @below {{needs increasing loops in row_loops, but has array<i64: 1>}}
  cwl.launch @shares[%n] outs(%x : memref<?xf32>) maps [affine_map<(i) -> (i)>]
      {row_loops = array<i64: 1>}
  return
}

// -----

cwl.kernel @halves ins(%x: f16) outs(store) {
  // expected-error @below {{can reduce no bools or narrow floats, but reduces 'f16'}}
  %sum = cwl.reduce_row <sum> %x : f16
  cwl.yield %sum : f16
}

// -----

cwl.kernel @sum ins(%x: f32) outs(sum) {
  cwl.yield %x : f32
}
func.func @f(%n: index, %x: memref<?xf32>, %total: memref<f32>) {
  // expected-error @below {{cannot reduce along the loop of a window}}
  cwl.launch @sum[%n] ins(%x : memref<?xf32>) outs(%total : memref<f32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> ()>] window_bounds(%n, %n, %n)
      {windows = [#cwl.window<input = 0, axis = 0, boundary = wrap>]}
  return
}
