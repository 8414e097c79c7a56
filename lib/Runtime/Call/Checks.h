//===- Checks.h - Checks that fail, and their messages ----------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CALL_CHECKS_H
#define CWISE_LIB_RUNTIME_CALL_CHECKS_H

#include "Runtime/Plan/Backend.h"

#include <string>

namespace cwrt {

/// Returns `message` with the next of `fields` in place of each `{}`.
std::string fillFields(std::string message, const int64_t *fields);

/// Launches `plan`. If its kernel has checks, this waits for it, and throws the
/// failure of the first that has not passed.
void launchAndCheck(Queue &queue, Plan &plan);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CALL_CHECKS_H
