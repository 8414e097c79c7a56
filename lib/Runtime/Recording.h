//===- Recording.h - The launches of a call, to be run again ----*- C++ -*-===//
//
// On small tensors, checking and planning take longer than the kernels. Where
// they depend on the tensors' layouts and on scalars alone, they need to be
// done only once.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_RECORDING_H
#define CWISE_LIB_RUNTIME_RECORDING_H

#include "HostMemory.h"
#include "Plan.h"

struct CwiseRecording {
  /// Gives up on a call that cannot be repeated, or is too large to gain.
  void spoil() { isSpoilt = true; }
  bool isWhole() const { return !isSpoilt; }

  /// A temporary that lasts as long as the recording, or null if it is spoilt.
  char *allocate(size_t bytes);
  /// Notes a launch of `call` on the CPU.
  void add(const cwrt::Plan &plan, const CwiseCall &call);
  void addScalar(size_t argument, const CwiseTensor &scalar);
  bool hasScalarsOf(void *const *data) const;
  void replay(void *const *data);

private:
  /// An operand that lies in one of the call's tensors.
  struct Link {
    size_t operand;
    size_t tensor;
    ptrdiff_t offset;
  };
  struct Step {
    cwrt::KeptPlan plan;
    std::vector<Link> links;
  };
  struct Scalar {
    size_t argument;
    size_t bytes;
    uint64_t value = 0;
  };

  bool isSpoilt = false;
  std::vector<Scalar> scalars;
  std::vector<Step> steps;
  std::vector<cwrt::HostBlock> temporaries;
  size_t temporaryBytes = 0;
};

#endif // CWISE_LIB_RUNTIME_RECORDING_H
