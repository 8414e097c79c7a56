// RUN: cwise-opt %s --cwise-refine-ranks --canonicalize | FileCheck %s --implicit-check-not='*x'

!u = tensor<*xf32>

// CHECK-LABEL: func @one_rank
//       CHECK: scf.for {{.*}} -> (tensor<?xf32>)
//       CHECK:   scf.if {{.*}} -> (tensor<?xf32>)
func.func @one_rank(%x: tensor<?xf32>, %flag: i1, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %x : tensor<?xf32> to !u
  %1 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %0) -> !u {
    %2 = scf.if %flag -> !u {
      %3 = cwise.exp %a : !u
      scf.yield %3 : !u
    } else {
      scf.yield %a : !u
    }
    scf.yield %2 : !u
  }
  %4 = tensor.cast %1 : !u to tensor<?xf32>
  return %4 : tensor<?xf32>
}

// CHECK-LABEL: func @the_first_trip_adds_an_axis
//       CHECK: %[[FIRST:.*]] = cwise.broadcast_add {{.*}} : (tensor<f32>, tensor<?xf32>)
//       CHECK: scf.for %{{.*}} = %c2 to %c5 step %c1 iter_args(%{{.*}} = %[[FIRST]])
func.func @the_first_trip_adds_an_axis(%start: tensor<f32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %0 = tensor.cast %start : tensor<f32> to !u
  %1 = scf.for %i = %c1 to %c5 step %c1 iter_args(%a = %0) -> !u {
    %2 = cwise.broadcast_add %a, %x : (!u, tensor<?xf32>) -> !u
    scf.yield %2 : !u
  }
  %3 = tensor.cast %1 : !u to tensor<?xf32>
  return %3 : tensor<?xf32>
}
