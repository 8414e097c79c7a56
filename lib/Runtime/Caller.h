//===- Caller.h - Calls of a CPU kernel over a box of streams ---*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CALLER_H
#define CWISE_LIB_RUNTIME_CALLER_H

#include "Plan.h"

namespace cwrt {

/// Memory that lasts from one launch to the next on this thread.
template <typename T>
std::span<T> borrow(size_t count) {
  thread_local std::vector<T> kept;
  if (kept.size() < count)
    kept.resize(count);
  return std::span(kept).first(count);
}

/// Runs planes of rows, for which each `Stream::layerStride` is the step to the
/// next plane. A reduced output starts afresh in each plane, whatever it held.
class Caller {
public:
  /// If `isUncached`, stores outside `scratch` bypass the caches where they are
  /// aligned.
  Caller(const Plan &plan, bool isUncached, std::span<const char> scratch);
  Caller(const Caller &) = delete;
  Caller &operator=(const Caller &) = delete;
  ~Caller();

  void run(int64_t planes, int64_t rows, int64_t length);
  /// Likewise, but joins all rows in registers: see `Walk::canLayerRows`. It
  /// leaves the streams changed.
  void runInLayers(int64_t planes, int64_t rows, int64_t length);
  /// Likewise for one plane, `kLayers` rows at a time.
  void runInGroups(int64_t rows, int64_t length);
  /// Moves each stream on by `count` of one of its strides.
  void advance(int64_t Stream::*stride, int64_t count);

  /// One for each operand.
  std::span<Stream> streams;

private:
  /// Calls `visit(output, stream, source)` for each reduced output.
  template <typename Visitor>
  void forEachReduced(const Visitor &visit);
  void startAfresh();
  void call(int64_t layers, int64_t rows, int64_t length);

  const Plan &plan;
  bool isUncached;
  std::span<const char> scratch;
  /// One for each reduced output.
  std::span<Stream> sources;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CALLER_H
