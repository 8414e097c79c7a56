//===- HostMemory.h - Pooled host memory ------------------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_SUPPORT_HOSTMEMORY_H
#define CWISE_LIB_RUNTIME_SUPPORT_HOSTMEMORY_H

#include <cstddef>
#include <memory>

namespace cwrt {

/// Aligned to a cache line, unless a test asks for guard pages. Throws a
/// `Failure` if there is not that much.
char *allocateHost(size_t bytes);
void freeHost(void *data);
/// Unmaps the large blocks that were freed and are kept for reuse.
void releaseHostMemory();

struct HostDeleter {
  void operator()(char *data) const { freeHost(data); }
};
using HostAllocation = std::unique_ptr<char, HostDeleter>;

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_SUPPORT_HOSTMEMORY_H
