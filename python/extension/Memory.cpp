//===- Memory.cpp - Where the elements of arrays lie ----------------------===//

#include "Memory.h"

#include <nanobind/stl/vector.h>
#include <numpy/arrayscalars.h>

#include <algorithm>
#include <cstring>

using namespace cwise;
using namespace cwise::python;

//===----------------------------------------------------------------------===//
// The runtime's pool as an allocator of NumPy's
//===----------------------------------------------------------------------===//

namespace {
/// Stands just before the elements.
struct Prefix {
  void *block;
  size_t bytes;

  static Prefix &of(void *data) { return static_cast<Prefix *>(data)[-1]; }
};
} // namespace

static void *take(size_t bytes, size_t offset) {
  constexpr size_t kPage = 4096;
  offset = offset == 0 ? kPage : offset;
  void *block = nullptr;
  if (cwiseAllocate(CWISE_HOST, kPage + bytes, &block) != CWISE_OK)
    return nullptr;
  void *data = static_cast<char *>(block) + offset;
  Prefix::of(data) = {block, bytes};
  return data;
}

static void release(void *, void *data, size_t) {
  if (data)
    cwiseFree(CWISE_HOST, Prefix::of(data).block);
}

static void *resize(void *, void *old, size_t bytes) {
  void *data = take(bytes, 0);
  if (data && old) {
    std::memcpy(data, old, std::min(bytes, Prefix::of(old).bytes));
    release(nullptr, old, 0);
  }
  return data;
}

static PyObject *getAllocator() {
  static PyDataMem_Handler handler{
      "cwise",
      /*version=*/1,
      {nullptr, [](void *, size_t bytes) { return take(bytes, 0); },
       [](void *, size_t count, size_t size) {
         void *data = take(count * size, 0);
         return data ? std::memset(data, 0, count * size) : nullptr;
       },
       resize, release}};
  static PyObject *capsule =
      own(PyCapsule_New(&handler, "mem_handler", nullptr)).release().ptr();
  return capsule;
}

nb::object python::makePooledArray(nb::object dtype,
                                   std::span<const int64_t> shape,
                                   const int64_t *strides, size_t bytes,
                                   size_t offset) {
  PyObject *allocator = getAllocator();
  void *data = take(bytes, offset);
  if (!data)
    check(CWISE_OUT_OF_MEMORY);
  nb::object array =
      makeArray(&PyArray_Type, std::move(dtype), shape, strides, data);
  auto *fields = reinterpret_cast<PyArrayObject_fields *>(array.ptr());
  fields->mem_handler = Py_NewRef(allocator);
  PyArray_ENABLEFLAGS(asArray(array), NPY_ARRAY_OWNDATA);
  return array;
}

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

bool python::followsCOrder(PyArrayObject *array) {
  if (PyArray_NDIM(array) < 2 || PyArray_IS_C_CONTIGUOUS(array))
    return true;
  npy_intp outer = NPY_MAX_INTP;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    npy_intp step = std::abs(PyArray_STRIDE(array, axis));
    if (PyArray_DIM(array, axis) == 1)
      continue;
    if (step == 0 || step > outer)
      return false;
    outer = step;
  }
  return true;
}

static PyArrayObject *requireArray(nb::handle object) {
  if (!PyArray_Check(object.ptr()))
    throw nb::type_error("expected a NumPy array");
  return asArray(object);
}

/// From the lowest element to the end of the highest.
static std::span<char> getFootprint(PyArrayObject *array) {
  char *low = PyArray_BYTES(array);
  char *high = low + PyArray_ITEMSIZE(array);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) == 0)
      return {};
    npy_intp stride = PyArray_STRIDE(array, axis);
    (stride < 0 ? low : high) += (PyArray_DIM(array, axis) - 1) * stride;
  }
  return {low, high};
}

static bool mayOverlap(nb::handle array, const nb::args &others) {
  std::span<char> own = getFootprint(requireArray(array));
  return std::any_of(others.begin(), others.end(), [&](nb::handle other) {
    std::span<char> theirs = getFootprint(requireArray(other));
    return own.data() < theirs.data() + theirs.size() &&
           theirs.data() < own.data() + own.size();
  });
}

static bool isSameView(nb::handle first, nb::handle second) {
  PyArrayObject *x = requireArray(first), *y = requireArray(second);
  return PyArray_DATA(x) == PyArray_DATA(y) &&
         PyArray_DESCR(x) == PyArray_DESCR(y) && PyArray_SAMESHAPE(x, y) &&
         PyArray_CompareLists(PyArray_STRIDES(x), PyArray_STRIDES(y),
                              PyArray_NDIM(x));
}

static bool canWrite(nb::handle object, const nb::args &others) {
  PyArrayObject *array = requireArray(object);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis)
    if (PyArray_DIM(array, axis) > 1 && PyArray_STRIDE(array, axis) == 0)
      return false;
  return PyArray_ISWRITEABLE(array) && !mayOverlap(object, others);
}

//===----------------------------------------------------------------------===//
// Values that are filled later
//===----------------------------------------------------------------------===//

static nb::object makeEmpty(nb::object dtype, const std::vector<int64_t> &shape,
                            const std::vector<int64_t> &strides,
                            int64_t bytes) {
  if (!PyArray_DescrCheck(dtype.ptr()) || shape.size() != strides.size())
    throw nb::type_error("expected a dtype, and a stride for each axis");
  if (bytes < kPooledBytes)
    return makeArray(&PyArray_Type, std::move(dtype), shape, strides.data());
  return makePooledArray(std::move(dtype), shape, strides.data(), bytes, 0);
}

/// A new number, and an array of rank 0 through which to set it.
static nb::tuple makeScalar(const nb::object &dtype) {
  auto *descr = reinterpret_cast<PyArray_Descr *>(dtype.ptr());
  if (!PyArray_DescrCheck(descr) || !PyDataType_ISNUMBER(descr) ||
      PyDataType_ISBOOL(descr))
    throw nb::type_error("expected a dtype of NumPy's own numbers");
  nb::object scalar = own(descr->typeobj->tp_alloc(descr->typeobj, 0));
  // Each of these classes keeps its value right behind the object's header.
  void *value = &PyArrayScalar_VAL(scalar.ptr(), Byte);
  nb::object view = makeArray(&PyArray_Type, dtype, {}, nullptr, value);
  if (PyArray_SetBaseObject(asArray(view), scalar.inc_ref().ptr()) < 0)
    nb::raise_python_error();
  return nb::make_tuple(scalar, view);
}

void python::bindMemory(nb::module_ &module) {
  module.def("make_empty", makeEmpty);
  module.def("make_scalar", makeScalar);
  module.def("may_overlap", mayOverlap);
  module.def("is_same_view", isSameView);
  module.def("is_aligned",
             [](nb::handle array) { return isAligned(requireArray(array)); });
  module.def("can_write", canWrite);
  module.def("follows_c_order", [](nb::handle array) {
    return followsCOrder(requireArray(array));
  });
}
