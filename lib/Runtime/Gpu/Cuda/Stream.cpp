//===- Stream.cpp - One call's work on a CUDA stream ----------------------===//

#include "Stream.h"
#include "Gpu.h"
#include "Runtime/Support/Failure.h"
#include "cwise/Abi/GpuParameters.h"

#include <list>

using namespace cwrt;
using namespace cwrt::cuda;

namespace {

/// Each member makes the context current anew. Between them the caller's code
/// runs, to place a result say, and may make another one current.
class DriverStream final : public Stream {
public:
  DriverStream(int ordinal, Handle stream)
      : gpu(Gpu::get(ordinal)), stream(stream) {
    ContextScope current = gpu.enter();
    int status = 0;
    driver.getCaptureStatus(stream, &status);
    isCaptured = status != 0;
  }

  /// These calls fail only in a context that has faulted, and then so does the
  /// next that is checked.
  ~DriverStream() override {
    ContextScope current = gpu.enter();
    try {
      if (hasQueued && !isCaptured)
        gpu.recordUse(stream);
    } catch (const std::exception &) {
      // Without a record to wait for later, the work must be done now.
      driver.synchronize.unchecked(stream);
    }
    if (lastUpload)
      driver.awaitEvent.unchecked(lastUpload.get());
  }

private:
  void refuseIfCaptured(const char *what, const char *advice) const {
    if (isCaptured)
      throw Failure(CWISE_DEVICE_ERROR, "a CUDA graph cannot capture ", what,
                    "; ", advice);
  }

  char *allocate(size_t bytes) override {
    ContextScope current = gpu.enter();
    char *data = nullptr;
    auto allocateWith = [&](const auto &function, auto... more) {
      int result =
          function.unchecked(&data, std::max<size_t>(bytes, 1), more...);
      if (result == kOutOfMemory)
        throw Failure(CWISE_OUT_OF_MEMORY,
                      "out of device memory: cannot allocate ", bytes,
                      " bytes; free some, or pass smaller tensors");
      function.check(result);
    };
    if (gpu.getPool()) {
      allocateWith(driver.allocateFromPool, gpu.getPool(), stream);
    } else {
      refuseIfCaptured("a temporary on a device without memory pools",
                       "make this call outside the capture");
      allocateWith(driver.allocate);
    }
    return data;
  }

  void free(void *data) noexcept override {
    ContextScope current = gpu.enter();
    if (gpu.getPool()) {
      hasQueued = true;
      driver.freeToPool.unchecked(data, stream);
      return;
    }
    // The driver does not promise that this free waits for queued work.
    driver.synchronize.unchecked(stream);
    driver.free.unchecked(data);
  }

  void upload(void *to, const void *host, size_t bytes,
              Lifetime lifetime) override {
    ContextScope current = gpu.enter();
    if (bytes == 0)
      return;
    if (lifetime == Lifetime::Call)
      refuseIfCaptured("a tensor in host memory", "move it to the device");
    // The copy happens later, and in a graph each time that it is launched.
    std::string_view source(static_cast<const char *>(host), bytes);
    if (isCaptured)
      host = gpu.keepForGraphs(source);
    else if (lifetime == Lifetime::Transient)
      host = transients.emplace_back(source).data();

    bool mustAwait = !isCaptured && lifetime != Lifetime::Program;
    if (mustAwait && !lastUpload)
      lastUpload = createEvent();
    hasQueued = true;
    driver.upload(to, host, bytes, stream);
    if (mustAwait)
      driver.recordEvent(lastUpload.get(), stream);
  }

  void download(void *host, const void *from, size_t bytes) override {
    ContextScope current = gpu.enter();
    refuseIfCaptured("a result in host memory", "give it device memory");
    if (bytes > 0)
      driver.download(host, from, bytes, stream);
    synchronize();
  }

  void launchGrid(const GridLaunch &grid) override {
    ContextScope current = gpu.enter();
    std::vector<void *> parameters;
    parameters.reserve(grid.arguments.size());
    for (const GridLaunch::Argument &argument : grid.arguments)
      parameters.push_back(const_cast<int64_t *>(&argument.word));
    hasQueued = true;
    driver.launch(
        gpu.getFunction(*grid.kernel.image, grid.function.entry, isCaptured),
        grid.blocks, 1, 1, kBlockThreads, 1, 1, 0, stream, parameters.data(),
        nullptr);
  }

  void synchronize() override {
    ContextScope current = gpu.enter();
    refuseIfCaptured("a wait of the host",
                     "make this call outside the capture");
    driver.synchronize(stream);
    lastUpload.reset();
  }

  void orderBefore(void *other) override {
    ContextScope current = gpu.enter();
    driver.queueWait(other, record(/*isTimed=*/false).get(), 0);
  }

  float time(const std::function<void()> &work) override {
    refuseIfCaptured("a timed call", "make it outside the capture");
    Event start = record(/*isTimed=*/true);
    work();
    Event end = record(/*isTimed=*/true);
    ContextScope current = gpu.enter();
    driver.awaitEvent(end.get());
    float milliseconds = 0;
    driver.getElapsed(&milliseconds, start.get(), end.get());
    return milliseconds;
  }

  Event record(bool isTimed) const {
    ContextScope current = gpu.enter();
    Event event = createEvent(isTimed);
    driver.recordEvent(event.get(), stream);
    return event;
  }

  const Driver &driver = getDriver();
  Gpu &gpu;
  Handle stream;
  /// Whether the stream's work goes into a graph, and does not run now.
  bool isCaptured;
  bool hasQueued = false;
  /// Follows the uploads that the call must await. Waiting for this and not for
  /// the stream lets the call return while its kernels run.
  Event lastUpload;
  std::list<std::string> transients;
};

} // namespace

std::unique_ptr<Stream> Stream::open(int ordinal, void *stream) {
  return std::make_unique<DriverStream>(ordinal, stream);
}
