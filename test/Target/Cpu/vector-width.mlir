// A vector of a costly body takes a cache line of the widest operand or two registers, whichever is more,
// but computes in at most four.

// RUN: cwise-opt %s --cwise-map-to-cpu=arch=x86-64-v2 | FileCheck %s -D#LANES=8
// RUN: cwise-opt %s --cwise-map-to-cpu=arch=x86-64-v3 | FileCheck %s -D#LANES=16
// RUN: cwise-opt %s --cwise-map-to-cpu=arch=x86-64-v4 | FileCheck %s -D#LANES=32
// RUN: cwise-opt %s --cwise-map-to-cpu=arch=aarch64 | FileCheck %s -D#LANES=8

// The narrowest cap holds on any x86, and leaves AArch64 with as many lanes.
// RUN: env CWISE_MAX_ARCH=x86-64-v2 cwise-opt %s --cwise-map-to-cpu | FileCheck %s -D#LANES=8
// RUN: env CWISE_MAX_ARCH=avx2 not cwise-opt %s --cwise-map-to-cpu 2>&1 | FileCheck %s --check-prefix=CAP
// CAP: error: CWISE_MAX_ARCH is 'avx2'; choose x86-64-v2, x86-64-v3 or x86-64-v4

// CHECK: llvm.load {{.*}} -> vector<[[#LANES]]xi8>
// CHECK: cwl.libm "tgamma"({{.*}}) : vector<[[#LANES]]xf64>
cwl.kernel @costly ins(%n: i8) outs(store) {
  %0 = arith.sitofp %n : i8 to f64
  %1 = cwl.libm "tgamma"(%0) : f64
  %2 = arith.truncf %1 : f64 to f32
  cwl.yield %2 : f32
}
func.func @launch(%n: index, %x: memref<?xi8>, %y: memref<?xf32>) {
  cwl.launch @costly[%n] ins(%x : memref<?xi8>) outs(%y : memref<?xf32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
  return
}
