//===- Values.cpp - The Python objects of one call ------------------------===//

#include "Values.h"

#include <algorithm>

using namespace cwise::python;

Values::Values(std::span<PyObject *const> arguments, nb::object more,
               size_t count, Arena &arena)
    : more(std::move(more)) {
  std::span<PyObject *const> extra;
  if (this->more)
    extra = {PySequence_Fast_ITEMS(this->more.ptr()),
             size_t(PyTuple_GET_SIZE(this->more.ptr()))};
  items = arena.take<PyObject *>(arguments.size() + extra.size() + count);
  results = items.last(count);
  PyObject **next = items.data();
  for (PyObject *item : arguments)
    *next++ = item;
  for (PyObject *item : extra)
    *next++ = item;
  std::ranges::fill(results, nullptr);
}

Values::~Values() {
  for (PyObject *result : results)
    Py_XDECREF(result);
}

void Values::setResult(size_t index, nb::object result) {
  Py_XSETREF(results[index], result.release().ptr());
}

nb::object Values::toTuple() const {
  nb::object tuple = own(PyTuple_New(std::ssize(items)));
  for (size_t index = 0; index < items.size(); ++index)
    PyTuple_SET_ITEM(tuple.ptr(), index, Py_NewRef(items[index]));
  return tuple;
}
