// RUN: cwise-opt %s --resolve-ranked-shaped-type-result-dims --canonicalize --cse | FileCheck %s --implicit-check-not=cwise
// RUN: cwise-opt %s --resolve-shaped-type-result-dims --canonicalize --cse | FileCheck %s --implicit-check-not=cwise

// CHECK-LABEL: func @broadcast(
//  CHECK-SAME: %[[X:.*]]: tensor<?x4xf32>, %[[Y:.*]]: tensor<?x1xf32>
//   CHECK-DAG: %[[ONE:.*]] = arith.constant 1
//   CHECK-DAG: %[[M:.*]] = tensor.dim %[[X]], %c0
//   CHECK-DAG: %[[N:.*]] = tensor.dim %[[Y]], %c0
//   CHECK-DAG: %[[STRETCHES:.*]] = arith.cmpi eq, %[[M]], %[[ONE]]
//       CHECK: %[[SIZE:.*]] = arith.select %[[STRETCHES]], %[[N]], %[[M]]
//       CHECK: return %[[SIZE]], %c4
func.func @broadcast(%x: tensor<?x4xf32>, %y: tensor<?x1xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = cwise.broadcast_add %x, %y : (tensor<?x4xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  %1 = cwise.cast %0 : (tensor<?x?xf32>) -> tensor<?x?xi8>
  %rows = tensor.dim %1, %c0 : tensor<?x?xi8>
  %columns = tensor.dim %1, %c1 : tensor<?x?xi8>
  return %rows, %columns : index, index
}

// CHECK-LABEL: func @reduction_of_a_gather(
//  CHECK-SAME: %[[AT:[^:]*]]: tensor<?xi32>
//       CHECK: %[[SIZE:.*]] = tensor.dim %[[AT]], %c0
//       CHECK: return %[[SIZE]]
func.func @reduction_of_a_gather(%at: tensor<?xi32>, %x: tensor<?x?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = cwise.gather %x[%at] {axis = 1} : (tensor<?x?xf32>, tensor<?xi32>) -> tensor<?x?xf32>
  %1 = cwise.reduce_max %0 {axes = array<i64: 0>} : (tensor<?x?xf32>) -> tensor<?xf32>
  %2 = cwise.scan_sum %1 {axis = 0} : tensor<?xf32>
  %size = tensor.dim %2, %c0 : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: func @pad_of_a_roll(
//  CHECK-SAME: %[[X:.*]]: tensor<?xf32>, %[[LOW:.*]]: index, %[[HIGH:.*]]: index
//       CHECK: %[[OWN:.*]] = tensor.dim %[[X]], %c0
//       CHECK: %[[SUM:.*]] = arith.addi %[[OWN]], %[[LOW]]
//       CHECK: %[[SIZE:.*]] = arith.addi %[[SUM]], %[[HIGH]]
//       CHECK: return %[[SIZE]]
func.func @pad_of_a_roll(%x: tensor<?xf32>, %low: index, %high: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = cwise.roll %x by %low {axis = 0} : tensor<?xf32>
  %1 = cwise.pad edge %0 by %low, %high {axis = 0} : tensor<?xf32> to tensor<?xf32>
  %size = tensor.dim %1, %c0 : tensor<?xf32>
  return %size : index
}
