// RUN: cwise-opt %s --cwise-lower-to-maps=absorb-upstream --cwise-sink-views --cwise-fuse-maps \
// RUN:   | FileCheck %s

!whole = tensor<9xf32>
!part = tensor<8xf32>

// Two roots cost less than storing one.
// CHECK-LABEL: @cheap_work_is_repeated
// CHECK-COUNT-2: tensor.extract_slice %arg0
// CHECK: linalg.generic
// CHECK-COUNT-2: math.sqrt
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @cheap_work_is_repeated(%x: !whole) -> !part {
  %roots = cwise.sqrt %x : !whole
  %later = tensor.extract_slice %roots[1][8][1] : !whole to !part
  %earlier = tensor.extract_slice %roots[0][8][1] : !whole to !part
  %0 = cwise.sub %later, %earlier : !part
  return %0 : !part
}

// CHECK-LABEL: @costly_work_is_stored
// CHECK: %[[STORED:.*]] = linalg.generic
// CHECK-COUNT-2: tensor.extract_slice %[[STORED]]
func.func @costly_work_is_stored(%x: !whole) -> !part {
  %gamma = cwise.tgamma %x : !whole
  %powers = cwise.pow %gamma, %x : !whole
  %later = tensor.extract_slice %powers[1][8][1] : !whole to !part
  %earlier = tensor.extract_slice %powers[0][8][1] : !whole to !part
  %0 = cwise.sub %later, %earlier : !part
  return %0 : !part
}

// CHECK-LABEL: @a_roll_moves_to_the_input
// CHECK: cwl.window wrap %arg0
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @a_roll_moves_to_the_input(%x: !whole, %n: index) -> !whole {
  %squares = cwise.square %x : !whole
  %rolled = cwise.roll %squares by %n {axis = 0} : !whole
  %0 = cwise.add %rolled, %x : !whole
  return %0 : !whole
}
