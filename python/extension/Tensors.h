//===- Tensors.h - Calls on PyTorch's tensors -------------------*- C++ -*-===//
//
// Nothing here is built against PyTorch. Tensors are read through DLPack's
// table of C functions, and PyTorch's threads are reached through its stable C
// ABI.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_PYTHON_TENSORS_H
#define CWISE_PYTHON_TENSORS_H

#include "Variant.h"

namespace cwise::python {

/// How a variant is called on tensors, which it sees as NumPy's arrays.
struct TensorCall {
  using Arguments = Variant::Arguments;

  /// The variant's return value, or null if the arguments do not suit it.
  nb::object run(const Variant &variant, Arguments arguments,
                 Arena &arena) const;
  bool suits(const Variant &variant, Arguments arguments, Arena &arena) const;

  /// For each argument, whether it is a tensor.
  std::vector<bool> areTensors;
  /// The GPU that has them all, if they are not on the CPU.
  std::optional<int32_t> gpu;
  /// For each result, its axes from the outermost in memory to the innermost.
  /// If there are none, the results follow the arguments.
  std::vector<std::vector<int64_t>> orders;
  /// Whether it stands for the user's own ops, and so must decline whenever
  /// autograd, a tracer or a mode is to see them.
  bool heedsModes;

private:
  /// Sets each result of `views` to an argument or to its array.
  bool view(Arguments arguments, Values &views) const;
};

void bindTensors(nb::module_ &module);

} // namespace cwise::python

#endif // CWISE_PYTHON_TENSORS_H
