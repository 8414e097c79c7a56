// RUN: cwise-opt %s --cwise-split-masks=arch=x86-64-v3 | FileCheck %s
// RUN: cwise-opt %s --cwise-split-masks=arch=x86-64-v4 | FileCheck %s --check-prefix=WHOLE

// CHECK-LABEL: @one_register_at_a_time
// CHECK: %[[LOW:.+]] = arith.cmpf olt, {{.*}} : vector<8xf32>
// CHECK: %[[HIGH:.+]] = arith.cmpf olt, {{.*}} : vector<8xf32>
// CHECK: arith.select %[[LOW]],
// CHECK: arith.select %[[HIGH]],
// CHECK: arith.addf {{.*}} : vector<16xf32>
// CHECK: %[[EITHER:.+]] = arith.ori %[[LOW]], %[[HIGH]]
// CHECK: vector.reduction <or>, %[[EITHER]]
// WHOLE-NOT: vector<8x
func.func @one_register_at_a_time(%x: vector<16xf32>, %y: vector<16xf32>) -> (vector<16xf32>, i1)
    attributes {cwl.in_kernel} {
  %less = arith.cmpf olt, %x, %y : vector<16xf32>
  %least = arith.select %less, %x, %y : vector<16xi1>, vector<16xf32>
  %sum = arith.addf %least, %x : vector<16xf32>
  %any = vector.reduction <or>, %less : vector<16xi1> into i1
  return %sum, %any : vector<16xf32>, i1
}

// CHECK-LABEL: @leaves_the_programs_own_vectors
// CHECK-NEXT: arith.cmpf olt, {{.*}} : vector<16xf32>
func.func @leaves_the_programs_own_vectors(%x: vector<16xf32>, %y: vector<16xf32>) -> vector<16xi1> {
  %less = arith.cmpf olt, %x, %y : vector<16xf32>
  return %less : vector<16xi1>
}

// WHOLE-LABEL: @two_mask_registers
// WHOLE-COUNT-2: arith.cmpf olt, {{.*}} : vector<16xf32>
func.func @two_mask_registers(%x: vector<32xf32>, %y: vector<32xf32>) -> vector<32xf32>
    attributes {cwl.in_kernel} {
  %less = arith.cmpf olt, %x, %y : vector<32xf32>
  %least = arith.select %less, %x, %y : vector<32xi1>, vector<32xf32>
  return %least : vector<32xf32>
}
