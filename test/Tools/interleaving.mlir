// REQUIRES: x86
// RUN: cwise-compile %s --arch=x86-64-v3 --emit=asm -o - | FileCheck %s

// The four registers of a vector take turns, so no instruction waits for the one before it.
// CHECK-COUNT-4: vaddps
// CHECK-NEXT: vmulps
// CHECK-NEXT: vmulps
// CHECK-NEXT: vmulps
// CHECK-NEXT: vmulps
// CHECK-NEXT: vsubps
// CHECK-NEXT: vsubps
// CHECK-NEXT: vsubps
// CHECK-NEXT: vsubps
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = cwise.add %x, %x : tensor<?xf32>
  %1 = cwise.mul %0, %0 : tensor<?xf32>
  %2 = cwise.sub %1, %x : tensor<?xf32>
  return %2 : tensor<?xf32>
}
