//===- Variant.h - A program, and the calls that it serves ------*- C++ -*-===//

#ifndef CWISE_PYTHON_VARIANT_H
#define CWISE_PYTHON_VARIANT_H

#include "Guards.h"
#include "Prologue.h"
#include "Replays.h"
#include "Traversal.h"
#include "cwise-c/Compiler.h"

#include <memory>
#include <optional>
#include <tuple>
#include <vector>

namespace cwise::python {

struct Program {
  std::unique_ptr<CwiseProgram, void (*)(CwiseProgram *)> handle;
};

/// Where a call's device arrays are, and who makes its results.
struct Placement {
  std::optional<int32_t> gpu;
  uintptr_t stream = 0;
  /// If set, maps a result's index, shape and dtype to the array to fill.
  nb::handle place;
  /// If set, makes the new results in place of NumPy.
  const ResultMaker *maker = nullptr;
};

/// The members name a call's values by their places.
struct Variant {
  using Arguments = std::span<PyObject *const>;

  /// Runs the program. Gives no values if the arguments do not suit it.
  void run(Arguments arguments, const Placement &placement, Arena &arena,
           std::optional<Values> &values) const;
  /// What the Python function returns, or null if the arguments do not suit.
  nb::object call(Arguments arguments, Arena &arena) const;
  nb::object packResult(const Values &values) const;
  bool suits(Arguments arguments, bool admitsDevice, Arena &arena) const;
  void traverse(Visitor &visit) const;

  /// Null if the variant only recognises calls that cannot be compiled whole.
  std::shared_ptr<Program> program;
  /// For each argument, an array's dtype and rank, or a scalar's class and -1.
  std::vector<std::pair<nb::object, int>> types;
  /// For each axis of each argument, the first that it equals, and its bounds.
  std::vector<std::tuple<size_t, int64_t, int64_t>> extents;
  std::optional<Prologue> prologue;
  std::vector<size_t> inputs;
  /// For each result, the argument that it is written to, if any.
  std::vector<std::optional<size_t>> outputs;
  /// Builds the return value from the values. None stands for the last one.
  nb::object pack;
  /// Set if small tensors mean a short call: it runs on the CPU, and has no
  /// loops but those over its tensors.
  bool mayKeepGil;
  std::vector<Guard> guards;
  /// Whether results have NumPy's layout only if the arguments follow C order.
  bool needsCOrder;
  /// Whether the program lacks the code that is fast on other layouts.
  bool needsContiguous;
  /// Whether NumPy is to run a call in which it could raise for a float's sake.
  bool needsQuietErrstate;
  mutable Replays replays = {};

private:
  bool matches(Arguments arguments, bool admitsDevice, Arena &arena) const;
  nb::object getDestination(size_t index, const CwiseTensor &result,
                            std::span<const CwiseTensor> tensors,
                            const Placement &placement,
                            const Values &values) const;
  void runEntry(const Placement &placement, Values &values, Arena &arena) const;
};

} // namespace cwise::python

#endif // CWISE_PYTHON_VARIANT_H
