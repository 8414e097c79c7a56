func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<?x3xi32>) -> (tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi8>, tensor<?x3xi16>, tensor<?x3xi32>, tensor<?x3xi64>, tensor<?x3xui8>, tensor<?x3xui16>, tensor<?x3xui32>, tensor<?x3xui64>, tensor<?x3xf16>, tensor<?x3xbf16>, tensor<?x3xf32>, tensor<?x3xf64>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<1x3xf32>, tensor<3xf32>, tensor<?xi1>, tensor<?xi1>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x1xi64>, tensor<?xi64>) {
  %0 = cwise.exp %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %1 = cwise.expm1 %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %2 = cwise.log %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %3 = cwise.log1p %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %4 = cwise.log2 %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %5 = cwise.log10 %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %6 = cwise.sqrt %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %7 = cwise.cbrt %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %8 = cwise.sin %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %9 = cwise.cos %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %10 = cwise.tan %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %11 = cwise.asin %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %12 = cwise.acos %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %13 = cwise.atan %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %14 = cwise.sinh %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %15 = cwise.cosh %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %16 = cwise.tanh %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %17 = cwise.asinh %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %18 = cwise.acosh %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %19 = cwise.atanh %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %20 = cwise.erf %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %21 = cwise.erfc %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %22 = cwise.tgamma %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %23 = cwise.lgamma %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %24 = cwise.digamma %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %25 = cwise.trigamma %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %26 = cwise.rsqrt %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %27 = cwise.abs %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %28 = cwise.neg %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %29 = cwise.square %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %30 = cwise.sign %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %31 = cwise.floor %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %32 = cwise.ceil %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %33 = cwise.trunc %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %34 = cwise.round %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %35 = cwise.round_even %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %36 = cwise.is_nan %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi1>
  %37 = cwise.is_inf %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi1>
  %38 = cwise.is_finite %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi1>
  %39 = cwise.signbit %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi1>
  %40 = cwise.logb %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %41 = cwise.logical_not %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi1>
  %42 = cwise.bitwise_not %arg1 : (tensor<?x3xi32>) -> tensor<?x3xi32>
  %43 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %44 = cwise.add %arg0, %43 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %45 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %46 = cwise.broadcast_add %arg0, %45 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %47 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %48 = cwise.sub %arg0, %47 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %49 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %50 = cwise.broadcast_sub %arg0, %49 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %51 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %52 = cwise.mul %arg0, %51 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %53 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %54 = cwise.broadcast_mul %arg0, %53 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %55 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %56 = cwise.div %arg0, %55 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %57 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %58 = cwise.broadcast_div %arg0, %57 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %59 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %60 = cwise.floor_div %arg0, %59 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %61 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %62 = cwise.broadcast_floor_div %arg0, %61 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %63 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %64 = cwise.floor_mod %arg0, %63 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %65 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %66 = cwise.broadcast_floor_mod %arg0, %65 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %67 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %68 = cwise.trunc_div %arg0, %67 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %69 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %70 = cwise.broadcast_trunc_div %arg0, %69 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %71 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %72 = cwise.mod %arg0, %71 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %73 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %74 = cwise.broadcast_mod %arg0, %73 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %75 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %76 = cwise.safe_div %arg0, %75 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %77 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %78 = cwise.broadcast_safe_div %arg0, %77 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %79 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %80 = cwise.reverse_sub %arg0, %79 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %81 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %82 = cwise.broadcast_reverse_sub %arg0, %81 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %83 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %84 = cwise.reverse_div %arg0, %83 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %85 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %86 = cwise.broadcast_reverse_div %arg0, %85 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %87 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %88 = cwise.reverse_mod %arg0, %87 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %89 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %90 = cwise.broadcast_reverse_mod %arg0, %89 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %91 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %92 = cwise.squared_diff %arg0, %91 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %93 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %94 = cwise.broadcast_squared_diff %arg0, %93 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %95 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %96 = cwise.pow %arg0, %95 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %97 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %98 = cwise.broadcast_pow %arg0, %97 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %99 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %100 = cwise.minimum %arg0, %99 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %101 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %102 = cwise.broadcast_minimum %arg0, %101 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %103 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %104 = cwise.maximum %arg0, %103 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %105 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %106 = cwise.broadcast_maximum %arg0, %105 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %107 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %108 = cwise.abs_min %arg0, %107 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %109 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %110 = cwise.broadcast_abs_min %arg0, %109 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %111 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %112 = cwise.abs_max %arg0, %111 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %113 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %114 = cwise.broadcast_abs_max %arg0, %113 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %115 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %116 = cwise.atan2 %arg0, %115 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %117 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %118 = cwise.broadcast_atan2 %arg0, %117 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %119 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %120 = cwise.hypot %arg0, %119 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %121 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %122 = cwise.broadcast_hypot %arg0, %121 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %123 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %124 = cwise.logaddexp %arg0, %123 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %125 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %126 = cwise.broadcast_logaddexp %arg0, %125 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %127 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %128 = cwise.copysign %arg0, %127 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %129 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %130 = cwise.broadcast_copysign %arg0, %129 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %131 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %132 = cwise.nextafter %arg0, %131 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %133 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %134 = cwise.broadcast_nextafter %arg0, %133 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %135 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %136 = cwise.scalb %arg0, %135 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %137 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %138 = cwise.broadcast_scalb %arg0, %137 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %139 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %140 = cwise.approx_equal %arg0, %139 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %141 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %142 = cwise.broadcast_approx_equal %arg0, %141 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %143 = cwise.constant dense<[[2, 3, 1], [1, 4, 2]]> : tensor<2x3xi32>
  %144 = cwise.bitwise_and %arg1, %143 : (tensor<?x3xi32>, tensor<2x3xi32>) -> tensor<?x3xi32>
  %145 = cwise.constant dense<[2, 1, 3]> : tensor<3xi32>
  %146 = cwise.broadcast_bitwise_and %arg1, %145 : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  %147 = cwise.constant dense<[[2, 3, 1], [1, 4, 2]]> : tensor<2x3xi32>
  %148 = cwise.bitwise_or %arg1, %147 : (tensor<?x3xi32>, tensor<2x3xi32>) -> tensor<?x3xi32>
  %149 = cwise.constant dense<[2, 1, 3]> : tensor<3xi32>
  %150 = cwise.broadcast_bitwise_or %arg1, %149 : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  %151 = cwise.constant dense<[[2, 3, 1], [1, 4, 2]]> : tensor<2x3xi32>
  %152 = cwise.bitwise_xor %arg1, %151 : (tensor<?x3xi32>, tensor<2x3xi32>) -> tensor<?x3xi32>
  %153 = cwise.constant dense<[2, 1, 3]> : tensor<3xi32>
  %154 = cwise.broadcast_bitwise_xor %arg1, %153 : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  %155 = cwise.constant dense<[[2, 3, 1], [1, 4, 2]]> : tensor<2x3xi32>
  %156 = cwise.shift_left %arg1, %155 : (tensor<?x3xi32>, tensor<2x3xi32>) -> tensor<?x3xi32>
  %157 = cwise.constant dense<[2, 1, 3]> : tensor<3xi32>
  %158 = cwise.broadcast_shift_left %arg1, %157 : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  %159 = cwise.constant dense<[[2, 3, 1], [1, 4, 2]]> : tensor<2x3xi32>
  %160 = cwise.shift_right %arg1, %159 : (tensor<?x3xi32>, tensor<2x3xi32>) -> tensor<?x3xi32>
  %161 = cwise.constant dense<[2, 1, 3]> : tensor<3xi32>
  %162 = cwise.broadcast_shift_right %arg1, %161 : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  %163 = cwise.constant dense<[[2, 3, 1], [1, 4, 2]]> : tensor<2x3xi32>
  %164 = cwise.gcd %arg1, %163 : (tensor<?x3xi32>, tensor<2x3xi32>) -> tensor<?x3xi32>
  %165 = cwise.constant dense<[2, 1, 3]> : tensor<3xi32>
  %166 = cwise.broadcast_gcd %arg1, %165 : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  %167 = cwise.constant dense<[[2, 3, 1], [1, 4, 2]]> : tensor<2x3xi32>
  %168 = cwise.lcm %arg1, %167 : (tensor<?x3xi32>, tensor<2x3xi32>) -> tensor<?x3xi32>
  %169 = cwise.constant dense<[2, 1, 3]> : tensor<3xi32>
  %170 = cwise.broadcast_lcm %arg1, %169 : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  %171 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %172 = cwise.copy %arg0, %171 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %173 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %174 = cwise.broadcast_copy %arg0, %173 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %175 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %176 = cwise.equal %arg0, %175 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %177 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %178 = cwise.broadcast_equal %arg0, %177 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %179 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %180 = cwise.not_equal %arg0, %179 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %181 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %182 = cwise.broadcast_not_equal %arg0, %181 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %183 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %184 = cwise.less %arg0, %183 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %185 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %186 = cwise.broadcast_less %arg0, %185 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %187 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %188 = cwise.less_equal %arg0, %187 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %189 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %190 = cwise.broadcast_less_equal %arg0, %189 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %191 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %192 = cwise.greater %arg0, %191 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %193 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %194 = cwise.broadcast_greater %arg0, %193 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %195 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %196 = cwise.greater_equal %arg0, %195 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %197 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %198 = cwise.broadcast_greater_equal %arg0, %197 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %199 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %200 = cwise.logical_and %arg0, %199 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %201 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %202 = cwise.broadcast_logical_and %arg0, %201 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %203 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %204 = cwise.logical_or %arg0, %203 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %205 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %206 = cwise.broadcast_logical_or %arg0, %205 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %207 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %208 = cwise.logical_xor %arg0, %207 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %209 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %210 = cwise.broadcast_logical_xor %arg0, %209 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %211 = cwise.constant dense<[[0x40000000, 0x40400000, 0x3F800000], [0x3F800000, 0x40800000, 0x40000000]]> : tensor<2x3xf32>
  %212 = cwise.logical_nand %arg0, %211 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
  %213 = cwise.constant dense<[0x40000000, 0x3F800000, 0x40400000]> : tensor<3xf32>
  %214 = cwise.broadcast_logical_nand %arg0, %213 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xi1>
  %215 = cwise.constant dense<[0x40A00000, 0x40E00000]> : tensor<2xf32>
  %216 = cwise.broadcast_mul %arg0, %arg0 {mode = #cwise.numpy} : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %217 = cwise.broadcast_mul %arg0, %arg0 {mode = #cwise.none} : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %218 = cwise.broadcast_mul %arg0, %215 {mode = #cwise.pdpd<0>} : (tensor<?x3xf32>, tensor<2xf32>) -> tensor<?x3xf32>
  %219 = cwise.broadcast_mul %arg0, %215 {mode = #cwise.dims<[0]>} : (tensor<?x3xf32>, tensor<2xf32>) -> tensor<?x3xf32>
  %220 = cwise.square %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %221 = cwise.approx_equal %arg0, %220 {tolerance = 5.00000000000000000e-01} : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xi1>
  %222 = cwise.select %221, %arg0, %0 : (tensor<?x3xi1>, tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %223 = cwise.constant dense<0x41100000> : tensor<f32>
  %224 = cwise.broadcast_select %221, %arg0, %223 : (tensor<?x3xi1>, tensor<?x3xf32>, tensor<f32>) -> tensor<?x3xf32>
  %225 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi1>
  %226 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi8>
  %227 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi16>
  %228 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi32>
  %229 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xi64>
  %230 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xui8>
  %231 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xui16>
  %232 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xui32>
  %233 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xui64>
  %234 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf16>
  %235 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xbf16>
  %236 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %237 = cwise.cast %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf64>
  %238 = cwise.reduce_sum %arg0 {axes = array<i64: 1>} : (tensor<?x3xf32>) -> tensor<?xf32>
  %239 = cwise.reduce_prod %arg0 {axes = array<i64: 1>} : (tensor<?x3xf32>) -> tensor<?xf32>
  %240 = cwise.reduce_min %arg0 {axes = array<i64: 1>} : (tensor<?x3xf32>) -> tensor<?xf32>
  %241 = cwise.reduce_max %arg0 {axes = array<i64: 1>} : (tensor<?x3xf32>) -> tensor<?xf32>
  %242 = cwise.reduce_sum %arg0 {axes = array<i64: 0>, keepdims} : (tensor<?x3xf32>) -> tensor<1x3xf32>
  %243 = cwise.constant dense<[0x0, 0x0, 0x0]> : tensor<3xf32>
  %244 = cwise.sum_to %arg0, %243 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %245 = cwise.reduce_any %221 {axes = array<i64: 1>} : (tensor<?x3xi1>) -> tensor<?xi1>
  %246 = cwise.reduce_all %221 {axes = array<i64: 1>} : (tensor<?x3xi1>) -> tensor<?xi1>
  %247 = cwise.fma %arg0, %arg0, %arg0 : (tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %248 = cwise.broadcast_fma %arg0, %arg0, %244 : (tensor<?x3xf32>, tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %249 = cwise.constant dense<[1, -1, 0, 1]> : tensor<4xi64>
  %250 = cwise.gather %arg0[%249] {axis = 1} : (tensor<?x3xf32>, tensor<4xi64>) -> tensor<?x?xf32>
  %251 = cwise.iota %arg0 {axis = 1} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %252 = cwise.reduce_max %arg0 {axes = array<i64: 0>} : (tensor<?x3xf32>) -> tensor<3xf32>
  %253 = cwise.broadcast_to %arg0, %252 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %t254_zero = arith.constant 0 : index
  %t254_n0 = arith.constant 1 : index
  %254 = cwise.roll %arg0 by %t254_n0 {axis = 1} : tensor<?x3xf32>
  %t255_zero = arith.constant 0 : index
  %t255_n0 = arith.constant 4 : index
  %t255_n1 = arith.constant 5 : index
  %255 = cwise.pad edge %arg0 by %t255_n0, %t255_n1 {axis = 1} : tensor<?x3xf32> to tensor<?x?xf32>
  %t256_zero = arith.constant 0 : index
  %t256_n0 = arith.constant 4 : index
  %t256_n1 = arith.constant 5 : index
  %256 = cwise.pad reflect %arg0 by %t256_n0, %t256_n1 {axis = 1} : tensor<?x3xf32> to tensor<?x?xf32>
  %t257_zero = arith.constant 0 : index
  %t257_n0 = arith.constant 4 : index
  %t257_n1 = arith.constant 5 : index
  %257 = cwise.pad symmetric %arg0 by %t257_n0, %t257_n1 {axis = 1} : tensor<?x3xf32> to tensor<?x?xf32>
  %t258_zero = arith.constant 0 : index
  %t258_n0 = arith.constant 4 : index
  %t258_n1 = arith.constant 5 : index
  %258 = cwise.pad wrap %arg0 by %t258_n0, %t258_n1 {axis = 1} : tensor<?x3xf32> to tensor<?x?xf32>
  %259 = cwise.scatter %arg0[%249], %250 {axis = 1} : (tensor<?x3xf32>, tensor<4xi64>, tensor<?x?xf32>) -> tensor<?x3xf32>
  %260 = cwise.scatter_add %arg0[%249], %250 {axis = 1} : (tensor<?x3xf32>, tensor<4xi64>, tensor<?x?xf32>) -> tensor<?x3xf32>
  %261 = cwise.scan_sum %arg0 {axis = 1} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %262 = cwise.scan_prod %arg0 {axis = 1} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %263 = cwise.scan_min %arg0 {axis = 1, reverse} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %264 = cwise.scan_max %arg0 {axis = 1} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %265 = cwise.reduce_argmin %arg0 {axis = 1, keepdims} : (tensor<?x3xf32>) -> tensor<?x1xi64>
  %266 = cwise.reduce_argmax %arg0 {axis = 1} : (tensor<?x3xf32>) -> tensor<?xi64>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %44, %46, %48, %50, %52, %54, %56, %58, %60, %62, %64, %66, %68, %70, %72, %74, %76, %78, %80, %82, %84, %86, %88, %90, %92, %94, %96, %98, %100, %102, %104, %106, %108, %110, %112, %114, %116, %118, %120, %122, %124, %126, %128, %130, %132, %134, %136, %138, %140, %142, %144, %146, %148, %150, %152, %154, %156, %158, %160, %162, %164, %166, %168, %170, %172, %174, %176, %178, %180, %182, %184, %186, %188, %190, %192, %194, %196, %198, %200, %202, %204, %206, %208, %210, %212, %214, %216, %217, %218, %219, %221, %222, %224, %225, %226, %227, %228, %229, %230, %231, %232, %233, %234, %235, %236, %237, %238, %239, %240, %241, %242, %244, %245, %246, %247, %248, %251, %253, %254, %250, %255, %256, %257, %258, %259, %260, %261, %262, %263, %264, %265, %266 : tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xi1>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xi1>, tensor<?x3xi8>, tensor<?x3xi16>, tensor<?x3xi32>, tensor<?x3xi64>, tensor<?x3xui8>, tensor<?x3xui16>, tensor<?x3xui32>, tensor<?x3xui64>, tensor<?x3xf16>, tensor<?x3xbf16>, tensor<?x3xf32>, tensor<?x3xf64>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<1x3xf32>, tensor<3xf32>, tensor<?xi1>, tensor<?xi1>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?x1xi64>, tensor<?xi64>
}
