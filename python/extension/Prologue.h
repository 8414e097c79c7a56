//===- Prologue.h - What a call computes in Python first --------*- C++ -*-===//

#ifndef CWISE_PYTHON_PROLOGUE_H
#define CWISE_PYTHON_PROLOGUE_H

#include "Arrays.h"

namespace cwise::python {

/// Its values are a call's arguments, the constants, and then what each step
/// returns. The members name those by their places.
struct Prologue {
  /// A tuple of the results, or null if a step declines the arguments.
  nb::object run(std::span<PyObject *const> arguments, Arena &arena) const;

  nb::tuple constants;
  /// Each is a function and its operands.
  std::vector<std::pair<nb::object, std::vector<size_t>>> steps;
  std::vector<size_t> results;
};

} // namespace cwise::python

#endif // CWISE_PYTHON_PROLOGUE_H
