//===- Exports.cpp - The runtime's C functions ----------------------------===//
//
// Exceptions stop here. Towards the caller a failure is a status; towards
// compiled code, whose frames hold nothing to destroy, it is a `longjmp` back
// to where the call began.
//
//===----------------------------------------------------------------------===//

#include "Backends.h"
#include "Call.h"
#include "Checks.h"
#include "LaunchObserver.h"
#include "Runtime/Plan/Explanation.h"
#include "Runtime/Support/Failure.h"
#include "Runtime/Support/HostMemory.h"
#include "Runtime/Support/Threads.h"
#include "cwise/Abi/FloatMode.h"

#include <csetjmp>
#include <cstdio>
#include <utility>

using namespace cwrt;

namespace {

/// A call in progress, and the place to which a failure unwinds.
struct Activation {
  Activation(const CwiseCall &request, CallOptions options)
      : call(request, options) {}

  Call call;
  CwiseStatus status = CWISE_OK;
  std::jmp_buf exit;
};

thread_local Activation *current = nullptr;

/// A `main` that `mlir-runner` starts has no caller of ours to return to.
Call &getCall() {
  if (current)
    return current->call;
  static const CwiseCall kNothing{};
  thread_local Call standalone(kNothing, {});
  return standalone;
}

[[noreturn]] void unwind(CwiseStatus status) {
  if (!current) {
    std::fprintf(stderr, "error: %s\n", lastError.c_str());
    std::exit(1);
  }
  current->status = status;
  std::longjmp(current->exit, 1);
}

/// Runs `work` on the current call, and unwinds if that ends the call.
template <typename Work>
void serve(const Work &work) {
  Call &call = getCall();
  CwiseStatus status = attempt([&] { work(call); });
  if (status != CWISE_OK || call.isAnswered())
    unwind(status);
}

/// This is a function of its own so that no local variable lives across the
/// `setjmp`.
[[gnu::noinline]] void runEntry(CwiseEntry entry, std::jmp_buf &exit) {
  if (setjmp(exit) == 0)
    entry();
}

CwiseStatus invoke(CwiseEntry entry, const CwiseCall &request,
                   CallOptions options) {
  DefaultFloatMode mode;
  Activation activation(request, options);
  Activation *outer = std::exchange(current, &activation);
  runEntry(entry, activation.exit);
  current = outer;
  if (activation.status != CWISE_OK)
    return activation.status;
  return attempt([&] { activation.call.finish(); });
}

} // namespace

CwiseStatus cwiseQueryResults(CwiseEntry entry, const CwiseCall *call) {
  return invoke(entry, *call, {.isQuery = true});
}

CwiseStatus cwiseRun(CwiseEntry entry, const CwiseCall *call) {
  return invoke(entry, *call, {});
}

CwiseStatus cwiseRunPlacing(CwiseEntry entry, const CwiseCall *call,
                            CwisePlacer place, void *context) {
  return invoke(entry, *call, {.place = place, .context = context});
}

CwiseStatus cwiseRecord(CwiseEntry entry, const CwiseCall *call,
                        CwisePlacer place, void *context,
                        CwiseRecording **recording) {
  std::unique_ptr<CwiseRecording> made(new (std::nothrow) CwiseRecording);
  CwiseStatus status =
      invoke(entry, *call,
             {.place = place, .context = context, .recording = made.get()});
  *recording =
      status == CWISE_OK && made && made->isValid() ? made.release() : nullptr;
  return status;
}

int cwiseCanReplay(const CwiseRecording *recording, void *const *data) {
  return recording->hasScalarsOf(data);
}

CwiseStatus cwiseReplay(CwiseRecording *recording, void *const *data) {
  DefaultFloatMode mode;
  return attempt([&] { recording->replay(data); });
}

void cwiseRecordingDestroy(CwiseRecording *recording) { delete recording; }

const char *cwiseLastError() { return lastError.c_str(); }

void cwiseSetThreads(int32_t count) { setThreadCount(count); }

const CwiseThreadTeam *cwiseSetThreadTeam(const CwiseThreadTeam *team) {
  return setThreadTeam(team);
}

void cwiseSetInterruptCheck(CwiseInterruptCheck check) {
  interruptCheck = check;
}

CwiseInterruptCheck cwiseGetInterruptCheck() { return interruptCheck; }

void cwiseObserveLaunches(CwiseLaunchObserver observer, void *context) {
  launchObserver = {observer, context};
}

void cwiseExplainLaunches(CwiseLaunchExplainer callback, void *context) {
  explainer = {callback, context};
}

CwiseStatus cwiseAllocate(int32_t deviceType, size_t bytes, void **data) {
  return attempt([&] {
    const Backend *owner = findMemoryOwner(deviceType);
    *data = owner ? owner->openQueue(0, nullptr)->allocate(bytes)
                  : allocateHost(bytes);
  });
}

void cwiseFree(int32_t deviceType, void *data) {
  if (const Backend *owner = findMemoryOwner(deviceType))
    attempt([&] { owner->openQueue(0, nullptr)->free(data); });
  else
    freeHost(data);
}

void cwiseReleaseMemory() {
  releaseHostMemory();
  for (const Backend *backend : getBackends())
    attempt([&] { backend->releaseFreedMemory(); });
}

int64_t cwise_rt_equal_extents(const int64_t *pairs, int64_t count) {
  return getCall().hasEqualExtents(std::span(pairs, 4 * count));
}

void cwise_rt_enter(const int64_t *signature, int64_t *buffers) {
  serve([&](Call &call) { call.enter(signature, buffers); });
}

void cwise_rt_result(int64_t index, const TypeHeader *type, Buffer *buffer) {
  serve([&](Call &call) { call.bindResult(index, *type, *buffer); });
}

void cwise_rt_allocate(int64_t onDevice, int64_t elementBytes, int64_t rank,
                       Buffer *buffer) {
  serve([&](Call &call) {
    call.allocate(onDevice != 0, elementBytes, rank, *buffer);
  });
}

void cwise_rt_free(void *allocated) {
  serve([&](Call &call) { call.free(allocated); });
}

void *cwise_rt_upload(const void *host, int64_t bytes) {
  void *copy = nullptr;
  serve(
      [&](Call &call) { copy = call.upload(host, bytes, Lifetime::Program); });
  return copy;
}

void cwise_rt_download(void *host, const void *device, int64_t bytes) {
  serve([&](Call &call) { call.download(host, device, bytes); });
}

void cwise_rt_launch(const Kernel *kernel, const int64_t *axes,
                     const int64_t *words) {
  serve([&](Call &call) { call.launch(*kernel, axes, words); });
}

void cwise_rt_unload(int64_t target, Image *image) {
  attempt([&] { getBackends()[target]->unload(*image); });
}

void cwise_rt_check_stack(const char *place) {
  serve([&](Call &call) {
    if (isStackLow())
      throw Failure(CWISE_OUT_OF_MEMORY, place,
                    ": out of stack; the program's calls recurse too deeply");
    call.checkInterrupt();
  });
}

void cwise_rt_check_interrupt() {
  serve([&](Call &call) { call.checkInterrupt(); });
}

void cwise_rt_fail(int64_t status, const char *place, const char *message,
                   const int64_t *fields) {
  unwind(attempt([&] {
    // An assertion's message is the program's own text.
    throw Failure(static_cast<CwiseStatus>(status), place, ": ",
                  status == CWISE_BAD_SHAPE ? fillFields(message, fields)
                                            : message);
  }));
}
