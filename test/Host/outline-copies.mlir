// RUN: cwise-opt %s --cwise-outline-copies | FileCheck %s

!buffer = memref<?x3xf32>

// CHECK-LABEL: @copy
// CHECK-SAME: (%[[FROM:.+]]: memref<?x3xf32>, %[[TO:.+]]: memref<?x3xf32>)
// CHECK: cwl.launch {{.*}} ins(%[[FROM]] : {{.*}}) outs(%[[TO]] :
// CHECK-NEXT: return
func.func @copy(%from: !buffer, %to: !buffer) {
  memref.copy %from, %to : !buffer to !buffer
  return
}

// CHECK-LABEL: @copy_to_itself
// CHECK-NEXT: return
func.func @copy_to_itself(%buffer: !buffer) {
  memref.copy %buffer, %buffer : !buffer to !buffer
  return
}

// CHECK-LABEL: @clone
// CHECK: %[[FRESH:.+]] = memref.alloc
// CHECK: cwl.launch {{.*}} outs(%[[FRESH]] :
// CHECK-NOT: bufferization.clone
func.func @clone(%from: !buffer) -> !buffer {
  %0 = bufferization.clone %from : !buffer to !buffer
  return %0 : !buffer
}

// CHECK-LABEL: @keeps_foreign_element_type
// CHECK-NEXT: memref.copy
func.func @keeps_foreign_element_type(%from: memref<3xf128>, %to: memref<3xf128>) {
  memref.copy %from, %to : memref<3xf128> to memref<3xf128>
  return
}

// CHECK: cwl.kernel {{.+}} ins(%[[ELEMENT:.+]]: f32) outs(store)
// CHECK-NEXT: cwl.yield %[[ELEMENT]]
