// RUN: cwise-opt %s --cwise-version-shapes | FileCheck %s
// RUN: cwise-opt %s --cwise-version-shapes --cwise-lower-to-maps --cwise-fuse-maps --cwise-outline-kernels \
// RUN:   --cwise-fuse-rows --cwise-create-entries | FileCheck %s --check-prefix=ENTRY

!matrix = tensor<?x?xf32>

// CHECK-LABEL: func.func @scaled(
// CHECK-SAME: cwl.unstretched = @scaled.unstretched
func.func @scaled(%x: !matrix, %gain: tensor<?xf32>) -> !matrix {
  %sum = cwise.reduce_sum %x {axes = array<i64: 1>, keepdims} : (!matrix) -> tensor<?x1xf32>
  %0 = cwise.broadcast_sub %x, %sum : (!matrix, tensor<?x1xf32>) -> !matrix
  %1 = cwise.broadcast_mul %0, %gain : (!matrix, tensor<?xf32>) -> !matrix
  return %1 : !matrix
}

// No row kernel could come of a copy.
// CHECK-LABEL: func.func @only_reduced(
// CHECK-NOT: cwl.unstretched
func.func @only_reduced(%x: !matrix, %gain: tensor<?xf32>) -> tensor<?xf32> {
  %0 = cwise.broadcast_mul %x, %gain : (!matrix, tensor<?xf32>) -> !matrix
  %sum = cwise.reduce_sum %0 {axes = array<i64: 1>} : (!matrix) -> tensor<?xf32>
  return %sum : tensor<?xf32>
}

// CHECK-LABEL: func.func @scaled.unstretched(
// CHECK-SAME: cwl.equal_extents = array<i64: 1, 0, 0, 1>

// ENTRY-LABEL: func.func private @scaled.unstretched()
// ENTRY: cwl.launch {{.*}} {row_loops
// ENTRY-LABEL: func.func @scaled()
// ENTRY-NEXT: %[[EQUAL:.+]] = cwl.equal_extents [1, 0, 0, 1]
// ENTRY-NEXT: scf.if %[[EQUAL]]
// ENTRY-NEXT: call @scaled.unstretched()
// ENTRY-NEXT: else
// ENTRY-NEXT: call @scaled_0()
