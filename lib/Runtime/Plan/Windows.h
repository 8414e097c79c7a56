//===- Windows.h - A plan with windows, as plans without --------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_PLAN_WINDOWS_H
#define CWISE_LIB_RUNTIME_PLAN_WINDOWS_H

#include "Plan.h"

#include <functional>

namespace cwrt {

/// Cuts `plan` wherever a window crosses an end of its input, and calls `visit`
/// with the simplified plan of each box. Within a box every input is strided,
/// so the interior of a stencil is as dense as its arrays. `zeros` must point
/// to 16 bytes of zeros that the kernel can reach.
void forEachBox(const Plan &plan, char *zeros,
                const std::function<void(const Plan &)> &visit);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_PLAN_WINDOWS_H
