//===- Tensors.cpp - Calls on PyTorch's tensors ---------------------------===//

#include "Tensors.h"
#include "Gil.h"
#include "cwise-c/Threads.h"
#include "cwise/Abi/ElementTypes.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

using namespace cwise;
using namespace cwise::python;
using namespace nb::literals;

namespace {

/// Version 1 of DLPack's `DLPackExchangeAPI`.
struct ExchangeApi {
  uint32_t major, minor;
  void *previous, *allocate, *exportOwned, *importOwned;
  int (*describe)(void *object, CwiseTensor *tensor);
  int (*getStream)(int32_t deviceType, int32_t deviceId, void **stream);
};

/// What `_torch/bridge.py` has told of PyTorch. It lasts as long as the
/// process.
struct Torch {
  const ExchangeApi *api;
  std::vector<nb::object> classes;
  /// In the order of `kElementTypes`.
  std::vector<nb::object> dtypes;
  /// Both take a shape, strides and a dtype, and the second also a GPU.
  nb::object makeOnCpu, makeOnGpu;
  /// Functions that tell whether something is to see each op.
  std::vector<nb::object> observers;
  Guard hasNoDualLevel;
  nb::object isGradEnabled;
  nb::type_object deviceView;

  int32_t (*countThreads)(uint32_t *count) = nullptr;
  int32_t (*parallelFor)(int64_t begin, int64_t end, int64_t grain,
                         void (*work)(int64_t, int64_t, void *),
                         void *context) = nullptr;
  nb::object requiresGrad =
      nb::steal(PyUnicode_InternFromString("requires_grad"));
  nb::object isNegated = nb::steal(PyUnicode_InternFromString("is_neg"));
  nb::object isConjugated = nb::steal(PyUnicode_InternFromString("is_conj"));
};

Torch *torch = nullptr;
/// OpenMP hangs in a child of `fork` once the parent has used it.
bool hasForked = false;

/// A scope in which launches run on PyTorch's threads.
class SharedThreads {
public:
  SharedThreads() = default;
  SharedThreads(const SharedThreads &) = delete;
  SharedThreads &operator=(const SharedThreads &) = delete;
  ~SharedThreads() { cwiseSetThreadTeam(outer); }

private:
  static constexpr CwiseThreadTeam kTeam{
      [] {
        uint32_t count = 1;
        torch->countThreads(&count);
        return int32_t(count);
      },
      [](int32_t count, void (*work)(int64_t, int64_t, void *), void *context) {
        torch->parallelFor(0, count, /*grain=*/1, work, context);
      }};

  const CwiseThreadTeam *outer =
      cwiseSetThreadTeam(hasForked ? nullptr : &kTeam);
};

} // namespace

/// Whether a function of Python's C API has given true.
static bool isTrue(PyObject *result) { return own(result).is(Py_True); }

static bool callPredicate(const nb::object &function) {
  return isTrue(PyObject_CallNoArgs(function.ptr()));
}

static bool callPredicate(nb::handle tensor, const nb::object &method) {
  return isTrue(PyObject_CallMethodNoArgs(tensor.ptr(), method.ptr()));
}

/// The array does not keep the tensor alive.
static nb::object toArray(const CwiseTensor &tensor) {
  return viewAsArray(tensor, tensor.deviceType == CWISE_CUDA
                                 ? nb::handle(torch->deviceView)
                                 : nb::handle(&PyArray_Type));
}

/// Null unless `object` is a plain tensor on that device, whose memory holds
/// just its elements.
static nb::object viewTensor(nb::handle object, std::optional<int32_t> gpu) {
  auto isItsClass = [&](const nb::object &type) {
    return object.type().is(type);
  };
  if (std::ranges::none_of(torch->classes, isItsClass))
    return {};
  CwiseTensor tensor;
  if (torch->api->describe(object.ptr(), &tensor) != 0) {
    PyErr_Clear();
    return {};
  }
  bool isOnDevice =
      gpu ? tensor.deviceType == CWISE_CUDA && tensor.deviceId == gpu
          : tensor.deviceType == CWISE_HOST;
  if (!isOnDevice || !tensor.data || tensor.rank > CWISE_MAX_RANK ||
      !cwrt::findElementType(tensor.typeCode, tensor.typeBits) ||
      callPredicate(object, torch->isNegated) ||
      (tensor.typeCode == CWISE_COMPLEX &&
       callPredicate(object, torch->isConjugated)))
    return {};
  return toArray(tensor);
}

bool TensorCall::view(Arguments arguments, Values &views) const {
  if (arguments.size() != areTensors.size())
    return false;
  bool isTracking = heedsModes && callPredicate(torch->isGradEnabled);
  for (size_t index = 0; index < arguments.size(); ++index) {
    nb::handle argument = arguments[index];
    nb::object seen =
        areTensors[index] ? viewTensor(argument, gpu) : nb::borrow(argument);
    if (!seen ||
        (isTracking && areTensors[index] &&
         isTrue(PyObject_GetAttr(argument.ptr(), torch->requiresGrad.ptr()))))
      return false;
    views.setResult(index, std::move(seen));
  }
  return !heedsModes ||
         (torch->hasNoDualLevel.holds() &&
          std::ranges::none_of(
              torch->observers, [](const nb::object &observer) {
                return nb::bool_(own(PyObject_CallNoArgs(observer.ptr())))
                    .is(Py_True);
              }));
}

bool TensorCall::suits(const Variant &variant, Arguments arguments,
                       Arena &arena) const {
  Values views({}, {}, arguments.size(), arena);
  return view(arguments, views) &&
         variant.suits(views.getResults(), gpu.has_value(), arena);
}

/// PyTorch's large tensors are often fresh from the system, and a fault for
/// each small page would take several times as long as the kernel.
static void askForHugePages(PyArrayObject *array) {
  constexpr size_t kHugePage = 2 << 20;
  void *start = PyArray_DATA(array);
  size_t bytes = PyArray_NBYTES(array);
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, start, bytes))
    madvise(start, bytes - bytes % kHugePage, MADV_HUGEPAGE);
}

namespace {
/// Makes each result as a tensor of PyTorch's own, which is its array's base.
struct TensorMaker final : ResultMaker {
  explicit TensorMaker(const TensorCall &call) : call(call) {}

  std::span<const int64_t> getOrder(size_t index) const override {
    return call.orders.empty() ? std::span<const int64_t>()
                               : call.orders[index];
  }

  nb::object make(const CwiseTensor &layout) const override {
    nb::object shape = own(PyArray_IntTupleFromIntp(layout.rank, layout.shape));
    nb::object strides =
        own(PyArray_IntTupleFromIntp(layout.rank, layout.strides));
    const nb::object &dtype =
        torch->dtypes[cwrt::findElementType(layout.typeCode, layout.typeBits) -
                      cwrt::kElementTypes];
    nb::object gpu = nb::int_(call.gpu.value_or(0));
    std::array operands{shape.ptr(), strides.ptr(), dtype.ptr(), gpu.ptr()};
    nb::object made =
        own(callPython(PyObject_Vectorcall,
                       (call.gpu ? torch->makeOnGpu : torch->makeOnCpu).ptr(),
                       operands.data(), operands.size() - !call.gpu, nullptr));

    CwiseTensor tensor;
    if (torch->api->describe(made.ptr(), &tensor) != 0)
      nb::raise_python_error();
    nb::object array = toArray(tensor);
    if (!call.gpu)
      askForHugePages(asArray(array));
    if (PyArray_SetBaseObject(asArray(array), made.release().ptr()) < 0)
      nb::raise_python_error();
    return array;
  }

  const TensorCall &call;
};
} // namespace

nb::object TensorCall::run(const Variant &variant, Arguments arguments,
                           Arena &arena) const {
  Values views({}, {}, arguments.size(), arena);
  if (!view(arguments, views))
    return {};
  void *stream = nullptr;
  if (gpu && torch->api->getStream(CWISE_CUDA, *gpu, &stream) != 0)
    nb::raise_python_error();

  SharedThreads threads;
  TensorMaker maker(*this);
  std::optional<Values> values;
  variant.run(views.getResults(),
              {gpu, reinterpret_cast<uintptr_t>(stream), {}, &maker}, arena,
              values);
  if (!values)
    return {};
  for (size_t index = 0; index < variant.outputs.size(); ++index) {
    std::optional<size_t> written = variant.outputs[index];
    values->setResult(
        index,
        nb::borrow(written ? arguments[*written]
                           : PyArray_BASE(asArray(values->getResult(index)))));
  }
  values->setArguments(arguments);
  return variant.packResult(*values);
}

/// `library` is the file of PyTorch's extension, which has been loaded.
static void connect(const nb::capsule &exchange, const char *library,
                    std::vector<nb::object> classes, nb::handle names,
                    nb::object makeOnCpu, nb::object makeOnGpu,
                    std::vector<nb::object> observers,
                    const Guard &hasNoDualLevel, nb::object isGradEnabled,
                    nb::type_object deviceView) {
  std::vector<nb::object> dtypes;
  for (const cwrt::ElementType &type : cwrt::kElementTypes)
    dtypes.push_back(
        names.attr(type.code == CWISE_BOOL ? "bool" : type.pythonName));
  Torch found{static_cast<ExchangeApi *>(exchange.data("dlpack_exchange_api")),
              std::move(classes),
              std::move(dtypes),
              std::move(makeOnCpu),
              std::move(makeOnGpu),
              std::move(observers),
              hasNoDualLevel,
              std::move(isGradEnabled),
              std::move(deviceView)};
  if (void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD)) {
    found.countThreads = reinterpret_cast<decltype(found.countThreads)>(
        dlsym(handle, "torch_get_num_threads"));
    found.parallelFor = reinterpret_cast<decltype(found.parallelFor)>(
        dlsym(handle, "torch_parallel_for"));
  }
  if (found.api->major != 1 || !found.api->describe || !found.countThreads ||
      !found.parallelFor)
    throw std::runtime_error("this PyTorch lacks the C functions of 2.10");
  if (!torch)
    torch = new Torch(std::move(found));
}

void python::bindTensors(nb::module_ &module) {
  pthread_atfork(nullptr, nullptr, [] { hasForked = true; });
  module.def("connect_torch", connect, "exchange"_a, "library"_a, "classes"_a,
             "dtypes"_a, "make_on_cpu"_a, "make_on_gpu"_a, "observers"_a,
             "has_no_dual_level"_a, "is_grad_enabled"_a, "device_view"_a);
  nb::class_<TensorCall>(module, "TensorCall")
      .def(nb::init<decltype(TensorCall::areTensors), decltype(TensorCall::gpu),
                    decltype(TensorCall::orders), bool>(),
           "are_tensors"_a, "gpu"_a.none(), "orders"_a, "heeds_modes"_a);
}
