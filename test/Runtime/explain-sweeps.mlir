// RUN: cwise-run %s --input=random:64x5000 --output=/dev/null --output=/dev/null --output=/dev/null \
// RUN:   --explain | FileCheck %s

// CHECK: sweep: across lines{{$}}
// CHECK: sweep: along lines{{$}}
// CHECK: sweep: along lines{{.*}}, searched in pieces of 1536
func.func @main(%x: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xi64>) {
  %0 = cwise.scan_sum %x {axis = 0} : tensor<?x?xf32>
  %1 = cwise.scan_sum %x {axis = 1} : tensor<?x?xf32>
  %2 = cwise.reduce_argmax %x {axis = 1} : (tensor<?x?xf32>) -> tensor<?xi64>
  return %0, %1, %2 : tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xi64>
}
