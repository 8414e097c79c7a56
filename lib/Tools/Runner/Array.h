//===- Array.h - An input or result, and its ways in and out ----*- C++ -*-===//

#ifndef CWISE_LIB_TOOLS_RUNNER_ARRAY_H
#define CWISE_LIB_TOOLS_RUNNER_ARRAY_H

#include "cwise/IR/ElementTypes.h"
#include "cwise/Target/Backend.h"
#include "cwise/Tools/Command/Command.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

#include <random>

namespace mlir::cwise {

/// The runtime's last message, unless `status` is fine.
Error check(CwiseStatus status);

/// A dense tensor in the runtime's memory.
class Array {
public:
  static Expected<Array> allocate(RankedTensorType type, bool isFortran = false,
                                  int32_t deviceType = CWISE_HOST);
  /// The bytes that a tensor of `type` takes, unless they overflow.
  static std::optional<int64_t> countBytes(RankedTensorType type);

  RankedTensorType getType() const { return type; }
  bool isFortran() const { return fortran; }
  const cwrt::ElementType &getElement() const { return element; }
  MutableArrayRef<char> getBytes() const {
    return {data.get(), size_t(*countBytes(type))};
  }
  /// Valid until the array is moved.
  CwiseTensor getTensor();

  /// The bits of one part of the element that comes `index`-th in C order. A
  /// bool is 0 or 1.
  APInt get(int64_t index, int64_t part = 0) const;
  /// Sets the part that comes `index`-th in memory.
  void set(int64_t index, uint64_t bits);

private:
  struct Free {
    int32_t deviceType;
    void operator()(char *memory) const { cwiseFree(deviceType, memory); }
  };
  Array(RankedTensorType type, bool isFortran,
        std::unique_ptr<char, Free> data);

  RankedTensorType type;
  cwrt::ElementType element;
  bool fortran;
  SmallVector<int64_t> shape, strides;
  std::unique_ptr<char, Free> data;
};

/// Reads what `--input` or `--expect` gives for a value of type `wanted`.
Expected<Array> readInput(StringRef text, Type wanted, std::mt19937_64 &random);

/// `wanted` is the element type, should the file not tell it.
Expected<Array> readNpy(StringRef path, Type wanted);
void writeNpy(raw_ostream &stream, const Array &array);

void print(raw_ostream &stream, const Array &array);
/// Says where two arrays first differ in value. NaN equals NaN.
Error compare(const Array &actual, const Array &expected);

/// Runs `call` `repeat` times, and returns the median in milliseconds. With a
/// `device`, the arrays are moved there beforehand, and it does the timing.
Expected<double> measure(CwiseEntry entry, const DeviceApi *device,
                         FunctionType signature, MutableArrayRef<Array> inputs,
                         MutableArrayRef<Array> results, int repeat);

/// The arguments of `cwiseRun`, with the storage that they point into.
struct Invocation {
  Invocation(MutableArrayRef<Array> inputs, MutableArrayRef<Array> results);
  CwiseCall getCall() {
    return {arguments.data(), int32_t(arguments.size()), buffers.data(),
            int32_t(buffers.size()), nullptr};
  }

  std::vector<CwiseTensor> arguments, buffers;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TOOLS_RUNNER_ARRAY_H
