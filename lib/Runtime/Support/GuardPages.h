//===- GuardPages.h - Memory that faults past its ends ----------*- C++ -*-===//
//
// Sanitizers do not see the accesses of compiled kernels. So for tests each
// array can be put beside a page that nothing may touch.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_SUPPORT_GUARDPAGES_H
#define CWISE_LIB_RUNTIME_SUPPORT_GUARDPAGES_H

#include <cstddef>

namespace cwrt {

/// Whether `CWISE_GUARD_PAGES` is set.
bool usesGuardPages();
/// Returns memory that touches an inaccessible page, or null. The page is at
/// its start if the variable is `before`, and else at its end.
char *allocateGuarded(size_t bytes);
void freeGuarded(void *data);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_SUPPORT_GUARDPAGES_H
