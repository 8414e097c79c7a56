//===- Remarks.h - What fused, and why something did not --------*- C++ -*-===//

#ifndef CWISE_LIB_FUSION_REMARKS_H
#define CWISE_LIB_FUSION_REMARKS_H

#include "mlir/IR/Remarks.h"

namespace mlir::cwise {

// These cost next to nothing unless the context has enabled remarks.

inline remark::detail::InFlightRemark remarkFused(Location loc) {
  return remark::passed(
      loc, remark::RemarkOpts::name("Fused").category("cwise-fusion"));
}

inline remark::detail::InFlightRemark remarkNotFused(Location loc) {
  return remark::missed(
      loc, remark::RemarkOpts::name("NotFused").category("cwise-fusion"));
}

} // namespace mlir::cwise

#endif // CWISE_LIB_FUSION_REMARKS_H
