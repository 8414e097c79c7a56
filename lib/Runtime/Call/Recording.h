//===- Recording.h - The launches of a call, to be run again ----*- C++ -*-===//
//
// On small tensors, checking and planning take longer than the kernels. Where
// they depend on the tensors' layouts and on scalars alone, they need to be
// done only once.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_CALL_RECORDING_H
#define CWISE_LIB_RUNTIME_CALL_RECORDING_H

#include "Runtime/Plan/Backend.h"

struct CwiseRecording {
  void start(const cwrt::Backend &backend);
  /// Gives up on a call that cannot be replayed, or is too large to gain by it.
  void invalidate() { valid = false; }
  bool isValid() const { return valid; }

  /// Returns a temporary that lasts as long as the recording, or null if the
  /// recording is no longer valid.
  char *allocate(size_t bytes);
  /// Records a launch that `call` makes.
  void add(const cwrt::Plan &plan, const CwiseCall &call);
  void addScalar(size_t argument, const CwiseTensor &scalar);
  bool hasScalarsOf(void *const *data) const;
  void replay(void *const *data);

private:
  /// Says that an operand is at `offset` in one of the call's tensors, and so
  /// must follow that tensor in a replay.
  struct Link {
    size_t operand;
    size_t tensor;
    ptrdiff_t offset;
  };
  struct Launch {
    cwrt::OwningPlan plan;
    std::vector<Link> links;
  };
  struct Scalar {
    size_t argument;
    size_t bytes;
    /// Room for the largest element.
    std::array<uint64_t, 2> value{};
  };

  bool valid = true;
  std::unique_ptr<cwrt::Queue> queue;
  std::vector<Scalar> scalars;
  std::vector<Launch> launches;
  std::vector<cwrt::HostAllocation> temporaries;
  size_t temporaryBytes = 0;
};

#endif // CWISE_LIB_RUNTIME_CALL_RECORDING_H
