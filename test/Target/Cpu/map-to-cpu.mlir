// RUN: cwise-opt %s --split-input-file --cwise-map-to-cpu=arch=x86-64-v3 \
// RUN:   | FileCheck %s --implicit-check-not=cwl.kernel

// CHECK-LABEL: func.func private @map.loop(
// CHECK: scf.while
// CHECK: scf.while
// CHECK: %[[X:.+]] = llvm.load {{.*}} -> vector<[[#LANES:]]xf32>
// CHECK: %[[Y:.+]] = arith.negf %[[X]] : vector<[[#LANES]]xf32>
// CHECK: llvm.store %[[Y]], {{.*}} nontemporal
// CHECK: llvm.store %[[Y]],
// CHECK: cwl.code @map {{.*}} entry = @map.loop
// CHECK: cwl.launch @map[
cwl.kernel @map ins(%x: f32) outs(store) {
  %0 = arith.negf %x : f32
  cwl.yield %0 : f32
}
func.func @launch(%n: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  cwl.launch @map[%n] ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

// A vector of i1 would be stored as packed bits.
// CHECK-LABEL: @bools_are_bytes.loop(
// CHECK: %[[BYTES:.+]] = llvm.load {{.*}} -> vector<[[#LANES:]]xi8>
// CHECK: arith.cmpi ne, %[[BYTES]],
// CHECK: %[[STORED:.+]] = arith.extui {{.*}} to vector<[[#LANES]]xi8>
// CHECK: llvm.store %[[STORED]]
cwl.kernel @bools_are_bytes ins(%x: i1) outs(store) {
  cwl.yield %x : i1
}
func.func @launch(%n: index, %x: memref<?xi1>, %y: memref<?xi1>) {
  cwl.launch @bools_are_bytes[%n] ins(%x : memref<?xi1>) outs(%y : memref<?xi1>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}

// -----

// CHECK-LABEL: @sum_of_uniform_multiples.loop(
// CHECK: %[[WORD:.+]] = arith.bitcast {{.*}} : i64 to f64
// CHECK: %[[FACTOR:.+]] = vector.broadcast %[[WORD]] : f64 to vector<[[#LANES:]]xf64>
// CHECK: %[[TERM:.+]] = arith.mulf %{{.+}}, %[[FACTOR]]
// CHECK: arith.addf {{.*}}%[[TERM]]{{.*}} : vector<[[#LANES]]xf64>
cwl.kernel @sum_of_uniform_multiples ins(%x: f64) uniforms(%factor: f64) outs(sum) {
  %0 = arith.mulf %x, %factor : f64
  cwl.yield %0 : f64
}
func.func @launch(%n: index, %x: memref<?xf64>, %factor: f64, %y: memref<f64>) {
  cwl.launch @sum_of_uniform_multiples[%n]
      ins(%x : memref<?xf64>) uniforms(%factor : f64) outs(%y : memref<f64>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> ()>]
  return
}

// -----

// In the general nest, an input is copied if it stretches along the row, and each has a shuffle
// of its width. Single registers finish a row.
// CHECK-LABEL: @short_rows.general(
// CHECK: scf.while
// CHECK: %[[COPIES:.+]] = vector.broadcast {{.*}} : f32 to vector<32xf32>
// CHECK-NEXT: llvm.store %[[COPIES]]
// CHECK: vector.broadcast {{.*}} : i8 to vector<32xi8>
// CHECK: llvm.call_intrinsic "llvm.x86.avx2.permd"
// CHECK: llvm.call_intrinsic "llvm.x86.ssse3.pshuf.b.128"
// CHECK: arith.mulf {{.*}} : vector<32xf32>
// CHECK-NOT: llvm.call_intrinsic
// CHECK: arith.mulf {{.*}} : vector<8xf32>

// Short rows go four abreast, each with a register of the vector and its own element of the column.
// CHECK-LABEL: @short_rows.loop(
// CHECK-COUNT-4: vector.broadcast {{.*}} : i8 to vector<8xi8>
// CHECK-COUNT-4: llvm.load {{.*}} -> vector<8xf32>
// CHECK: arith.mulf {{.*}} : vector<32xf32>
// CHECK-COUNT-4: llvm.store {{.*}} : vector<8xf32>

// In the usual nest, the column stays in a register.
// CHECK-NOT: llvm.call_intrinsic
// CHECK: %[[COLUMN:.+]] = vector.broadcast {{.*}} : i8 to vector<32xi8>
// CHECK-NOT: llvm.store
// CHECK: llvm.load {{.*}} -> vector<32xf32>
// CHECK-NOT: llvm.load
// CHECK: arith.sitofp %[[COLUMN]]
// CHECK: arith.mulf {{.*}} : vector<32xf32>
// CHECK: arith.mulf {{.*}} : vector<8xf32>
// CHECK: call @short_rows.general(
// CHECK: cwl.code @short_rows
cwl.kernel @short_rows ins(%x: f32, %byte: i8) outs(store) {
  %0 = arith.sitofp %byte : i8 to f32
  %1 = arith.mulf %x, %0 : f32
  cwl.yield %1 : f32
}
func.func @launch(%m: index, %n: index, %x: memref<?x?xf32>, %bytes: memref<?xi8>) {
  cwl.launch @short_rows[%m, %n]
      ins(%x, %bytes : memref<?x?xf32>, memref<?xi8>) outs(%x : memref<?x?xf32>)
      maps [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]
  return
}

// -----

// Bytes are summed in 32 bits. Along a row, only the total is widened.
// CHECK-LABEL: @sum_of_bytes.loop(
// CHECK: arith.addi {{.*}} : vector<16xi32>
// CHECK: arith.addi {{.*}} : vector<4xi32>
// CHECK: %[[TOTAL:.+]] = arith.addi {{.*}} : vector<1xi32>
// CHECK-NEXT: arith.extsi %[[TOTAL]] : vector<1xi32> to vector<1xi64>
cwl.kernel @sum_of_bytes ins(%x: i8) outs(sum) {
  %0 = arith.extui %x : i8 to i64
  cwl.yield %0 : i64
}
func.func @launch(%m: index, %n: index, %x: memref<?x?xi8>, %y: memref<?xi64>) {
  cwl.launch @sum_of_bytes[%m, %n] ins(%x : memref<?x?xi8>) outs(%y : memref<?xi64>)
      maps [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>]
  return
}

// -----

// The loop ends at the first true.
// CHECK-LABEL: @any.loop(
// CHECK: %[[FOUND:.+]] = vector.reduction <or>
// CHECK: %[[GOES_ON:.+]] = arith.select %[[FOUND]], %false
// CHECK-NEXT: scf.condition(%[[GOES_ON]])
cwl.kernel @any ins(%x: i1) outs(max) {
  %0 = arith.extui %x : i1 to i8
  cwl.yield %0 : i8
}
func.func @launch(%n: index, %x: memref<?xi1>, %y: memref<i8>) {
  cwl.launch @any[%n] ins(%x : memref<?xi1>) outs(%y : memref<i8>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> ()>]
  return
}

// -----

cwl.kernel @never_launched ins(%x: f32) outs(store) {
  cwl.yield %x : f32
}
// CHECK-NOT: never_launched
