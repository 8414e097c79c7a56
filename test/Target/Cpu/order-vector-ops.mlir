// RUN: cwise-opt %s --cwise-order-vector-ops | FileCheck %s

// CHECK-LABEL: @takes_the_deeper_operand_first
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.negf
// CHECK-NEXT: llvm.load
// CHECK-NEXT: arith.addf
func.func @takes_the_deeper_operand_first(%from: !llvm.ptr, %x: vector<8xf32>) -> vector<8xf32>
    attributes {cwl.in_kernel} {
  %square = arith.mulf %x, %x : vector<8xf32>
  %loaded = llvm.load %from : !llvm.ptr -> vector<8xf32>
  %negated = arith.negf %square : vector<8xf32>
  %sum = arith.addf %loaded, %negated : vector<8xf32>
  return %sum : vector<8xf32>
}

// CHECK-LABEL: @stops_before_a_store
// CHECK-NEXT: llvm.load
// CHECK-NEXT: scf.if
func.func @stops_before_a_store(%at: !llvm.ptr, %x: vector<8xf32>, %stores: i1) -> vector<8xf32>
    attributes {cwl.in_kernel} {
  %old = llvm.load %at : !llvm.ptr -> vector<8xf32>
  scf.if %stores {
    llvm.store %x, %at : vector<8xf32>, !llvm.ptr
  }
  return %old : vector<8xf32>
}

func.func private @overwrite(!llvm.ptr)

// CHECK-LABEL: @stops_before_a_call_that_may_store
// CHECK-NEXT: llvm.load
func.func @stops_before_a_call_that_may_store(%at: !llvm.ptr) -> vector<8xf32>
    attributes {cwl.in_kernel} {
  %old = llvm.load %at : !llvm.ptr -> vector<8xf32>
  call @overwrite(%at) : (!llvm.ptr) -> ()
  return %old : vector<8xf32>
}
