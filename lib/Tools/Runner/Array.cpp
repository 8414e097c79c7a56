//===- Array.cpp - A dense tensor in the runtime's memory -----------------===//

#include "Array.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::cwise;

static_assert(llvm::endianness::native == llvm::endianness::little);

Error cwise::check(CwiseStatus status) {
  return status == CWISE_OK ? Error::success()
                            : makeError("{0}", cwiseLastError());
}

std::optional<int64_t> Array::countBytes(RankedTensorType type) {
  if (llvm::is_contained(type.getShape(), 0))
    return 0;
  std::optional<int64_t> bytes =
      getArrayElement(type.getElementType())->bits / 8;
  for (int64_t size : type.getShape())
    bytes = bytes ? llvm::checkedMul(*bytes, size) : bytes;
  return bytes;
}

Expected<Array> Array::allocate(RankedTensorType type, bool isFortran,
                                int32_t deviceType) {
  if (type.getRank() > CWISE_MAX_RANK)
    return makeError("rank {0} is past the limit of 64", type.getRank());
  std::optional<int64_t> bytes = countBytes(type);
  if (!bytes)
    return makeError("{0} is too large: it takes more than 2^63 bytes", type);
  void *data = nullptr;
  if (Error error = check(cwiseAllocate(deviceType, *bytes, &data)))
    return error;
  return Array(type, isFortran, {static_cast<char *>(data), Free{deviceType}});
}

Array::Array(RankedTensorType type, bool isFortran,
             std::unique_ptr<char, Free> data)
    : type(type), element(*getArrayElement(type.getElementType())),
      fortran(isFortran), shape(type.getShape()), strides(shape.size()),
      data(std::move(data)) {
  int64_t stride = getBytes().empty() ? 0 : 1;
  for (size_t step : llvm::seq(shape.size())) {
    size_t axis = isFortran ? step : shape.size() - 1 - step;
    strides[axis] = std::exchange(stride, stride * shape[axis]);
  }
}

CwiseTensor Array::getTensor() {
  return {.data = data.get(),
          .deviceType = data.get_deleter().deviceType,
          .deviceId = 0,
          .rank = int32_t(shape.size()),
          .typeCode = element.code,
          .typeBits = element.bits,
          .typeLanes = 1,
          .shape = shape.data(),
          .strides = strides.data(),
          .byteOffset = 0};
}

APInt Array::get(int64_t index, int64_t part) const {
  int64_t offset = 0;
  for (auto [size, stride] : llvm::reverse(llvm::zip(shape, strides)))
    offset += std::exchange(index, index / size) % size * stride;
  uint64_t bits = 0;
  int64_t bytes = element.getPartBytes();
  std::memcpy(&bits, data.get() + offset * element.getBytes() + part * bytes,
              bytes);
  return {unsigned(8 * bytes), element.code == CWISE_BOOL ? bits != 0 : bits};
}

void Array::set(int64_t index, uint64_t bits) {
  int64_t bytes = element.getPartBytes();
  std::memcpy(data.get() + index * bytes, &bits, bytes);
}

Invocation::Invocation(MutableArrayRef<Array> inputs,
                       MutableArrayRef<Array> results) {
  for (Array &input : inputs)
    arguments.push_back(input.getTensor());
  for (Array &result : results)
    buffers.push_back(result.getTensor());
}
