// RUN: cwise-opt %s --cwise-map-to-cpu | FileCheck %s --implicit-check-not=cwl.code

// Slot 0 is the input, 1 the output, and the rest are temporaries. The difference is computed
// twice, the exponential is handed on, and the root is taken once for each row.
// CHECK: cwl.code @rows_stage0 : (f32) -> f32 {{.*}} reducers = [@cwise.max.f32]{{.*}} slots = array<i64: 0, 2>
// CHECK: cwl.code @rows_stage1 : (f32, f32) -> (f32, f32) {{.*}} slots = array<i64: 0, 2, 3, 4>
// CHECK: cwl.code @rows_stage2 : (f32) -> f32 {{.*}} per_row = array<i64: 0, 1>{{.*}} slots = array<i64: 3, 5>
// CHECK: cwl.code @rows_stage3 : (f32, f32, f32, f32) -> f32 {{.*}} slots = array<i64: 4, 5, 0, 2, 1>
// CHECK: cwl.code @rows : (f32) -> f32 {{.*}} per_row = array<i64: 2, 3, 5>
// CHECK-SAME: stages = [@rows_stage0, @rows_stage1, @rows_stage2, @rows_stage3]
cwl.kernel @rows ins(%x: f32) outs(store) {
  %max = cwl.reduce_row <max> %x : f32
  %shifted = arith.subf %x, %max : f32
  %power = cwl.libm "exp"(%shifted) : f32
  %sum = cwl.reduce_row <sum> %power : f32
  %root = math.sqrt %sum : f32
  %share = arith.divf %power, %root : f32
  %y = arith.addf %share, %shifted : f32
  cwl.yield %y : f32
}
#identity = affine_map<(i, j) -> (i, j)>
func.func @launch(%n: index, %x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  cwl.launch @rows[%n, %n] ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
      maps [#identity, #identity] {row_loops = array<i64: 1>}
  return
}
