//===- Devices.cpp - Finding and choosing an OpenCL device ----------------===//

#include "Devices.h"
#include "Runtime/Support/Failure.h"
#include "cwise/Abi/GpuParameters.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>

using namespace cwrt;
using namespace cwrt::opencl;

namespace {

/// The values of `cl_device_info` that cwise asks for.
enum DeviceInfo : uint16_t {
  kType = 0x1000,
  kMaxGroupSize = 0x1004,
  kAddressBits = 0x100D,
  kMaxArrayBytes = 0x1010,
  kMaxParameterBytes = 0x1017,
  kF32Config = 0x101B,
  kLocalBytes = 0x1023,
  kIsLittleEndian = 0x1026,
  kName = 0x102B,
  kProfile = 0x102E,
  kF64Config = 0x1032,
  kSharedMemoryKinds = 0x1053,
  kIntermediateLanguages = 0x105B,
  kNvidiaWarpSize = 0x4003,
  kAmdWavefrontSize = 0x4043,
  kIntelSubgroupSizes = 0x4108,
};

struct DeviceList {
  DeviceList();
  void add(Handle device, const char *platform);
  const char *keep(std::string text) {
    return texts.emplace_back(std::move(text)).c_str();
  }

  std::vector<CwiseOpenClDevice> devices;
  std::vector<Handle> handles;
  std::deque<std::string> texts;
};

} // namespace

template <typename Value>
static Value ask(Handle device, DeviceInfo what) {
  return getApi().getDeviceInfo.query<Value>(device, what);
}

static std::string askText(Handle device, DeviceInfo what) {
  return getApi().getDeviceInfo.queryText(device, what);
}

/// Returns null if `device` has what every program needs.
static const char *findProblem(Handle device) {
  constexpr uint64_t kCoarseGrained = 1;
  if (askText(device, kIntermediateLanguages).find("SPIR-V_1.2") ==
      std::string::npos)
    return "does not take SPIR-V 1.2";
  if (!(ask<uint64_t>(device, kSharedMemoryKinds) & kCoarseGrained))
    return "has no shared virtual memory";
  // That profile promises 64-bit integers, infinities and rounding to nearest.
  if (askText(device, kProfile) != "FULL_PROFILE")
    return "lacks OpenCL's full profile";
  if (ask<uint32_t>(device, kAddressBits) != 64 ||
      !ask<uint32_t>(device, kIsLittleEndian))
    return "lacks little-endian 64-bit addresses";
  if (ask<size_t>(device, kMaxGroupSize) < kBlockThreads)
    return "cannot run work-groups of 256 items";
  if (ask<size_t>(device, kMaxParameterBytes) < kMaxOpenClArgumentBytes)
    return "takes less than 1024 bytes of arguments";
  return nullptr;
}

/// Core OpenCL tells a subgroup's size only for a kernel that has been built.
/// For a whole device, each vendor has an extension.
static int64_t askSubgroupSize(Handle device) {
  auto listed = ask<std::array<size_t, 32>>(device, kIntelSubgroupSizes);
  return std::max<int64_t>({int64_t(std::ranges::max(listed)),
                            ask<uint32_t>(device, kNvidiaWarpSize),
                            ask<uint32_t>(device, kAmdWavefrontSize)});
}

void DeviceList::add(Handle handle, const char *platform) {
  constexpr uint64_t kSubnormals = 1 << 0, kRoundsDivision = 1 << 7;
  handles.push_back(handle);
  CwiseOpenClDevice &device = devices.emplace_back();
  device.name = keep(askText(handle, kName));
  device.platform = platform;
  device.problem = findProblem(handle);
  if (device.problem)
    return;
  auto f32 = ask<uint64_t>(handle, kF32Config);
  device.hasF64 = ask<uint64_t>(handle, kF64Config) != 0;
  device.hasSubnormals = (f32 & kSubnormals) != 0;
  device.roundsDivision = (f32 & kRoundsDivision) != 0;
  device.maxGroupSize = ask<int64_t>(handle, kMaxGroupSize);
  device.subgroupSize = askSubgroupSize(handle);
  device.localBytes = ask<int64_t>(handle, kLocalBytes);
  device.maxArrayBytes = ask<int64_t>(handle, kMaxArrayBytes);
}

/// For `clGetPlatformIDs` and `clGetDeviceIDs`, which fail if they find none.
static std::vector<Handle> listHandles(const auto &function, auto... scope) {
  uint32_t count = 0;
  if (function.unchecked(scope..., 0, nullptr, &count) != 0 || count == 0)
    return {};
  std::vector<Handle> handles(count);
  function(scope..., count, handles.data(), nullptr);
  return handles;
}

DeviceList::DeviceList() {
  constexpr uint32_t kPlatformName = 0x0902;
  constexpr uint64_t kAllTypes = 0xFFFFFFFF;
  const Api &api = getApi();
  for (Handle platform : listHandles(api.getPlatforms)) {
    const char *name =
        keep(api.getPlatformInfo.queryText(platform, kPlatformName));
    for (Handle device : listHandles(api.getDevices, platform, kAllTypes))
      add(device, name);
  }
}

static const DeviceList &getList() {
  // Never destroyed, since the C API promises that its strings last.
  static const auto *list = new DeviceList;
  return *list;
}

std::span<const CwiseOpenClDevice> opencl::getDevices() {
  if (getList().devices.empty())
    throw Failure(CWISE_DEVICE_ERROR,
                  "no OpenCL device was found; install your device's OpenCL "
                  "driver, or use the cpu target");
  return getList().devices;
}

Handle opencl::getHandle(const CwiseOpenClDevice &device) {
  return getList().handles[&device - getList().devices.data()];
}

static std::string toLower(std::string text) {
  for (char &letter : text)
    letter = char(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

static bool matches(const CwiseOpenClDevice &device,
                    const std::string &wanted) {
  if (wanted.empty())
    return true;
  if (wanted.find_first_not_of("0123456789") == std::string::npos)
    return wanted == std::to_string(&device - getDevices().data());
  return toLower(device.name + std::string("\n") + device.platform)
             .find(toLower(wanted)) != std::string::npos;
}

static const CwiseOpenClDevice &chooseDevice() {
  constexpr uint64_t kGpuType = 1 << 2;
  const char *variable = std::getenv("CWISE_OPENCL_DEVICE");
  std::string wanted = variable ? variable : "";
  auto rate = [](const CwiseOpenClDevice &device) {
    return std::pair(!device.problem,
                     (ask<uint64_t>(getHandle(device), kType) & kGpuType) != 0);
  };
  const CwiseOpenClDevice *best = nullptr;
  for (const CwiseOpenClDevice &device : getDevices())
    if (matches(device, wanted) && (!best || rate(device) > rate(*best)))
      best = &device;

  constexpr const char *kAdvice =
      "; see cwise-run --target=opencl --list-devices";
  if (!best)
    throw Failure(CWISE_DEVICE_ERROR, "CWISE_OPENCL_DEVICE is '", wanted,
                  "', but no OpenCL device has that number or name", kAdvice);
  if (best->problem)
    throw Failure(CWISE_DEVICE_ERROR, "the OpenCL device '", best->name, "' ",
                  best->problem, kAdvice);
  return *best;
}

const CwiseOpenClDevice &opencl::getChosenDevice() {
  static const CwiseOpenClDevice &kDevice = chooseDevice();
  return kDevice;
}
