// RUN: cwise-opt %s --cwise-lower-to-cpu | FileCheck %s
// RUN: cwise-opt %s --cwise-lower-to-cuda --verify-diagnostics
// RUN: cwise-opt %s --cwise-lower-to-gpu-emu --verify-diagnostics

// An op that cannot join a kernel runs on the CPU, and the GPU targets refuse it by name.

// CHECK-LABEL: llvm.func @smooth()
// CHECK: llvm.fmul {{.*}} : f32
// CHECK: llvm.call @cwise_rt_launch
func.func @smooth(%x: tensor<6xf32>, %weights: tensor<3xf32>) -> tensor<4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{'linalg.conv_1d' op cannot run on a GPU target}}
  %0 = linalg.conv_1d ins(%x, %weights : tensor<6xf32>, tensor<3xf32>)
      outs(%zeros : tensor<4xf32>) -> tensor<4xf32>
  %1 = cwise.neg %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
