// RUN: cwise-opt %s --split-input-file --cwise-map-to-gpu \
// RUN:   | FileCheck %s --implicit-check-not=cwl.kernel \
// RUN:       --implicit-check-not=arith.div --implicit-check-not=arith.rem --implicit-check-not=atomic

// A thread starts the loads of two vectors before it computes either, and indexing divides by
// multiplying. The rows are whole vectors, so no version gathers.
// CHECK-LABEL: cwl.code @map
// CHECK-SAME: gpu_functions = [#cwl.gpu_function<entry = @cwise.kernels::@map_wide, unroll = 2>, unit,
// CHECK-SAME: @map_tiled, unroll = 8, synchronizes = true>,
// CHECK-SAME: @map_i32, unroll = 8>, unit]
// CHECK: gpu.module @cwise.kernels
// CHECK: gpu.func @map_wide({{.*}}) kernel attributes {{.*}} known_block_size = array<i32: 256, 1, 1>
// CHECK-DAG: gpu.thread_id x
// CHECK-DAG: gpu.block_id x
// CHECK: arith.mului_extended {{.*}} : i32
// CHECK-COUNT-4: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr -> vector<4xf32>
// CHECK: %[[DIFFERENCE:.+]] = arith.subf {{.*}} : vector<4xf32>
// CHECK: llvm.store %[[DIFFERENCE]], %{{.+}} {alignment = 16 : i64}
// CHECK-NOT: gpu.barrier
// CHECK: gpu.func @map_tiled
// CHECK: gpu.barrier
// CHECK: gpu.func @map_i32
// CHECK-COUNT-16: llvm.load {{.*}} -> vector<1xf32>
// CHECK: arith.subf
cwl.kernel @map ins(%x: f32, %y: f32) outs(store) {
  %0 = arith.subf %x, %y : f32
  cwl.yield %0 : f32
}
func.func @launch(%x: memref<8x8xf32>, %y: memref<8xf32>, %z: memref<8x8xf32>) {
  %n = arith.constant 8 : index
  cwl.launch @map[%n, %n]
      ins(%x, %y : memref<8x8xf32>, memref<8xf32>) outs(%z : memref<8x8xf32>)
      maps [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
  return
}

// -----

// Vectors would cross the ends of these rows, so one version gathers the gains.
// CHECK-LABEL: cwl.code @pixels
// CHECK-SAME: gathered = array<i64: 1>
// CHECK: gpu.func @pixels_gathering
// CHECK: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr -> vector<4xf32>
// CHECK-COUNT-4: llvm.load {{.*}} -> f32
cwl.kernel @pixels ins(%x: f32, %gain: f32) outs(store) {
  %0 = arith.mulf %x, %gain : f32
  cwl.yield %0 : f32
}
func.func @launch(%m: index, %x: memref<?x3xf32>, %y: memref<3xf32>, %z: memref<?x3xf32>) {
  %n = arith.constant 3 : index
  cwl.launch @pixels[%m, %n]
      ins(%x, %y : memref<?x3xf32>, memref<3xf32>) outs(%z : memref<?x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
  return
}

// -----

// Threads pool their four bytes each, so that a narrow result is stored 16 at a time too.
// CHECK-LABEL: gpu.func @narrow_wide
// CHECK-SAME: workgroup(%[[SHARED:[^ ]+]] :
// CHECK: vector.store %{{.+}}, %[[SHARED]]
// CHECK-NEXT: gpu.barrier
// CHECK: %[[POOLED:.+]] = vector.load %[[SHARED]]{{.*}} vector<16xi8>
// CHECK: llvm.store %[[POOLED]], %{{.+}} {alignment = 16 : i64}
cwl.kernel @narrow ins(%x: f32) outs(store) {
  %0 = arith.cmpf uno, %x, %x : f32
  cwl.yield %0 : i1
}
func.func @launch(%x: memref<8xf32>, %y: memref<8xi1>) {
  %n = arith.constant 8 : index
  cwl.launch @narrow[%n] ins(%x : memref<8xf32>) outs(%y : memref<8xi1>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

// A sum goes by shuffles, then shared memory, then a second kernel.
// CHECK-LABEL: cwl.code @sum_finish
// CHECK: cwl.code @sum {{.*}} finisher = @sum_finish
// CHECK: gpu.func @sum_finish_i64
// CHECK: gpu.func @sum_wide
// CHECK-SAME: workgroup(%[[SHARED:[^ ]+]] :
// CHECK: scf.for
// CHECK: gpu.shuffle xor
// CHECK: vector.store %{{.+}}, %[[SHARED]]
// CHECK-NEXT: gpu.barrier
// CHECK: vector.load %[[SHARED]]
// CHECK: gpu.func @sum_i32
// CHECK: gpu.func @sum_i64
cwl.kernel @sum ins(%x: f32) outs(sum) {
  cwl.yield %x : f32
}
func.func @launch(%x: memref<8xf32>, %y: memref<f32>) {
  %n = arith.constant 8 : index
  cwl.launch @sum[%n] ins(%x : memref<8xf32>) outs(%y : memref<f32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> ()>]
  return
}
