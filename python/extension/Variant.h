//===- Variant.h - A program, and the calls that it serves ------*- C++ -*-===//

#ifndef CWISE_PYTHON_VARIANT_H
#define CWISE_PYTHON_VARIANT_H

#include "Arrays.h"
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
  int32_t deviceId = 0;
  uintptr_t stream = 0;
  /// If set, maps a result's index, shape and dtype to the array to fill.
  nb::handle place;
};

/// A call's arguments, then what the prologue returns, and then its results.
class Values {
public:
  Values(std::span<PyObject *const> arguments, nb::object more, size_t results,
         Arena &arena);
  Values(const Values &) = delete;
  Values &operator=(const Values &) = delete;
  ~Values();

  nb::handle operator[](size_t place) const { return items[place]; }
  nb::handle getResult(size_t index) const { return results[index]; }
  void setResult(size_t index, nb::object result);
  nb::handle back() const { return items.back(); }
  nb::object toTuple() const;

private:
  nb::object more;
  std::span<PyObject *> items;
  /// The end of `items`, and the only references that are owned.
  std::span<PyObject *> results;
};

/// The members name a call's values by their places.
struct Variant {
  using Arguments = std::span<PyObject *const>;

  /// Runs the program. Gives no values if the arguments do not suit it.
  void run(Arguments arguments, const Placement &placement, Arena &arena,
           std::optional<Values> &values) const;
  /// What the Python function returns, or null if the arguments do not suit.
  nb::object call(Arguments arguments) const;

  std::shared_ptr<Program> program;
  /// For each argument, an array's dtype and rank, or a scalar's class and -1.
  std::vector<std::pair<nb::object, int>> types;
  /// For each axis of each argument, the first that it equals, and its bounds.
  std::vector<std::tuple<size_t, int64_t, int64_t>> extents;
  /// None, or a function from the arguments to a tuple, or to None to decline.
  nb::object prologue;
  std::vector<size_t> inputs;
  /// For each result, the argument that it is written to, if any.
  std::vector<std::optional<size_t>> outputs;
  /// Builds the return value from the values. None stands for the last one.
  nb::object pack;
  /// Whether the program has no loops but those over its tensors.
  bool isStraight;

private:
  bool matches(Arguments arguments, bool admitsDevice, Arena &arena) const;
  nb::object getDestination(size_t index, const CwiseTensor &result,
                            std::span<const CwiseTensor> tensors,
                            const Placement &placement,
                            const Values &values) const;
};

} // namespace cwise::python

#endif // CWISE_PYTHON_VARIANT_H
