//===- Hooks.cpp - What rewritten code asks before each step --------------===//

#include "Hooks.h"
#include "Gil.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

using namespace cwise;
using namespace cwise::python;
using namespace nb::literals;

/// Work on less is left to NumPy, which would be done before it was recorded.
static constexpr double kLargeBytes = 384 << 10;
/// After so many visits with no work for cwise, a loop or a helper runs as it
/// was written.
static constexpr int kMaxIdleVisits = 6;

namespace {

using Operands = std::span<PyObject *>;

/// When a site has something to tell, even though nothing is pending.
enum class Filter { Never, LargeArrays, LargeTarget, Call, Binding, Loop };

struct Site {
  Filter filter;
  /// The observer's method.
  nb::str handler;
  /// The code of the function that was last followed here, and as rewritten.
  nb::object followed = {}, rewritten = {};
};

/// The state of one hooked call.
struct Activation {
  nb::handle getObserver() {
    if (!observer)
      observer = own(
          callPython(PyObject_CallOneArg, open.ptr(), nb::find(*this).ptr()));
    return observer;
  }

  /// Counts a visit, and tells whether too many have passed with no work.
  bool isIdle(const Site *site) {
    auto visits = std::ranges::find(idleVisits, site, &Visits::first);
    if (visits == idleVisits.end())
      visits = idleVisits.emplace(visits, site, 0);
    return ++visits->second > kMaxIdleVisits;
  }

  nb::object open;
  bool seesAll;
  nb::object observer = {};
  /// Whether some arrays are not filled yet.
  bool isPending = false;
  /// Whether dropping an object may run Python code, which no hook would see.
  bool hasFinalizers = false;
  using Visits = std::pair<const Site *, int>;
  std::vector<Visits> idleVisits = {};
};

} // namespace

/// Holds the `Activation`. Unlike a thread's variable, it follows greenlets.
static PyObject *currentActivation = nullptr;
/// The classes of `np.add` and of `np.sum`, and the builtin `abs`.
static PyTypeObject *ufuncType = nullptr;
static PyTypeObject *dispatchedType = nullptr;
/// The class of a bound slot, such as `array.__add__`.
static PyTypeObject *boundSlotType = nullptr;
static PyObject *absolute = nullptr;

//===----------------------------------------------------------------------===//
// Filters
//===----------------------------------------------------------------------===//

static bool isInert(PyObject *value) {
  return PyFloat_CheckExact(value) || PyLong_CheckExact(value) ||
         PyBool_Check(value) || PyComplex_CheckExact(value) ||
         value == Py_None || PyUnicode_CheckExact(value) ||
         PyRange_Check(value);
}

static bool isOfPythonClass(PyObject *value) {
  return PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_HEAPTYPE);
}

namespace {
/// The size of what some arrays broadcast to.
class Extent {
public:
  /// Looks into a method's owner, and into the arguments of `f(*args)`.
  void add(PyObject *value, bool mayDescend = true) {
    if (isInert(value))
      return;
    if (PyArray_Check(value))
      addArray(asArray(value));
    else if (PyCFunction_Check(value) && PyCFunction_GET_SELF(value))
      add(PyCFunction_GET_SELF(value), /*mayDescend=*/false);
    else if (mayDescend &&
             (PyTuple_CheckExact(value) || PyList_CheckExact(value)))
      for (PyObject *item : std::span(PySequence_Fast_ITEMS(value),
                                      std::min(Py_SIZE(value), kMaxItems)))
        add(item, /*mayDescend=*/false);
    else
      hasObjects |= isOfPythonClass(value);
  }

  void dropOuterAxes(int count) { rank = std::max(rank - count, 0); }

  bool isLarge() const {
    double bytes = double(itemBytes);
    for (int axis = 0; axis < rank; ++axis)
      bytes *= double(sizes[axis]);
    return bytes >= kLargeBytes;
  }

  /// Whether any value may be another library's array.
  bool hasObjects = false;

private:
  static constexpr Py_ssize_t kMaxItems = 16;

  void addArray(PyArrayObject *array) {
    itemBytes = std::max(itemBytes, PyArray_ITEMSIZE(array));
    int own = PyArray_NDIM(array);
    for (; rank < own; ++rank)
      sizes[rank] = 1;
    for (int axis = 0; axis < own; ++axis)
      sizes[axis] = std::max(sizes[axis], PyArray_DIM(array, own - 1 - axis));
  }

  /// From the last axis on.
  std::array<npy_intp, NPY_MAXDIMS> sizes;
  int rank = 0;
  npy_intp itemBytes = 0;
};
} // namespace

static Extent measure(Operands operands) {
  Extent extent;
  for (PyObject *operand : operands)
    extent.add(operand);
  return extent;
}

/// Whether `owner[key]` may be large. A loop that fills an array row by row
/// would otherwise ask about each row.
static bool isLargeTarget(PyObject *owner, PyObject *key) {
  Extent extent;
  extent.add(owner);
  Operands items = PyTuple_CheckExact(key)
                       ? Operands(PySequence_Fast_ITEMS(key), Py_SIZE(key))
                       : Operands(&key, 1);
  auto isIndex = [](PyObject *item) { return PyLong_CheckExact(item); };
  auto rest = std::ranges::find_if_not(items, isIndex);
  if (PyArray_CheckExact(owner) &&
      std::all_of(rest, items.end(), [&](PyObject *item) {
        return isIndex(item) || PySlice_Check(item);
      }))
    extent.dropOuterAxes(int(rest - items.begin()));
  return extent.isLarge();
}

static bool hasCallback(PyObject *value) {
  if (!PyType_SUPPORTS_WEAKREFS(Py_TYPE(value)))
    return false;
  auto *reference = reinterpret_cast<PyWeakReference *>(
      *PyObject_GET_WEAKREFS_LISTPTR(value));
  for (; reference; reference = reference->wr_next)
    if (reference->wr_callback)
      return true;
  return false;
}

/// Whether dropping `value` may run Python code. A `traverseproc`, whose
/// `budget` is the number of objects that may still be looked at.
static int mayFinalize(PyObject *value, void *budget) {
  if (isInert(value) || PyType_Check(value) || PyModule_Check(value) ||
      PyFunction_Check(value) || PyCFunction_Check(value))
    return 0;
  if (--*static_cast<int *>(budget) < 0)
    return -1;
  PyTypeObject *type = Py_TYPE(value);
  if ((type->tp_finalize && (isOfPythonClass(value) || PyGen_Check(value))) ||
      hasCallback(value))
    return 1;
  return PyObject_IS_GC(value) ? type->tp_traverse(value, mayFinalize, budget)
                               : 0;
}

static bool mayFinalize(PyObject *value) {
  if (PyArray_CheckExact(value))
    return hasCallback(value);
  int budget = 48;
  return mayFinalize(value, &budget) > 0;
}

static bool mayBeCompiled(PyObject *callee) {
  PyObject *owner =
      PyCFunction_Check(callee) ? PyCFunction_GET_SELF(callee) : nullptr;
  return Py_IS_TYPE(callee, ufuncType) || Py_IS_TYPE(callee, dispatchedType) ||
         callee == absolute ||
         (owner && (PyArray_CheckExact(owner) || Py_IS_TYPE(owner, ufuncType)));
}

/// Its result is larger than what its operands broadcast to.
static bool isOuter(PyObject *callee) {
  return PyCFunction_Check(callee) &&
         std::string_view("outer") ==
             reinterpret_cast<PyCFunctionObject *>(callee)->m_ml->ml_name;
}

static bool mayBeFollowed(PyObject *callee) {
  if (!PyFunction_Check(callee))
    return PyMethod_Check(callee) ||
           (isOfPythonClass(callee) && !PyType_Check(callee));
  // Small functions call NumPy's Python often enough to notice the asking.
  PyObject *module = PyFunction_GET_MODULE(callee);
  return !module || !PyUnicode_Check(module) ||
         PyUnicode_CompareWithASCIIString(module, "numpy") != 0;
}

static bool isOfInterest(const Site &site, Operands operands,
                         Activation &activation) {
  if (site.filter == Filter::Binding) {
    bool isNew = !activation.hasFinalizers && mayFinalize(operands[0]);
    activation.hasFinalizers |= isNew;
    return isNew && activation.isPending;
  }
  if (activation.seesAll)
    return true;
  if (activation.isPending)
    return operands.empty() || !std::ranges::all_of(operands, isInert);
  if (site.filter == Filter::Never)
    return false;
  if (site.filter == Filter::LargeArrays)
    return measure(operands).isLarge();
  if (site.filter == Filter::LargeTarget)
    return isLargeTarget(operands[1], operands[2]);
  if (mayBeCompiled(operands[0]) || Py_IS_TYPE(operands[0], boundSlotType)) {
    Extent extent = measure(operands);
    return extent.isLarge() || extent.hasObjects || isOuter(operands[0]);
  }
  return mayBeFollowed(operands[0]) &&
         (!activation.isIdle(&site) || measure(operands).isLarge());
}

//===----------------------------------------------------------------------===//
// Hooks
//===----------------------------------------------------------------------===//

/// The same function over other code, with its globals, cells and defaults.
static nb::object makeTwin(nb::handle function, nb::handle code) {
  if (!PyFunction_Check(function.ptr()) || !PyCode_Check(code.ptr()))
    throw nb::type_error("expected a function and a code object");
  auto *original = reinterpret_cast<PyFunctionObject *>(function.ptr());
  nb::object twin = own(PyFunction_NewWithQualName(
      code.ptr(), original->func_globals, original->func_qualname));
  auto orNone = [](PyObject *value) { return value ? value : Py_None; };
  if (PyFunction_SetClosure(twin.ptr(), orNone(original->func_closure)) < 0 ||
      PyFunction_SetDefaults(twin.ptr(), orNone(original->func_defaults)) < 0 ||
      PyFunction_SetKwDefaults(twin.ptr(), orNone(original->func_kwdefaults)) <
          0)
    nb::raise_python_error();
  return twin;
}

static nb::object tell(Activation &activation, nb::handle site,
                       Operands operands) {
  Arena arena;
  std::span arguments = arena.take<PyObject *>(operands.size() + 2);
  arguments[0] = activation.getObserver().ptr();
  arguments[1] = site.ptr();
  std::ranges::copy(operands, arguments.begin() + 2);
  return own(callPython(PyObject_VectorcallMethod,
                        nb::inst_ptr<Site>(site)->handler.ptr(),
                        arguments.data(), arguments.size(), nullptr));
}

/// Whether the loop is to go on as it was written.
static bool leavesLoop(Activation &activation, nb::handle site,
                       Operands operands) {
  if (activation.seesAll || activation.isPending)
    return tell(activation, site, operands).is(Py_True);
  return activation.isIdle(nb::inst_ptr<Site>(site));
}

/// What the observer would call in place of `callee`, if the site has followed
/// its code before, and else null. Libraries make hundreds of such calls.
static nb::object followAgain(const Site &site, PyObject *callee) {
  if (PyMethod_Check(callee)) {
    nb::object twin = followAgain(site, PyMethod_GET_FUNCTION(callee));
    return twin ? own(PyMethod_New(twin.ptr(), PyMethod_GET_SELF(callee)))
                : twin;
  }
  if (!PyFunction_Check(callee) ||
      !site.followed.is(PyFunction_GET_CODE(callee)))
    return {};
  return makeTwin(callee, site.rewritten);
}

static PyObject *hook(PyObject *self, PyObject *tuple) {
  return catchErrors([&]() -> nb::object {
    if (!PyTuple_CheckExact(tuple))
      throw nb::type_error("a site takes a tuple");
    PyObject *current = nullptr;
    PyContextVar_Get(currentActivation, nullptr, &current);
    nb::object held = nb::steal(current);
    const Site &site = *nb::inst_ptr<Site>(self);
    Activation *activation = held ? nb::inst_ptr<Activation>(held) : nullptr;
    if (site.filter == Filter::Loop)
      return nb::bool_(!activation ||
                       leavesLoop(*activation, self, getItems(tuple)));

    nb::object operands = nb::borrow(tuple);
    if (activation && isOfInterest(site, getItems(tuple), *activation)) {
      nb::object twin;
      if (site.followed && !activation->seesAll)
        twin = followAgain(site, getItems(tuple)[0]);
      if (twin)
        Py_SETREF(getItems(tuple)[0], twin.release().ptr());
      else if (nb::object other = tell(*activation, self, getItems(tuple));
               !other.is_none())
        operands = own(PySequence_Tuple(nb::list(other).ptr()));
    }
    // Unpacking pushes the last one first. Nobody else has seen the tuple.
    std::ranges::reverse(getItems(operands.ptr()));
    return operands;
  });
}

nb::object HookedCall::run(nb::handle arguments, nb::handle keywords) const {
  nb::object held = nb::cast(Activation{open, seesAll});
  Activation &activation = *nb::inst_ptr<Activation>(held);
  if (seesAll)
    activation.getObserver();
  nb::object token = own(PyContextVar_Set(currentActivation, held.ptr()));
  nb::object result = nb::steal(callPython(PyObject_Call, function.ptr(),
                                           arguments.ptr(), keywords.ptr()));
  std::optional<nb::python_error> error;
  if (!result)
    error.emplace();
  if (PyContextVar_Reset(currentActivation, token.ptr()) < 0)
    nb::raise_python_error();
  // The observer refers to the activation, so this also breaks their cycle.
  if (nb::object observer = std::move(activation.observer))
    own(callPython(PyObject_CallMethodOneArg, observer.ptr(),
                   nb::str("close").ptr(),
                   error ? error->value().ptr() : Py_None));
  if (error)
    throw std::move(*error);
  return result;
}

void python::bindHooks(nb::module_ &module) {
  currentActivation = own(PyContextVar_New("cwise", nullptr)).release().ptr();
  nb::module_ numpy = nb::module_::import_("numpy");
  ufuncType = Py_TYPE(nb::getattr(numpy, "add").ptr());
  dispatchedType = Py_TYPE(nb::getattr(numpy, "sum").ptr());
  boundSlotType = Py_TYPE(nb::getattr(nb::none(), "__eq__").ptr());
  absolute = nb::getattr(nb::module_::import_("builtins"), "abs").ptr();

  nb::enum_<Filter>(module, "Filter")
      .value("NEVER", Filter::Never)
      .value("LARGE_ARRAYS", Filter::LargeArrays)
      .value("LARGE_TARGET", Filter::LargeTarget)
      .value("CALL", Filter::Call)
      .value("BINDING", Filter::Binding)
      .value("LOOP", Filter::Loop);

  static const PyType_Slot kSlots[] = {
      {Py_mp_subscript, reinterpret_cast<void *>(hook)}, {0, nullptr}};
  nb::class_<Site>(module, "Site", nb::type_slots(kSlots))
      .def(nb::init<Filter, nb::str>())
      .def("note_followed",
           [](Site &self, nb::object code, nb::object rewritten) {
             self.followed = std::move(code);
             self.rewritten = std::move(rewritten);
           });

  nb::class_<Activation>(module, "Activation")
      .def_rw("is_pending", &Activation::isPending)
      .def_ro("has_finalizers", &Activation::hasFinalizers)
      .def("is_idle", &Activation::isIdle)
      .def("note_work", [](Activation &self) { self.idleVisits.clear(); });

  nb::class_<HookedCall>(module, "HookedCall", makeTraversable<HookedCall>())
      .def(nb::init<nb::object, nb::object, bool>(), "function"_a, "open"_a,
           "sees_all"_a)
      .def("run", [](const HookedCall &self, const nb::tuple &arguments,
                     const nb::dict &keywords) {
        return self.run(arguments, keywords);
      });

  module.def("make_twin", makeTwin);
  module.def("is_large", [](const nb::tuple &values) {
    return measure(getItems(values.ptr())).isLarge();
  });
}
