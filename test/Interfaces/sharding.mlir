// RUN: cwise-opt %s --pass-pipeline='builtin.module(func.func(sharding-propagation,shard-partition,canonicalize))' | FileCheck %s

shard.grid @grid(shape = 4)
!m = tensor<8x16xf32>

// CHECK-LABEL: func @by_rows(
//  CHECK-SAME: tensor<2x16xf32>, {{.*}}: tensor<16xf32>) -> tensor<2x16xf32>
//   CHECK-NOT: shard.
//       CHECK: cwise.reduce_sum {{.*}} : (tensor<2x16xf32>) -> tensor<2x1xf32>
//   CHECK-NOT: shard.
//       CHECK: return
func.func @by_rows(%x: !m, %bias: tensor<16xf32>) -> !m {
  %rows = shard.sharding @grid split_axes = [[0]] : !shard.sharding
  %0 = shard.shard %x to %rows : !m
  %1 = cwise.broadcast_add %0, %bias : (!m, tensor<16xf32>) -> !m
  %2 = cwise.reduce_sum %1 {axes = array<i64: 1>, keepdims} : (!m) -> tensor<8x1xf32>
  %3 = cwise.broadcast_div %1, %2 : (!m, tensor<8x1xf32>) -> !m
  return %3 : !m
}

// CHECK-LABEL: func @along_a_reduced_axis(
//  CHECK-SAME: tensor<8x4xf32>, {{.*}}: tensor<8x1xf32>) -> tensor<8xf32>
//       CHECK: cwise.constant dense<2.0{{.*}}> : tensor<8x4xf32>
//       CHECK: %[[OWN:.*]] = cwise.reduce_max {{.*}} : (tensor<8x4xf32>) -> tensor<8xf32>
//       CHECK: %[[ALL:.*]] = shard.all_reduce %[[OWN]] on @grid grid_axes = [0] reduction = max
//       CHECK: return %[[ALL]]
func.func @along_a_reduced_axis(%x: !m, %gain: tensor<8x1xf32>) -> tensor<8xf32> {
  %columns = shard.sharding @grid split_axes = [[], [0]] : !shard.sharding
  %two = cwise.constant dense<2.0> : !m
  %0 = shard.shard %x to %columns : !m
  %1 = cwise.broadcast_mul %0, %gain : (!m, tensor<8x1xf32>) -> !m
  %2 = cwise.add %1, %two : !m
  %3 = cwise.reduce_max %2 {axes = array<i64: 1>} : (!m) -> tensor<8xf32>
  return %3 : tensor<8xf32>
}

// CHECK-LABEL: func @along_a_scan(
//       CHECK: %[[WHOLE:.*]] = shard.all_gather {{.*}} : tensor<2x16xf32> -> tensor<8x16xf32>
//       CHECK: cwise.scan_sum %[[WHOLE]] {axis = 0 : i64} : tensor<8x16xf32>
func.func @along_a_scan(%x: !m) -> !m {
  %rows = shard.sharding @grid split_axes = [[0]] : !shard.sharding
  %0 = shard.shard %x to %rows : !m
  %1 = cwise.scan_sum %0 {axis = 0} : !m
  return %1 : !m
}

// CHECK-LABEL: func @with_an_index
//       CHECK: cwise.roll %arg0 by %arg1 {axis = 1 : i64} : tensor<2x16xf32>
func.func @with_an_index(%x: !m, %shift: index) -> !m {
  %rows = shard.sharding @grid split_axes = [[0]] : !shard.sharding
  %0 = shard.shard %x to %rows : !m
  %1 = cwise.roll %0 by %shift {axis = 1} : !m
  return %1 : !m
}
