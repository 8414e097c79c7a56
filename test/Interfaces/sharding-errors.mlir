// RUN: not cwise-opt %s --pass-pipeline='builtin.module(func.func(sharding-propagation,shard-partition))' 2>&1 | FileCheck %s

shard.grid @grid(shape = 4)

// CHECK: 'cwise.exp' op has an operand of type 'tensor<7xf32>', which its sharding does not divide evenly
func.func @uneven(%x: tensor<7xf32>) -> tensor<7xf32> {
  %split = shard.sharding @grid split_axes = [[0]] : !shard.sharding
  %0 = shard.shard %x to %split : tensor<7xf32>
  %1 = cwise.exp %0 : tensor<7xf32>
  return %1 : tensor<7xf32>
}
