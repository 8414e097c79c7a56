//===- Values.h - The Python objects of one call ----------------*- C++ -*-===//

#ifndef CWISE_PYTHON_VALUES_H
#define CWISE_PYTHON_VALUES_H

#include "Arrays.h"

#include <algorithm>

namespace cwise::python {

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
  std::span<PyObject *const> getResults() const { return results; }
  void setArguments(std::span<PyObject *const> arguments) {
    std::ranges::copy(arguments, items.begin());
  }
  void setResult(size_t index, nb::object result);
  nb::handle back() const { return items.back(); }
  nb::object toTuple() const;

private:
  nb::object more;
  std::span<PyObject *> items;
  /// The end of `items`, and the only references that are owned.
  std::span<PyObject *> results;
};

} // namespace cwise::python

#endif // CWISE_PYTHON_VALUES_H
