// RUN: cwise-opt %s | cwise-opt --mlir-print-op-generic | cwise-opt | FileCheck %s
// RUN: cwise-opt %s --emit-bytecode | cwise-opt | FileCheck %s
// RUN: cwise-opt %s --cwise-lower-to-cpu | mlir-translate --mlir-to-llvmir -o /dev/null
// RUN: cwise-opt %s --cwise-vjp --cwise-lower-to-gpu-emu | mlir-translate --mlir-to-llvmir -o /dev/null

!t = tensor<?x4xf32>
!i = tensor<?xi32>

// CHECK-LABEL: @sources
// CHECK-NEXT: cwise.iota %arg0 {axis = 1 : i64} : tensor<?x4xf32>
// CHECK-NEXT: cwise.broadcast_to %arg0, %arg1 {mode = #cwise.dims<[0]>}
func.func @sources(%x: !t, %column: tensor<?xf32>) -> (!t, !t) {
  %0 = cwise.iota %x {axis = 1} : !t
  %1 = cwise.broadcast_to %x, %column {mode = #cwise.dims<[0]>} : (!t, tensor<?xf32>) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @views
// CHECK-NEXT: cwise.roll %arg0 by %arg1 {axis = 1 : i64} : tensor<?x4xf32>
// CHECK-NEXT: cwise.pad reflect %0 by %arg1, %arg1 {axis = 0 : i64} : tensor<?x4xf32> to tensor<?x4xf32>
func.func @views(%x: !t, %n: index) -> !t {
  %0 = cwise.roll %x by %n {axis = 1} : !t
  %1 = cwise.pad reflect %0 by %n, %n {axis = 0} : !t to !t
  return %1 : !t
}

// CHECK-LABEL: @indexing
// CHECK-NEXT: cwise.gather %arg0[%arg1] {axis = 0 : i64}
// CHECK-NEXT: cwise.scatter %arg0[%arg1], %0 {axis = 0 : i64}
// CHECK-NEXT: cwise.scatter_add %1[%arg1], %0 {axis = 0 : i64}
func.func @indexing(%x: !t, %rows: !i) -> !t {
  %0 = cwise.gather %x[%rows] {axis = 0} : (!t, !i) -> !t
  %1 = cwise.scatter %x[%rows], %0 {axis = 0} : (!t, !i, !t) -> !t
  %2 = cwise.scatter_add %1[%rows], %0 {axis = 0} : (!t, !i, !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @scans
// CHECK-NEXT: cwise.scan_sum %arg0 {axis = 0 : i64, reverse} : tensor<?x4xf32>
// CHECK-NEXT: cwise.reduce_argmax %0 {axis = 1 : i64, keepdims} : (tensor<?x4xf32>) -> tensor<?x1xi64>
func.func @scans(%x: !t) -> (!t, tensor<?x1xi64>) {
  %0 = cwise.scan_sum %x {axis = 0, reverse} : !t
  %1 = cwise.reduce_argmax %0 {axis = 1, keepdims} : (!t) -> tensor<?x1xi64>
  return %0, %1 : !t, tensor<?x1xi64>
}
