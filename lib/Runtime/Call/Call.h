//===- Call.h - One call of a compiled function -----------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CALL_CALL_H
#define CWISE_LIB_RUNTIME_CALL_CALL_H

#include "Recording.h"
#include "Runtime/Plan/Backend.h"
#include "Runtime/Support/Interrupts.h"
#include "cwise/Abi/Calls.h"

#include <unordered_map>

namespace cwrt {

/// Which function of cwise-c/Runtime.h made a call. The defaults are
/// `cwiseRun`.
struct CallOptions {
  /// Whether the call only asks for the types of its results.
  bool isQuery = false;
  /// If set, it gives each result its memory, and is passed `context`.
  CwisePlacer place = nullptr;
  void *context = nullptr;
  CwiseRecording *recording = nullptr;
};

/// Checks the caller's tensors, and owns every buffer that the function has not
/// yet freed. Failures are thrown.
class Call {
public:
  Call(const CwiseCall &request, CallOptions options)
      : request(request), options(options) {}
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;
  ~Call();

  // These do the work of the functions in cwise/Abi/Calls.h.
  bool hasEqualExtents(std::span<const int64_t> pairs) const;
  void enter(const int64_t *signature, int64_t *buffers);
  void bindResult(int64_t index, const TypeHeader &type, Buffer &buffer);
  void allocate(bool onDevice, int64_t elementBytes, int64_t rank,
                Buffer &buffer);
  void free(void *allocated);
  void *upload(const void *host, int64_t bytes, Lifetime lifetime);
  void download(void *host, const void *from, int64_t bytes);
  void launch(const Kernel &kernel, const int64_t *axes, const int64_t *words);
  void checkInterrupt() { interrupts.poll(); }

  /// Whether this is a query that has learnt the type of every result.
  bool isAnswered() const {
    return options.isQuery && boundResults == request.resultCount;
  }
  /// Copies out the results that were computed in buffers of our own.
  void finish();

private:
  /// A result that is computed in a dense buffer of our own.
  struct StagedResult {
    const CwiseTensor *tensor;
    char *data;
    bool onDevice;
  };

  char *allocateBytes(bool onDevice, size_t bytes);
  void release(void *allocated);
  void bindArgument(int index, const TypeHeader &type, Buffer &buffer);
  bool isUsableWithoutCopy(const CwiseTensor &tensor, const TypeHeader &type,
                           const char *role, int64_t index) const;
  bool clobbersArguments(const CwiseTensor &result,
                         const int64_t *replaceable) const;
  void invalidateRecording() const;

  const CwiseCall &request;
  CallOptions options;
  const Backend *backend = nullptr;
  int device = 0;
  /// Null in a query whose shapes cannot depend on what kernels compute.
  std::unique_ptr<Queue> queue;
  int boundResults = 0;
  InterruptPoller interrupts;
  /// For each live allocation, whether it is on the device.
  std::unordered_map<void *, bool> allocations;
  std::vector<StagedResult> stagedResults;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CALL_CALL_H
