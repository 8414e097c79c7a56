//===- Context.cpp - The queue and programs of the chosen device ----------===//

#include "Context.h"
#include "Requirements.h"
#include "Runtime/Support/Failure.h"
#include "cwise/Abi/GpuParameters.h"

#include <bit>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <utility>

using namespace cwrt;
using namespace cwrt::opencl;

namespace {
/// What `Image::loaded` points to.
struct LoadedImage {
  Handle program;
  /// Keyed by `GpuFunction::entry`, the address of the kernel's name.
  std::unordered_map<const void *, Handle> kernels;
};
} // namespace

/// Guards every `LoadedImage`, and a kernel's arguments until it is enqueued.
static std::mutex imageMutex;

Context::Context()
    : context(api.createContext.create(nullptr, 1U, &deviceHandle, nullptr,
                                       nullptr),
              api.releaseContext.unchecked),
      queue(api.createQueue.create(context.get(), deviceHandle, nullptr)) {}

const Context &Context::get() {
  // This refuses a child of `fork`, even if the parent has made the context.
  getApi();
  // Never destroyed, since the driver may be gone by then.
  static const auto *context = new Context;
  return *context;
}

char *Context::allocate(size_t bytes) const {
  constexpr uint64_t kReadWrite = 1;
  if (std::cmp_greater(bytes, device.maxArrayBytes))
    throw Failure(CWISE_OUT_OF_MEMORY, "out of device memory: a tensor takes ",
                  bytes, " bytes, but the OpenCL device '", device.name,
                  "' allows at most ", device.maxArrayBytes);
  void *data = api.allocate.unchecked(context.get(), kReadWrite,
                                      std::max<size_t>(bytes, 1), 0);
  if (!data)
    throw Failure(CWISE_OUT_OF_MEMORY, "out of device memory: cannot allocate ",
                  bytes, " bytes; free some, or pass smaller tensors");
  return static_cast<char *>(data);
}

void Context::free(void *data) const noexcept {
  api.finish.unchecked(queue);
  api.free.unchecked(context.get(), data);
}

void Context::copy(void *to, const void *from, size_t bytes) const {
  if (bytes > 0)
    api.copy(queue, /*blocking=*/1, to, from, bytes, 0, nullptr, nullptr);
}

Handle Context::build(const Image &image) const {
  constexpr uint32_t kBuildLog = 0x1183;
  // The image's bytes are not aligned.
  std::vector<uint32_t> spirv(*image.size / sizeof(uint32_t));
  std::memcpy(spirv.data(), image.code, *image.size);
  checkRequirements(spirv, device);

  Handle program = api.createProgram.create(context.get(), spirv.data(),
                                            size_t(*image.size));
  const char *options =
      device.roundsDivision ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
  int32_t status = api.buildProgram.unchecked(program, 1, &deviceHandle,
                                              options, nullptr, nullptr);
  if (status == 0)
    return program;
  std::string log =
      api.getBuildInfo.queryText(program, deviceHandle, kBuildLog);
  api.releaseProgram.unchecked(program);
  throw Failure(CWISE_DEVICE_ERROR, "the OpenCL device '", device.name,
                "' cannot build the kernels (error ", status, "): ", log);
}

/// A kernel that takes many registers or has many reductions may exceed what
/// the device can give one work-group.
Handle Context::createKernel(Handle program, const char *name) const {
  constexpr uint32_t kMaxGroupSize = 0x11B0, kLocalBytes = 0x11B2;
  Handle kernel = api.createKernel.create(program, name);
  auto items =
      api.getKernelInfo.query<int64_t>(kernel, deviceHandle, kMaxGroupSize);
  auto bytes =
      api.getKernelInfo.query<int64_t>(kernel, deviceHandle, kLocalBytes);
  if (items >= kBlockThreads && bytes <= device.localBytes)
    return kernel;
  api.releaseKernel.unchecked(kernel);
  throw Failure(CWISE_DEVICE_ERROR, "a kernel needs work-groups of ",
                kBlockThreads, " items with ", bytes,
                " bytes of local memory, but the OpenCL device '", device.name,
                "' gives it ", items, " with ", device.localBytes,
                "; split the function, or use the cpu target");
}

/// A build can take seconds, so it does not hold up the launches of others.
void Context::loadOnce(Image &image) const {
  std::unique_lock lock(imageMutex);
  if (image.loaded)
    return;
  lock.unlock();
  Owned program(build(image), api.releaseProgram.unchecked);
  lock.lock();
  if (!image.loaded)
    image.loaded = new LoadedImage{program.release(), {}};
}

Owned Context::launch(const GridLaunch &grid) const {
  constexpr uint32_t kIndirectPointers = 0x11B6;
  Image &image = *grid.kernel.image;
  loadOnce(image);
  std::scoped_lock lock(imageMutex);
  auto &[program, kernels] = *static_cast<LoadedImage *>(image.loaded);
  if (!kernels.contains(grid.function.entry))
    kernels.emplace(
        grid.function.entry,
        createKernel(program, static_cast<const char *>(grid.function.entry)));
  Handle kernel = kernels[grid.function.entry];

  uint32_t index = 0;
  for (const GridLaunch::Argument &argument : grid.arguments)
    if (argument.isPointer)
      api.setPointerArgument(kernel, index++,
                             std::bit_cast<void *>(argument.word));
    else
      api.setArgument(kernel, index++, argument.bytes, &argument.word);
  if (std::span pointers = grid.indirectPointers; !pointers.empty())
    api.setExecutionInfo(kernel, kIndirectPointers, pointers.size_bytes(),
                         static_cast<const void *>(pointers.data()));
  size_t groupSize = kBlockThreads;
  size_t items = grid.blocks * groupSize;
  Handle event = nullptr;
  api.launch(queue, kernel, 1, nullptr, &items, &groupSize, 0, nullptr, &event);
  return {event, api.releaseEvent.unchecked};
}

void opencl::unload(Image &image) {
  if (!isLive())
    return;
  std::scoped_lock lock(imageMutex);
  std::unique_ptr<LoadedImage> loaded(
      static_cast<LoadedImage *>(std::exchange(image.loaded, nullptr)));
  if (!loaded)
    return;
  const Api &api = getApi();
  for (auto [name, kernel] : loaded->kernels)
    api.releaseKernel.unchecked(kernel);
  api.releaseProgram.unchecked(loaded->program);
}
