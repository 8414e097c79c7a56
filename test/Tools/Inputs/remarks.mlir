!m = tensor<?x?xf32>
!column = tensor<?x1xf32>
func.func @main(%x: tensor<?x8xf32>, %angles: !column) -> !m {
  %0 = cwise.cos %angles : !column
  %1 = cwise.broadcast_mul %x, %0 : (tensor<?x8xf32>, !column) -> !m
  %2 = cwise.scan_sum %1 {axis = 1} : !m
  %3 = cwise.reduce_max %2 {axes = array<i64: 0, 1>} : (!m) -> tensor<f32>
  %4 = cwise.broadcast_div %2, %3 : (!m, tensor<f32>) -> !m
  return %4 : !m
}
