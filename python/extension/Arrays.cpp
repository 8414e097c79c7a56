//===- Arrays.cpp - NumPy arrays as the runtime's tensors -----------------===//

#include "Arrays.h"
#include "Gil.h"
#include "Memory.h"
#include "cwise/Abi/ElementTypes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <tuple>

using namespace cwise;
using namespace cwise::python;

using PerAxis = std::array<int64_t, CWISE_MAX_RANK>;

nb::object python::own(void *reference) {
  if (!reference)
    nb::raise_python_error();
  return nb::steal(static_cast<PyObject *>(reference));
}

void python::check(CwiseStatus status) {
  if (status == CWISE_OK)
    return;
  // A signal handler has set its own exception.
  if (status == CWISE_INTERRUPTED)
    nb::raise_python_error();
  PyErr_SetString(status == CWISE_OUT_OF_MEMORY      ? PyExc_MemoryError
                  : status == CWISE_BAD_INDEX        ? PyExc_IndexError
                  : status == CWISE_DEVICE_ERROR     ? PyExc_RuntimeError
                  : status == CWISE_ASSERTION_FAILED ? PyExc_AssertionError
                                                     : PyExc_ValueError,
                  cwiseLastError());
  nb::raise_python_error();
}

nb::object python::getDtype(uint8_t code, uint8_t bits) {
  const cwrt::ElementType *type = cwrt::findElementType(code, bits);
  if (!type)
    nb::raise_type_error("an array has DLPack's type %d with %d bits, which is "
                         "no element type of cwise",
                         code, bits);
  // Each is looked up on first use, since its module may not be installed.
  static nb::handle dtypes[std::size(cwrt::kElementTypes)];
  nb::handle &dtype = dtypes[type - cwrt::kElementTypes];
  if (!dtype) {
    nb::object module =
        own(callPython(PyImport_ImportModule, type->pythonModule));
    dtype = own(PyArray_DescrFromTypeObject(
                    nb::getattr(module, type->pythonName).ptr()))
                .release();
  }
  return nb::borrow(dtype);
}

/// Only its name tells one of the types of `ml_dtypes` from another.
static uint8_t findUserCode(const PyArray_Descr *dtype) {
  std::string_view name = dtype->typeobj->tp_name;
  for (const cwrt::ElementType &type : cwrt::kElementTypes)
    if (name.substr(name.rfind('.') + 1) == type.pythonName)
      return type.code;
  nb::raise_type_error("%s is no element type of cwise",
                       dtype->typeobj->tp_name);
}

static void setElementType(const PyArray_Descr *dtype, CwiseTensor &tensor) {
  tensor.typeCode = PyDataType_ISUSERDEF(dtype) ? findUserCode(dtype)
                    : dtype->kind == 'f'        ? CWISE_FLOAT
                    : dtype->kind == 'c'        ? CWISE_COMPLEX
                    : dtype->kind == 'i'        ? CWISE_INT
                    : dtype->kind == 'u'        ? CWISE_UINT
                                                : CWISE_BOOL;
  tensor.typeBits = 8 * PyDataType_ELSIZE(dtype);
}

bool python::isAligned(PyArrayObject *array) {
  if (!PyArray_ISCOMPLEX(array))
    return PyArray_ISALIGNED(array);
  auto offsets = reinterpret_cast<uintptr_t>(PyArray_DATA(array));
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis)
    offsets |= PyArray_DIM(array, axis) > 1 ? PyArray_STRIDE(array, axis) : 0;
  return offsets % PyArray_ITEMSIZE(array) == 0;
}

void python::describe(nb::handle object, int32_t deviceId, Arena &arena,
                      CwiseTensor &tensor) {
  tensor = {};
  tensor.deviceType = CWISE_HOST;
  tensor.typeLanes = 1;
  if (!PyArray_Check(object.ptr())) {
    // Of three words, two are aligned as the largest element must be.
    int64_t *word = arena.take<int64_t>(3).data();
    word += reinterpret_cast<uintptr_t>(word) / sizeof *word % 2;
    tensor.data = word;
    if (!PyArray_IsScalar(object.ptr(), Generic)) {
      *word = nb::cast<int64_t>(object);
      tensor.typeBits = 64;
      return;
    }
    nb::object owner = own(PyArray_DescrFromScalar(object.ptr()));
    auto *dtype = reinterpret_cast<PyArray_Descr *>(owner.ptr());
    setElementType(dtype, tensor);
    // The quick way gives a user dtype's address, and not its value.
    if (!PyDataType_ISUSERDEF(dtype))
      PyArray_ScalarAsCtype(object.ptr(), word);
    else if (PyArray_Pack(dtype, word, object.ptr()) < 0)
      nb::raise_python_error();
    return;
  }

  PyArrayObject *array = asArray(object);
  if (!PyArray_CheckExact(array)) {
    tensor.deviceType = CWISE_CUDA;
    tensor.deviceId = deviceId;
  }
  setElementType(PyArray_DESCR(array), tensor);
  tensor.data = PyArray_DATA(array);
  tensor.rank = PyArray_NDIM(array);
  // Copied, since another thread may reshape the array while the call runs.
  tensor.shape = arena.take<int64_t>(2 * size_t(tensor.rank)).data();
  tensor.strides = tensor.shape + tensor.rank;
  int shift = std::countr_zero(tensor.typeBits) - 3;
  for (int axis = 0; axis < tensor.rank; ++axis) {
    tensor.shape[axis] = PyArray_DIM(array, axis);
    tensor.strides[axis] = PyArray_STRIDE(array, axis) >> shift;
  }
}

/// Of the arguments of the result's rank, the one that moves along most axes.
static const CwiseTensor *findModel(const CwiseTensor &result,
                                    std::span<const CwiseTensor> arguments) {
  const CwiseTensor *model = nullptr;
  int most = 1;
  for (const CwiseTensor &argument : arguments) {
    int moving = 0;
    for (int axis = 0; argument.rank == result.rank && axis < result.rank;
         ++axis)
      moving += argument.shape[axis] > 1 && argument.strides[axis] != 0;
    if (moving > most)
      std::tie(model, most) = std::pair(&argument, moving);
  }
  return model;
}

static PerAxis orderLike(const CwiseTensor &result, const CwiseTensor *model) {
  PerAxis order;
  std::iota(order.begin(), order.begin() + result.rank, 0);
  // An axis along which the model stands still keeps its place.
  auto getStep = [&](int64_t axis) {
    return model && model->shape[axis] > 1 ? std::abs(model->strides[axis]) : 0;
  };
  for (int outer = 0; outer < result.rank; ++outer)
    for (int inner = outer + 1; inner < result.rank; ++inner)
      if (int64_t step = getStep(order[outer]);
          step != 0 && step < getStep(order[inner]))
        std::swap(order[outer], order[inner]);
  return order;
}

/// Sets dense strides for elements of `bytes`, and returns the size.
static int64_t layOut(const CwiseTensor &result, const int64_t *order,
                      int64_t bytes, PerAxis &strides) {
  bool isEmpty = false;
  for (int place = result.rank - 1; place >= 0; --place) {
    int64_t extent = result.shape[order[place]];
    strides[order[place]] = bytes;
    isEmpty |= extent == 0;
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes))
      throw std::bad_alloc();
  }
  return isEmpty ? 0 : bytes;
}

nb::object python::makeArray(PyTypeObject *type, nb::object dtype,
                             std::span<const int64_t> shape,
                             const int64_t *strides, void *data) {
  return own(PyArray_NewFromDescr(
      type, reinterpret_cast<PyArray_Descr *>(dtype.release().ptr()),
      int(shape.size()), shape.data(), strides, data,
      data ? NPY_ARRAY_WRITEABLE : 0, nullptr));
}

/// A store past the caches holds up loads from just behind it in any page,
/// which can triple a launch's time. Returns a start that spares the arguments.
static size_t choosePlaceInPage(std::span<const CwiseTensor> arguments) {
  constexpr size_t kPage = 4096;
  constexpr size_t kReach = 512;
  for (size_t place = 0; place < kPage; place += kReach)
    if (std::ranges::none_of(arguments, [&](const CwiseTensor &argument) {
          return (place - 1 - reinterpret_cast<uintptr_t>(argument.data)) %
                     kPage <
                 kReach;
        }))
      return place;
  return 0;
}

nb::object python::allocate(const CwiseTensor &result,
                            std::span<const CwiseTensor> arguments) {
  PerAxis strides;
  const CwiseTensor *model = findModel(result, arguments);
  int64_t bytes = layOut(result, orderLike(result, model).data(),
                         result.typeBits / 8, strides);
  // NumPy is quicker with strides that it has made itself.
  if (bytes < kPooledBytes)
    return makeArray(&PyArray_Type, getDtype(result.typeCode, result.typeBits),
                     std::span(result.shape, result.rank),
                     model ? strides.data() : nullptr);
  return makePooledArray(getDtype(result.typeCode, result.typeBits),
                         std::span(result.shape, result.rank), strides.data(),
                         bytes, choosePlaceInPage(arguments));
}

nb::object ResultMaker::allocate(size_t index, CwiseTensor result,
                                 std::span<const CwiseTensor> arguments) const {
  PerAxis strides;
  std::span<const int64_t> order = getOrder(index);
  layOut(result,
         order.empty() ? orderLike(result, findModel(result, arguments)).data()
                       : order.data(),
         /*bytes=*/1, strides);
  result.strides = strides.data();
  return make(result);
}

nb::object python::viewAsArray(const CwiseTensor &tensor, nb::handle type) {
  PerAxis strides;
  for (int axis = 0; tensor.strides && axis < tensor.rank; ++axis)
    strides[axis] = tensor.strides[axis] * (tensor.typeBits / 8);
  return makeArray(reinterpret_cast<PyTypeObject *>(type.ptr()),
                   getDtype(tensor.typeCode, tensor.typeBits),
                   std::span(tensor.shape, tensor.rank),
                   tensor.strides ? strides.data() : nullptr,
                   static_cast<char *>(tensor.data) + tensor.byteOffset);
}

namespace {
/// DLPack's `DLManagedTensorVersioned`.
struct VersionedTensor {
  static constexpr uint64_t kIsReadOnly = 1;
  static constexpr uint64_t kIsCopied = 2;

  uint32_t major, minor;
  void *context;
  void (*deleter)(VersionedTensor *);
  uint64_t flags;
  CwiseTensor tensor;
};
} // namespace

static constexpr const char *kVersionedName = "dltensor_versioned";

bool python::isVersioned(const nb::capsule &capsule) {
  return PyCapsule_IsValid(capsule.ptr(), kVersionedName) != 0;
}

/// The tensor, and whether the producer's array can be written through it. The
/// capsule stays unconsumed, so its own destructor releases the tensor.
static std::pair<CwiseTensor *, bool> unpack(const nb::capsule &capsule) {
  if (!isVersioned(capsule))
    return {static_cast<CwiseTensor *>(capsule.data("dltensor")), true};
  auto *versioned =
      static_cast<VersionedTensor *>(capsule.data(kVersionedName));
  if (versioned->major != 1)
    nb::raise_type_error("cwise takes version 1 of DLPack, but an array has "
                         "version %u",
                         versioned->major);
  // A write to a copy would be lost.
  return {&versioned->tensor,
          !(versioned->flags &
            (VersionedTensor::kIsReadOnly | VersionedTensor::kIsCopied))};
}

nb::object python::fromDlpack(const nb::capsule &capsule,
                              const nb::type_object &deviceClass) {
  auto [tensor, isWritable] = unpack(capsule);
  if (tensor->rank > CWISE_MAX_RANK || tensor->typeLanes != 1)
    nb::raise_type_error("cwise takes arrays of at most 64 axes and one lane");

  // Given no data, NumPy would allocate some.
  if (!tensor->data &&
      std::count(tensor->shape, tensor->shape + tensor->rank, 0) == 0)
    nb::raise_type_error("an array has no memory of its own, as happens inside "
                         "torch.func; pass a plain array");
  bool isOnHost = tensor->deviceType == CWISE_HOST ||
                  tensor->deviceType == CWISE_CUDA_PINNED;
  nb::object array = viewAsArray(*tensor, isOnHost ? nb::handle(&PyArray_Type)
                                                   : nb::handle(deviceClass));
  if (tensor->data &&
      PyArray_SetBaseObject(asArray(array), capsule.inc_ref().ptr()) < 0)
    nb::raise_python_error();
  if (!isWritable)
    PyArray_CLEARFLAGS(asArray(array), NPY_ARRAY_WRITEABLE);
  return array;
}
