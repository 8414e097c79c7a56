// RUN: cwise-opt %s --cwise-split-wide-lanes | FileCheck %s

// CHECK-LABEL: @moves_both_halves
// CHECK-SAME: vector<4xi64>
// CHECK: %[[SWAPPED:.+]] = vector.shuffle {{.+}} [2, 3, 0, 1] : vector<4xi64>
// CHECK: %[[MASK:.+]] = vector.shuffle {{.+}} [0, 0, 1, 1] : vector<2xi1>
// CHECK: arith.select %[[MASK]], %{{.+}}, %[[SWAPPED]]
func.func @moves_both_halves(%x: vector<4xi64>, %mask: vector<2xi1>) -> vector<4xi64>
    attributes {cwl.in_kernel} {
  %wide = vector.bitcast %x : vector<4xi64> to vector<2xi128>
  %swapped = vector.shuffle %wide, %wide [1, 0] : vector<2xi128>, vector<2xi128>
  %chosen = arith.select %mask, %wide, %swapped : vector<2xi1>, vector<2xi128>
  %0 = vector.bitcast %chosen : vector<2xi128> to vector<4xi64>
  return %0 : vector<4xi64>
}

// CHECK-LABEL: @keeps_host_code
// CHECK-NEXT: arith.muli {{.+}} : i128
func.func @keeps_host_code(%x: i128) -> i128 {
  %0 = arith.muli %x, %x : i128
  return %0 : i128
}
