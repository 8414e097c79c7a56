//===- Arrays.h - NumPy arrays as the runtime's tensors ---------*- C++ -*-===//
//
// An array in device memory is an instance of a subclass of `ndarray`, whose
// elements the host never reads.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_PYTHON_ARRAYS_H
#define CWISE_PYTHON_ARRAYS_H

#include "Arena.h"
#include "cwise-c/Runtime.h"

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL cwiseNumpyApi
#ifndef CWISE_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace cwise::python {

namespace nb = nanobind;

/// From this size on the runtime's pool saves page faults.
inline constexpr int64_t kPooledBytes = 128 << 10;

inline PyArrayObject *asArray(nb::handle object) {
  return reinterpret_cast<PyArrayObject *>(object.ptr());
}

inline bool hasDtype(PyArrayObject *array, nb::handle dtype) {
  auto *wanted = reinterpret_cast<PyArray_Descr *>(dtype.ptr());
  return PyArray_DESCR(array) == wanted ||
         (PyArray_TYPE(array) == wanted->type_num &&
          PyArray_ISNOTSWAPPED(array));
}

/// Owns the result of a C function of Python's, or raises its error.
nb::object own(void *reference);

inline std::span<PyObject *> getItems(PyObject *tuple) {
  return {PySequence_Fast_ITEMS(tuple), size_t(PyTuple_GET_SIZE(tuple))};
}

/// Runs the body of a type's slot, where exceptions must become Python's.
template <typename Body>
PyObject *catchErrors(const Body &body) {
  try {
    return body().release().ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return nullptr;
}

/// Raises the exception that suits a failure of the runtime.
void check(CwiseStatus status);

/// The dtype of an element type; some import `ml_dtypes`.
nb::object getDtype(uint8_t code, uint8_t bits);

/// Whether each element lies at a multiple of its size. NumPy's own flag asks
/// that only of a complex number's parts.
bool isAligned(PyArrayObject *array);

/// Describes an aligned array, a NumPy scalar, or a Python int as an index.
void describe(nb::handle object, int32_t deviceId, Arena &arena,
              CwiseTensor &tensor);

/// Null strides stand for C order, and null data for NumPy's own memory.
nb::object makeArray(PyTypeObject *type, nb::object dtype,
                     std::span<const int64_t> shape, const int64_t *strides,
                     void *data = nullptr);

/// A new array for a result, with its axes in the order of the arguments'.
nb::object allocate(const CwiseTensor &result,
                    std::span<const CwiseTensor> arguments);

/// Has another library allocate results.
class ResultMaker {
public:
  /// A result's axes, the outermost first, or none if the arguments decide.
  virtual std::span<const int64_t> getOrder(size_t index) const = 0;
  /// An array over new memory, with this element type, shape and strides.
  virtual nb::object make(const CwiseTensor &layout) const = 0;

  nb::object allocate(size_t index, CwiseTensor result,
                      std::span<const CwiseTensor> arguments) const;

protected:
  ~ResultMaker() = default;
};

/// An array of the class `type` over a tensor's memory, which it does not own.
nb::object viewAsArray(const CwiseTensor &tensor, nb::handle type);

/// Whether a DLPack capsule is of the kind that can be marked read-only.
bool isVersioned(const nb::capsule &capsule);

/// An array over the tensor in a DLPack capsule, which it keeps alive.
nb::object fromDlpack(const nb::capsule &capsule,
                      const nb::type_object &deviceClass);

} // namespace cwise::python

#endif // CWISE_PYTHON_ARRAYS_H
