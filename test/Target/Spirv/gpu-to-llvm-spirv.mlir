// RUN: cwise-opt %s --cwise-map-to-gpu=only-plain-barriers -o %t
// RUN: cwise-opt %t --cwise-expand-for-opencl --convert-scf-to-cf --cwise-gpu-to-llvm-spirv \
// RUN:   | FileCheck %s --implicit-check-not=intr.maximum --implicit-check-not=sub_group

// No f16 is left, and shared memory is no argument.
// CHECK-LABEL: gpu.module @cwise.kernels [#cwl.spirv_target]
// CHECK-NOT: f16
// CHECK: llvm.mlir.global {{.*}}@largest_root_wide.shared{{.*}}addr_space = 3
// CHECK-NOT: f16
// CHECK: llvm.func spir_kernelcc @largest_root_wide({{.*}} !llvm.ptr<1>
// CHECK-NOT: {{ptr<3>|f16}}
// CHECK-SAME: reqd_work_group_size = array<i32: 256, 1, 1>
// CHECK: llvm.load {{.*}} : !llvm.ptr<1> -> vector<4xi16>
// CHECK-NOT: f16
// CHECK: llvm.intr.sqrt({{.*}}) : (vector<4xf32>)
// CHECK-COUNT-4: llvm.call spir_funccc @_Z3sinf(
// CHECK: llvm.call spir_funccc @_Z7barrierj(
cwl.kernel @largest_root ins(%x: f16) outs(max) {
  %0 = arith.extf %x : f16 to f32
  %1 = math.sqrt %0 : f32
  %2 = cwl.libm "sin"(%1) : f32
  cwl.yield %2 : f32
}
func.func @launch(%x: memref<8xf16>, %y: memref<f32>) {
  %n = arith.constant 8 : index
  cwl.launch @largest_root[%n] ins(%x : memref<8xf16>) outs(%y : memref<f32>)
      maps [affine_map<(i) -> (i)>, affine_map<(i) -> ()>]
  return
}

// RUN: cwise-opt %t --cwise-expand-for-opencl=arch=divide-in-f64 | FileCheck %s --check-prefix=WIDE
// WIDE: math.sqrt {{.*}} : vector<4xf64>
