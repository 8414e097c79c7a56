// RUN: cwise-opt %s --cwise-lower-to-maps --cwise-expand-to-upstream \
// RUN:   | FileCheck %s --implicit-check-not=cwl.

!d = tensor<?xf32>

// CHECK-LABEL: @check_becomes_assert
// CHECK: cf.assert %{{.+}}, "{{.*}}expand-to-upstream.mlir:[[#@LINE+2]]:8: 'cwise.sub' op cannot pair ? with 3
func.func @check_becomes_assert(%x: !d, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = cwise.sub %x, %y : (!d, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @gcd_becomes_a_loop
// CHECK: linalg.generic
// CHECK: scf.while
// CHECK: %[[IS_ACTIVE:.+]] = arith.cmpi ne, {{.*}} : i32
// CHECK: scf.condition(%[[IS_ACTIVE]])
func.func @gcd_becomes_a_loop(%x: tensor<3xi32>, %y: tensor<3xi32>) -> tensor<3xi32> {
  %0 = cwise.gcd %x, %y : tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: @stretch_becomes_gather
// CHECK-SAME: (%[[X:.+]]: tensor<?xf32>,
// CHECK: %[[I:.+]] = linalg.index 0
// CHECK: %[[I_OR_ZERO:.+]] = arith.select %{{.+}}, %{{.+}}, %[[I]]
// CHECK: tensor.extract %[[X]][%[[I_OR_ZERO]]]
func.func @stretch_becomes_gather(%x: !d, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = cwise.broadcast_sub %x, %y : (!d, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @known_axes_become_a_reducing_generic
// CHECK-NOT: scf.for
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: arith.maximumf
func.func @known_axes_become_a_reducing_generic(%x: tensor<?x?xf32>) -> !d {
  %0 = cwise.reduce_max %x {axes = array<i64: 1>} : (tensor<?x?xf32>) -> !d
  return %0 : !d
}

// CHECK-LABEL: @open_axes_become_loops
// CHECK: scf.for
// CHECK: arith.addf
// CHECK: tensor.insert
func.func @open_axes_become_loops(%x: !d, %like: !d) -> !d {
  %0 = cwise.sum_to %x, %like : !d
  return %0 : !d
}

// CHECK-LABEL: module @declares_in_the_nearest_module
// CHECK: func.func private @lgammaf
module @declares_in_the_nearest_module {
  func.func @f(%x: !d) {
    %0 = cwise.lgamma %x : !d
    return
  }
}

// CHECK-LABEL: @library_functions
// CHECK: math.exp
// CHECK: math.powf
// CHECK: call @hypotf(
// CHECK: call @hypotf(
// CHECK: call @tgamma(
func.func @library_functions(%x: !d, %y: tensor<f64>) {
  %0 = cwise.exp %x : !d
  %1 = cwise.pow %x, %0 : !d
  %2 = cwise.hypot %x, %1 : !d
  %3 = cwise.hypot %x, %2 : !d
  %4 = cwise.tgamma %y : tensor<f64>
  return
}
// CHECK: func.func private @hypotf(f32, f32) -> f32
// CHECK-NEXT: func.func private @tgamma(f64) -> f64
