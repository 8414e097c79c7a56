//===- Threads.h - Who gets the runtime's threads ---------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_SUPPORT_THREADS_H
#define CWISE_LIB_RUNTIME_SUPPORT_THREADS_H

#include "cwise-c/Threads.h"

#include <cstdint>
#include <functional>

namespace cwrt {

/// 0 stands for `countDefaultThreads`.
void setThreadCount(int count);

/// Returns the team that this thread had before.
const CwiseThreadTeam *setThreadTeam(const CwiseThreadTeam *team);

/// Runs `task` on 0 to `count` - 1, in any order. While another caller has the
/// pool, or within a task, they run on this thread.
void parallelFor(int64_t count, const std::function<void(int64_t)> &task);

/// Whether this thread is near the end of its stack.
bool isStackLow();

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_SUPPORT_THREADS_H
