// RUN: cwise-opt %s --split-input-file --cwise-lower-to-cpu=arch=x86-64-v3 \
// RUN:   | FileCheck %s --check-prefix=CPU --implicit-check-not=llvm.fsub
// RUN: cwise-opt %s --split-input-file --cwise-lower-to-gpu-emu \
// RUN:   | FileCheck %s --check-prefix=GPU --implicit-check-not='llvm.func {{.*}}_tiled'

// All loops will merge into one, so the body is built once, and nothing is tiled.
// CPU: llvm.func @whole
// CPU: llvm.fsub
// GPU: llvm.func @whole
func.func @whole(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32>
    attributes {cwise.contiguous} {
  %0 = cwise.sub %x, %y : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// CPU: llvm.func @any_layout
// CPU-COUNT-5: llvm.fsub
// GPU: llvm.func @any_layout
// GPU: llvm.func {{.*}}_tiled
func.func @any_layout(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = cwise.sub %x, %y : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// Rows may be short, but nothing is transposed.
// CPU: llvm.func @by_row
// CPU-COUNT-5: llvm.fsub
// GPU: llvm.func @by_row
func.func @by_row(%x: tensor<8x8xf32>, %y: tensor<8xf32>) -> tensor<8x8xf32>
    attributes {cwise.contiguous} {
  %0 = cwise.broadcast_sub %x, %y : (tensor<8x8xf32>, tensor<8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// -----

// CPU: llvm.func @sliced
// CPU-COUNT-5: llvm.fsub
// GPU: llvm.func @sliced
// GPU: llvm.func {{.*}}_tiled
func.func @sliced(%x: tensor<8x8xf32>, %y: tensor<8x5xf32>) -> tensor<8x5xf32>
    attributes {cwise.contiguous} {
  %0 = tensor.extract_slice %x[0, 0] [8, 5] [1, 1] : tensor<8x8xf32> to tensor<8x5xf32>
  %1 = cwise.sub %0, %y : tensor<8x5xf32>
  return %1 : tensor<8x5xf32>
}

// -----

// CPU: llvm.func @transposed
// CPU-COUNT-5: llvm.fsub
// GPU: llvm.func @transposed
// GPU: llvm.func {{.*}}_tiled
func.func @transposed(%x: tensor<8x8xf32>) -> tensor<8x8xf32> attributes {cwise.contiguous} {
  %empty = tensor.empty() : tensor<8x8xf32>
  %0 = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) permutation = [1, 0]
  %1 = cwise.sub %x, %0 : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}
