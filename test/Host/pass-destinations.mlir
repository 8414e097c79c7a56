// RUN: cwise-opt %s --cwise-lower-to-maps --cwise-outline-kernels --cwise-create-entries \
// RUN:   --cwise-pass-destinations | FileCheck %s
// RUN: cwise-opt %s --cwise-lower-to-maps --cwise-fuse-maps --cwise-outline-kernels \
// RUN:   --cwise-create-entries --cwise-pass-destinations | FileCheck %s --check-prefix=FUSED

// Each producer writes to its part of the result, and a cast in between changes nothing.
// CHECK-LABEL: func.func @concatenation()
// CHECK-NOT: alloc
// CHECK-COUNT-2: bufferization.to_tensor %{{.*}} restrict writable
// CHECK-NOT: alloc
// CHECK-NOT: tensor.concat
// CHECK: return
func.func @concatenation(%x: tensor<5xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %0 = cwise.exp %x : tensor<5xf32>
  %1 = cwise.sin %y : tensor<3xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<5xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// FUSED-LABEL: func.func @parts_from_one_launch()
// FUSED-NOT: alloc
// FUSED: cwl.launch
// FUSED-NOT: cwl.launch
// FUSED: return
func.func @parts_from_one_launch(%x: tensor<5xf32>) -> tensor<10xf32> {
  %0 = cwise.exp %x : tensor<5xf32>
  %1 = cwise.sin %x : tensor<5xf32>
  %2 = tensor.concat dim(0) %1, %0 : (tensor<5xf32>, tensor<5xf32>) -> tensor<10xf32>
  return %2 : tensor<10xf32>
}

// The old elements are copied once, and the new ones are written over them. The
// result may be the argument itself, and the copy then does nothing.
// CHECK-LABEL: func.func @insertion()
// CHECK: %[[RESULT:.*]] = cwl.result 0[] {replaces = array<i32: 0>}
// CHECK: materialize_in_destination %{{.*}} in writable %[[RESULT]]
// CHECK: %[[WHOLE:.*]] = bufferization.to_tensor %[[RESULT]]
// CHECK: %[[PART:.*]] = tensor.extract_slice %[[WHOLE]][2] [3] [2]
// CHECK: cwl.launch {{.*}} outs(%[[PART]]
func.func @insertion(%x: tensor<9xf32>, %y: tensor<3xf32>) -> tensor<9xf32> {
  %0 = cwise.exp %y : tensor<3xf32>
  %1 = tensor.insert_slice %0 into %x[2][3][2] : tensor<3xf32> into tensor<9xf32>
  return %1 : tensor<9xf32>
}
