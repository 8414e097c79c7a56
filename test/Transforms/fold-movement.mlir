// RUN: cwise-opt %s --canonicalize | FileCheck %s

!t = tensor<3x1xf32>

// CHECK-LABEL: @nothing_moves
// CHECK-NEXT: return %arg0, %arg0, %arg0, %arg0, %arg0
func.func @nothing_moves(%x: !t, %n: index) -> (!t, !t, !t, !t, !t) {
  %zero = arith.constant 0 : index
  %0 = cwise.roll %x by %zero {axis = 0} : !t
  %1 = cwise.roll %x by %n {axis = 1} : !t
  %2 = cwise.pad wrap %x by %zero, %zero {axis = 0} : !t to !t
  %3 = cwise.broadcast_to %x, %x : !t
  %4 = cwise.scan_sum %x {axis = 1} : !t
  return %0, %1, %2, %3, %4 : !t, !t, !t, !t, !t
}

// CHECK-LABEL: @the_only_position
// CHECK-NEXT: cwise.constant dense<0> : tensor<3xi64>
// CHECK-NEXT: return
func.func @the_only_position(%x: !t) -> tensor<3xi64> {
  %0 = cwise.reduce_argmax %x {axis = 1} : (!t) -> tensor<3xi64>
  return %0 : tensor<3xi64>
}

// A `?` may have to stretch.
// CHECK-LABEL: @unknown_extent
// CHECK-NEXT: cwise.broadcast_to
func.func @unknown_extent(%like: tensor<?xf32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = cwise.broadcast_to %like, %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}
