// A step of a costly body takes a cache line of the widest operand or two registers, whichever is more,
// but computes in at most four.

// RUN: cwise-opt %s --cwise-map-to-cpu=arch=x86-64-v2 | FileCheck %s -D#LANES=8
// RUN: cwise-opt %s --cwise-map-to-cpu=arch=x86-64-v3 | FileCheck %s -D#LANES=16
// RUN: cwise-opt %s --cwise-map-to-cpu=arch=x86-64-v4 | FileCheck %s -D#LANES=32
// RUN: cwise-opt %s --cwise-map-to-cpu=arch=aarch64 | FileCheck %s -D#LANES=8

// CHECK: llvm.load {{.*}} -> vector<[[#LANES]]xi8>
// CHECK: cwl.libm "tgamma"({{.*}}) : vector<[[#LANES]]xf64>
cwl.kernel @costly attributes {combines = [0 : i32], uniforms = 0 : i32} {
^bb0(%n: i8):
  %0 = arith.sitofp %n : i8 to f64
  %1 = cwl.libm "tgamma"(%0) : f64
  %2 = arith.truncf %1 : f64 to f32
  cwl.yield %2 : f32
}
func.func @launch(%n: index, %x: memref<?xi8>, %y: memref<?xf32>) {
  cwl.launch @costly[%n] axes [0, 0] ins(%x : memref<?xi8>) outs(%y : memref<?xf32>)
  return
}
