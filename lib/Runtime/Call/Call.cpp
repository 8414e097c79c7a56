//===- Call.cpp - One call of a compiled function -------------------------===//

#include "Call.h"
#include "Backends.h"
#include "Checks.h"
#include "LaunchObserver.h"
#include "Runtime/Support/HostMemory.h"
#include "Tensors.h"

#include <optional>
#include <utility>

using namespace cwrt;

static bool hasValidRank(const CwiseTensor &tensor) {
  return tensor.rank >= 0 && tensor.rank <= CWISE_MAX_RANK;
}

static bool isAligned(const CwiseTensor &tensor, int64_t bytes) {
  return reinterpret_cast<uintptr_t>(getData(tensor)) % bytes == 0;
}

static void check(const CwiseTensor &tensor, const TypeHeader &type,
                  const int64_t *extents, const char *role, int64_t index) {
  if (!hasValidRank(tensor))
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index, " has rank ",
                  tensor.rank, ", but the limit is ", CWISE_MAX_RANK);
  if (std::any_of(tensor.shape, tensor.shape + tensor.rank,
                  [](int64_t size) { return size < 0; }))
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index,
                  " has a negative extent");
  bool matches = tensor.typeCode == type.code && tensor.typeBits == type.bits &&
                 tensor.typeLanes == 1 && tensor.rank == type.rank &&
                 std::equal(extents, extents + type.rank, tensor.shape,
                            [](int64_t wanted, int64_t given) {
                              return wanted < 0 || wanted == given;
                            });
  if (!matches)
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index, " must be ",
                  formatType(type.code, type.bits, type.rank, extents),
                  ", but is ",
                  formatType(tensor.typeCode, tensor.typeBits, tensor.rank,
                             tensor.shape));
  // C aligns a complex number only as it does its parts.
  const ElementType &element = *findElementType(type.code, type.bits);
  if (!isAligned(tensor, isOnHost(tensor) ? element.getPartBytes()
                                          : element.getBytes()))
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index,
                  " is not aligned to the size of its elements");
}

static void view(const CwiseTensor &tensor, Buffer &buffer) {
  // A caller's tensor is never freed, so `allocated` can hold its
  // `CwiseTensor`, by which a recording recognises it.
  buffer.allocated = const_cast<CwiseTensor *>(&tensor);
  buffer.aligned = getData(tensor);
  buffer.offset = 0;
  copyAxes(tensor.shape, tensor.rank, buffer.sizes());
  getStrides(tensor, buffer.sizes() + tensor.rank);
}

Call::~Call() {
  while (!allocations.empty())
    release(allocations.begin()->first);
}

char *Call::allocateBytes(bool onDevice, size_t bytes) {
  if (onDevice && !queue)
    return nullptr;
  if (char *kept =
          options.recording ? options.recording->allocate(bytes) : nullptr)
    return kept;
  char *data = onDevice ? queue->allocate(bytes) : allocateHost(bytes);
  allocations.emplace(data, onDevice);
  return data;
}

void Call::release(void *allocated) {
  auto entry = allocations.find(allocated);
  if (entry->second)
    queue->free(allocated);
  else
    freeHost(allocated);
  allocations.erase(entry);
}

void Call::free(void *allocated) {
  if (allocations.contains(allocated))
    release(allocated);
}

void Call::invalidateRecording() const {
  if (options.recording)
    options.recording->invalidate();
}

void Call::allocate(bool onDevice, int64_t elementBytes, int64_t rank,
                    Buffer &buffer) {
  int64_t bytes =
      layOut(rank, buffer.sizes(), elementBytes, buffer.sizes() + rank);
  buffer.allocated = buffer.aligned = allocateBytes(onDevice, bytes);
  buffer.offset = 0;
}

void *Call::upload(const void *host, int64_t bytes, Lifetime lifetime) {
  char *copy = allocateBytes(/*onDevice=*/true, bytes);
  if (copy)
    queue->upload(copy, host, bytes, lifetime);
  return copy;
}

void Call::download(void *host, const void *from, int64_t bytes) {
  if (!queue)
    throw Failure(CWISE_BAD_ARGUMENT, "the results' shapes depend on elements, "
                                      "so the query needs the arguments' data");
  queue->download(host, from, bytes);
}

/// Whether the function can use `tensor` where it is, or else needs a copy that
/// is aligned and on its device. Throws if it can do neither.
bool Call::isUsableWithoutCopy(const CwiseTensor &tensor,
                               const TypeHeader &type, const char *role,
                               int64_t index) const {
  if (isOnHost(tensor))
    return type.isScalar ||
           (!backend->needsUploads() && isAligned(tensor, type.bits / 8));
  const Backend *owner = findMemoryOwner(tensor.deviceType);
  if (!owner) {
    std::string others;
    for (const Backend *other : getBackends())
      if (const char *name = other->getMemoryName())
        others += std::string(" or ") + name + "'s";
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index,
                  " must be in host memory", others,
                  ", but has DLPack's device type ", tensor.deviceType);
  }
  if (owner != backend || type.isScalar)
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index,
                  " must be in host memory");
  if (!backend->canReach(device, tensor))
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index, " is on ",
                  backend->getMemoryName(), " device ", tensor.deviceId,
                  ", but others are on device ", device);
  return true;
}

/// It may be asked before `check` has seen the tensor.
static bool hasData(const CwiseTensor &tensor) {
  return tensor.data || (hasValidRank(tensor) && getFootprint(tensor).empty());
}

static void requireData(const CwiseTensor &tensor, const char *role,
                        int64_t index) {
  if (!hasData(tensor))
    throw Failure(CWISE_BAD_ARGUMENT, role, ' ', index, " has no data");
}

void Call::bindArgument(int index, const TypeHeader &type, Buffer &buffer) {
  const CwiseTensor &tensor = request.arguments[index];
  check(tensor, type, type.extents(), "argument", index);
  // A query seldom reads elements, and so may be given none.
  if (!options.isQuery)
    requireData(tensor, "argument", index);
  view(tensor, buffer);
  bool isUsable = isUsableWithoutCopy(tensor, type, "argument", index);
  if (options.recording && type.isScalar)
    options.recording->addScalar(index, tensor);
  if (isUsable || !queue)
    return;
  std::span<char> footprint = getFootprint(tensor);
  char *copy = nullptr;
  if (backend->needsUploads()) {
    copy = static_cast<char *>(
        upload(footprint.data(), std::ssize(footprint), Lifetime::Call));
  } else {
    invalidateRecording();
    copy = allocateBytes(/*onDevice=*/false, footprint.size());
    std::ranges::copy(footprint, copy);
  }
  buffer.aligned = copy + (getData(tensor) - footprint.data());
}

bool Call::hasEqualExtents(std::span<const int64_t> pairs) const {
  auto getExtent = [&](int64_t argument,
                       int64_t axis) -> std::optional<int64_t> {
    if (argument < 0)
      return axis;
    if (argument >= request.argumentCount ||
        axis >= request.arguments[argument].rank)
      return std::nullopt;
    return request.arguments[argument].shape[axis];
  };
  for (; !pairs.empty(); pairs = pairs.subspan(4)) {
    std::optional<int64_t> first = getExtent(pairs[0], pairs[1]);
    if (!first || first != getExtent(pairs[2], pairs[3]))
      return false;
  }
  return true;
}

void Call::enter(const int64_t *signature, int64_t *buffers) {
  backend = getBackends()[signature[0]];
  if (signature[1] != request.argumentCount ||
      signature[2] != request.resultCount)
    throw Failure(CWISE_BAD_ARGUMENT, "the function has ", signature[1],
                  " arguments and ", signature[2],
                  " results, but the call has ", request.argumentCount, " and ",
                  request.resultCount);

  // A replay skips the host code. So it needs a call with no uploads, whose
  // host code reads no tensor elements.
  auto reads = HostReads(signature[3]);
  if (backend->needsUploads() || reads >= HostReads::HostMemory)
    invalidateRecording();
  else if (options.recording)
    options.recording->start(*backend);

  device = backend->chooseDevice(
      std::span(request.arguments, request.argumentCount),
      std::span(request.results, options.isQuery ? 0 : request.resultCount));
  // On a device, a shape can depend on a kernel only through a download.
  bool mayDownload =
      reads == HostReads::DeviceMemory &&
      std::ranges::all_of(std::span(request.arguments, request.argumentCount),
                          hasData);
  if (!options.isQuery || !backend->needsUploads() || mayDownload)
    queue = backend->openQueue(device, request.stream);

  const auto *type = reinterpret_cast<const TypeHeader *>(signature + 4);
  for (int index = 0; index < request.argumentCount; ++index) {
    bindArgument(index, *type, *reinterpret_cast<Buffer *>(buffers));
    buffers += Buffer::words(type->rank);
    type = reinterpret_cast<const TypeHeader *>(type->extents() + type->rank);
  }
}

static bool overlap(std::span<char> left, std::span<char> right) {
  return !left.empty() && !right.empty() &&
         left.data() < right.data() + right.size() &&
         right.data() < left.data() + left.size();
}

/// Whether each element of one is the same element of the other.
static bool coincide(const CwiseTensor &lhs, const CwiseTensor &rhs) {
  if (getData(lhs) != getData(rhs) || lhs.typeBits != rhs.typeBits ||
      lhs.rank != rhs.rank)
    return false;
  PerAxis left, right;
  getStrides(lhs, left.data());
  getStrides(rhs, right.data());
  for (int axis = 0; axis < lhs.rank; ++axis)
    if (lhs.shape[axis] != rhs.shape[axis] ||
        (lhs.shape[axis] > 1 && left[axis] != right[axis]))
      return false;
  return true;
}

/// Whether writing `result` could change an argument before it is read.
/// `replaceable` lists the arguments that it may coincide with, in increasing
/// order, and ends with -1.
bool Call::clobbersArguments(const CwiseTensor &result,
                             const int64_t *replaceable) const {
  std::span<char> written = getFootprint(result);
  for (int index = 0; index < request.argumentCount; ++index) {
    const CwiseTensor &argument = request.arguments[index];
    bool mayReplace = *replaceable == index;
    replaceable += mayReplace;
    if (isOnHost(argument) == isOnHost(result) &&
        overlap(written, getFootprint(argument)) &&
        !(mayReplace && coincide(result, argument)))
      return true;
  }
  return false;
}

void Call::bindResult(int64_t index, const TypeHeader &type, Buffer &buffer) {
  CwiseTensor &tensor = request.results[index];
  bool onDevice = backend->needsUploads() && !type.isScalar;
  ++boundResults;
  if (options.isQuery || options.place) {
    tensor.rank = static_cast<int32_t>(type.rank);
    tensor.typeCode = static_cast<uint8_t>(type.code);
    tensor.typeBits = static_cast<uint8_t>(type.bits);
    tensor.typeLanes = 1;
    copyAxes(buffer.sizes(), type.rank, tensor.shape);
  }
  if (options.place &&
      !options.place(options.context, static_cast<int32_t>(index), &tensor))
    throw Failure(CWISE_OUT_OF_MEMORY, "the caller has no buffer for result ",
                  index);
  if (options.isQuery) {
    // The shape of a later result may depend on the elements of this one.
    if (!isAnswered())
      allocate(onDevice, type.bits / 8, type.rank, buffer);
    return;
  }

  check(tensor, type, buffer.sizes(), "result", index);
  requireData(tensor, "result", index);
  view(tensor, buffer);
  for (int axis = 0; tensor.strides && axis < tensor.rank; ++axis)
    if (tensor.shape[axis] > 1 && tensor.strides[axis] == 0 &&
        !getFootprint(tensor).empty())
      throw Failure(CWISE_BAD_ARGUMENT, "result ", index, " has a stride of 0");
  if (isUsableWithoutCopy(tensor, type, "result", index) &&
      !clobbersArguments(tensor, type.extents() + type.rank))
    return;
  if (!isOnHost(tensor))
    throw Failure(CWISE_BAD_ARGUMENT, "result ", index,
                  " overlaps an argument in device memory");
  invalidateRecording();
  allocate(onDevice, type.bits / 8, type.rank, buffer);
  stagedResults.push_back({&tensor, buffer.aligned, onDevice});
}

void Call::launch(const Kernel &kernel, const int64_t *axes,
                  const int64_t *words) {
  if (!queue)
    return;
  checkInterrupt();
  thread_local std::vector<Operand> storage;
  Plan plan(kernel, axes, words, std::move(storage));
  if (plan.copiesOntoItself() ||
      (plan.count == 0 && plan.header.sweep != Sweep::None))
    return invalidateRecording();
  if (plan.count > 0 && plan.windows.empty())
    plan.simplify();
  // A recording could not tell which memory a table is.
  if (plan.header.pointers > 0) {
    invalidateRecording();
    return launchAndCheck(*queue, plan);
  }
  if (options.recording)
    options.recording->add(plan, request);
  launchObserver.launch(*queue, plan);
  storage = std::move(plan.operands);
}

void Call::finish() {
  for (auto [tensor, data, onDevice] : stagedResults) {
    int64_t elementBytes = tensor->typeBits / 8;
    PerAxis dense;
    PerAxis strides;
    int64_t bytes =
        layOut(tensor->rank, tensor->shape, elementBytes, dense.data());
    getStrides(*tensor, strides.data());
    bool isDense = std::equal(dense.begin(), dense.begin() + tensor->rank,
                              strides.begin());
    if (onDevice) {
      char *host =
          isDense ? getData(*tensor) : allocateBytes(/*onDevice=*/false, bytes);
      queue->download(host, std::exchange(data, host), bytes);
      if (isDense)
        continue;
    }

    PerAxis box;
    std::reverse_copy(tensor->shape, tensor->shape + tensor->rank, box.begin());
    std::reverse(strides.begin(), strides.begin() + tensor->rank);
    for (int axis = 0; axis < tensor->rank; ++axis)
      strides[axis] *= elementBytes;
    setDenseStrides(Box(box.data(), tensor->rank), elementBytes, dense.data());
    copyBox(Box(box.data(), tensor->rank), elementBytes,
            {getData(*tensor), strides.data()}, {data, dense.data()});
  }
}
