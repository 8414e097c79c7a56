//===- Calls.h - The runtime functions that compiled code calls -*- C++ -*-===//
//
// The functions below act on the calling thread's current call. One that fails
// does not return: it unwinds to `cwiseRun`, which frees every buffer and
// returns the status. Compiled code therefore has no error paths of its own.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_ABI_CALLS_H
#define CWISE_ABI_CALLS_H

#include "cwise-c/Runtime.h"
#include "cwise/Abi/Kernel.h"
#include "cwise/Abi/Targets.h"

namespace cwrt {

/// Which elements a function's host code reads or writes by itself, outside its
/// kernels. The fewer it touches, the more calls may be replayed.
enum class HostReads : int32_t {
  None,
  ScalarArguments,
  HostMemory,
  DeviceMemory
};

/// MLIR's memref descriptor. The sizes follow it, and then the strides.
struct Buffer {
  void *allocated;
  char *aligned;
  int64_t offset;

  int64_t *sizes() { return reinterpret_cast<int64_t *>(this + 1); }
  const int64_t *sizes() const {
    return reinterpret_cast<const int64_t *>(this + 1);
  }
  static constexpr int64_t words(int64_t rank) { return 3 + 2 * rank; }
};

/// The type of an argument or result. Its extents follow it, with -1 for `?`.
struct TypeHeader {
  int64_t code;
  int64_t bits;
  int64_t isScalar;
  int64_t rank;

  const int64_t *extents() const {
    return reinterpret_cast<const int64_t *>(this + 1);
  }
};

} // namespace cwrt

extern "C" {

/// Whether `count` pairs of the arguments' extents are equal, as
/// `cwl.equal_extents` lists them. An extent that does not exist equals none.
CWISE_EXPORT int64_t cwise_rt_equal_extents(const int64_t *pairs,
                                            int64_t count);
/// Checks the call's arguments, and fills `buffers` with a `Buffer` for each.
/// `signature` holds the `Target`, the number of arguments, the number of
/// results, the `HostReads`, and then a `TypeHeader` for each argument.
CWISE_EXPORT void cwise_rt_enter(const int64_t *signature, int64_t *buffers);
/// Points `buffer`, whose sizes are set, at the memory for a result. After
/// `type` come the arguments that the result may overwrite in place, and -1.
CWISE_EXPORT void cwise_rt_result(int64_t index, const cwrt::TypeHeader *type,
                                  cwrt::Buffer *buffer);
/// Points `buffer`, whose sizes are set, at new memory.
CWISE_EXPORT void cwise_rt_allocate(int64_t onDevice, int64_t elementBytes,
                                    int64_t rank, cwrt::Buffer *buffer);
CWISE_EXPORT void cwise_rt_free(void *allocated);
/// Returns a device copy of a constant, which lasts until the call ends.
CWISE_EXPORT void *cwise_rt_upload(const void *host, int64_t bytes);
/// Copies from the device, once the kernels before it have run.
CWISE_EXPORT void cwise_rt_download(void *host, const void *device,
                                    int64_t bytes);

/// For each operand, `axes` holds its rank and then, for each of its axes, the
/// loop that indexes it, or -1. The number of windows follows, and the input,
/// axis and `Boundary` of each. `words` holds the extents of the loops, the
/// uniforms, a `Buffer` for each operand, and the extent, offset and step of
/// each window. The word for the checks is 0, and so is the address of an empty
/// table.
CWISE_EXPORT void cwise_rt_launch(const cwrt::Kernel *kernel,
                                  const int64_t *axes, const int64_t *words);

/// Unloads `image` from every device. It is called outside any call, and cannot
/// fail.
CWISE_EXPORT void cwise_rt_unload(int64_t target, cwrt::Image *image);

/// Fails if the thread has too little stack left for the call at `place`.
CWISE_EXPORT void cwise_rt_check_stack(const char *place);

/// Fails if the caller wants the call to stop. Loops call it now and then.
CWISE_EXPORT void cwise_rt_check_interrupt();

/// Each `{}` in `message` stands for the next of `fields`.
[[noreturn]] CWISE_EXPORT void cwise_rt_fail(int64_t status, const char *place,
                                             const char *message,
                                             const int64_t *fields);

/// `gpu.barrier` and `gpu.shuffle xor`, for emulated GPU kernels.
CWISE_EXPORT void cwise_rt_barrier();
CWISE_EXPORT int32_t cwise_rt_shuffle_xor(int32_t value, int32_t laneMask);
}

#endif // CWISE_ABI_CALLS_H
