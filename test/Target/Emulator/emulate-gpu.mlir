// RUN: cwise-opt %s --cwise-emulate-gpu | FileCheck %s --implicit-check-not=gpu.

// CHECK: cwl.code @sum {{.*}} #cwl.gpu_function<entry = @sum_i32,
cwl.code @sum : (i32) -> i32
    {gpu_functions = [unit, unit, unit, #cwl.gpu_function<entry = @kernels::@sum_i32, unroll = 1>, unit],
     rank = 1, uniforms = 0, cost = 1, lanes = 4, reducers = [unit]}

// CHECK-LABEL: func.func private @sum_i32(
// CHECK-SAME: %[[WORDS:.+]]: !llvm.ptr, %[[BLOCK:.+]]: index, %[[THREAD:.+]]: index)
// CHECK: %[[ADDRESS:.+]] = llvm.getelementptr %[[WORDS]][1]
// CHECK: %[[MASK:.+]] = llvm.load %[[ADDRESS]] : !llvm.ptr -> i32
// CHECK: %[[SHARED:.+]] = memref.get_global @[[GLOBAL:[^ ]+]] : memref<256xi32>
// CHECK: %[[MOVED:.+]] = call @cwise_rt_shuffle_xor(%{{.+}}, %[[MASK]])
// CHECK: memref.store %[[MOVED]], %[[SHARED]][%[[THREAD]]]
// CHECK: call @cwise_rt_barrier()
// CHECK: memref.load %[[SHARED]][%[[BLOCK]]]
// CHECK: memref.global "private" @[[GLOBAL]]
!shared = memref<256xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @sum_i32(%value: i32, %mask: i32) workgroup(%shared: !shared) kernel {
    %block = gpu.block_id x
    %thread = gpu.thread_id x
    %width = arith.constant 32 : i32
    %moved, %valid = gpu.shuffle xor %value, %mask, %width : i32
    memref.store %moved, %shared[%thread] : !shared
    gpu.barrier
    %0 = memref.load %shared[%block] : !shared
    gpu.return
  }
}
