// RUN: cwise-opt %s --cwise-map-to-gpu --convert-scf-to-cf -o %t
// RUN: cwise-opt %t --cwise-gpu-to-nvvm=arch=sm_90 \
// RUN:   | FileCheck %s --implicit-check-not=__nv_ --implicit-check-not=libdevice

// Upstream's lowering would send the square root to libdevice, where it is approximate.
// CHECK-LABEL: gpu.module @cwise.kernels
// CHECK-SAME: #nvvm.target<chip = "sm_90"
// CHECK: llvm.mlir.global {{.*}}addr_space = 3
// CHECK: llvm.func @sum_of_roots_wide({{.*}} nvvm.kernel, nvvm.maxntid = array<i32: 256, 1, 1>, nvvm.minctasm = 6
// CHECK-DAG: nvvm.read.ptx.sreg.tid.x
// CHECK-DAG: nvvm.read.ptx.sreg.ctaid.x
// CHECK: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr -> vector<4xf32>
// CHECK: llvm.intr.sqrt({{.*}}) : (vector<4xf32>) -> vector<4xf32>
// CHECK: nvvm.shfl.sync bfly
// CHECK: nvvm.barrier
cwl.kernel @sum_of_roots ins(%x: f32) outs(sum) {
  %0 = math.sqrt %x : f32
  cwl.yield %0 : f32
}
func.func @launch(%x: memref<8xf32>, %y: memref<f32>) {
  %n = arith.constant 8 : index
  cwl.launch @sum_of_roots[%n] ins(%x : memref<8xf32>) outs(%y : memref<f32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> ()>]
  return
}

// A card that this release does not know takes the PTX of the newest one before it.
// RUN: cwise-opt %t --cwise-gpu-to-nvvm=arch=sm_95 | FileCheck %s --check-prefix=BETWEEN
// BETWEEN: chip = "sm_90"

// RUN: cwise-opt %t --cwise-gpu-to-nvvm | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: chip = "sm_75"
