//===- Backend.h - All that differs by target, at run time ------*- C++ -*-===//
//
// The compiler has an interface of the same name, in cwise/Target/Backend.h.
// A failure here is thrown as a `Failure`.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_PLAN_BACKEND_H
#define CWISE_LIB_RUNTIME_PLAN_BACKEND_H

#include "Plan.h"
#include "Runtime/Support/HostMemory.h"

#include <algorithm>
#include <memory>

namespace cwrt {

/// How long the source of an upload stays unchanged.
enum class Lifetime : uint8_t {
  /// Until `upload` returns.
  Transient,
  /// Until the `Queue` is destroyed, as a caller's tensor does.
  Call,
  /// Until the program is unloaded, as its constants do.
  Program,
};

class Queue;
struct ReturnToQueue {
  void operator()(char *data) const;

  Queue *queue;
};
using QueueAllocation = std::unique_ptr<char, ReturnToQueue>;

/// One call's use of a back end. Work takes effect in the order in which it is
/// given. The defaults suit a back end that works in ordinary host memory.
class Queue {
public:
  virtual ~Queue() = default;

  /// Memory that the kernels can reach.
  virtual char *allocate(size_t bytes) { return allocateHost(bytes); }
  virtual void free(void *data) noexcept { freeHost(data); }
  virtual void upload(void *to, const void *host, size_t bytes, Lifetime) {
    std::copy_n(static_cast<const char *>(host), bytes,
                static_cast<char *>(to));
  }
  /// Returns once the copy is done.
  virtual void download(void *host, const void *from, size_t bytes) {
    Queue::upload(host, from, bytes, Lifetime::Call);
  }

  /// A copy of `words` that the kernels can reach.
  QueueAllocation copyIn(std::span<const int64_t> words) {
    QueueAllocation copy(allocate(words.size_bytes()), {this});
    upload(copy.get(), words.data(), words.size_bytes(), Lifetime::Transient);
    return copy;
  }

  virtual void launch(const Plan &plan) = 0;
  /// Waits for all launches so far.
  virtual void synchronize() {}
};

inline void ReturnToQueue::operator()(char *data) const { queue->free(data); }

class Backend {
public:
  virtual ~Backend() = default;

  /// `stream` is that of the `CwiseCall`.
  virtual std::unique_ptr<Queue> openQueue(int device, void *stream) const = 0;

  /// Whether tensors in host memory must be copied before kernels can use them.
  virtual bool needsUploads() const = 0;
  /// What messages call the device memory that callers may pass to this back
  /// end. It is null if there is none, and the next three members are then
  /// unused.
  virtual const char *getMemoryName() const { return nullptr; }
  /// Whether DLPack's `deviceType` stands for that memory.
  virtual bool ownsMemory(int32_t deviceType) const { return false; }
  /// The device on which a call with these tensors runs.
  virtual int chooseDevice(std::span<const CwiseTensor> arguments,
                           std::span<const CwiseTensor> results) const {
    return 0;
  }
  /// Whether `device` can reach `tensor`, which is in this back end's memory.
  virtual bool canReach(int device, const CwiseTensor &tensor) const {
    return tensor.deviceId == device;
  }

  /// These two wait for the work that calls have queued, and open no device.
  virtual void unload(Image &image) const {}
  virtual void releaseFreedMemory() const {}
};

#define CWISE_TARGET(Name, text) const Backend &get##Name##Backend();
#include "cwise/Abi/Targets.def"

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_PLAN_BACKEND_H
