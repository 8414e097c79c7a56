//===- Dispatcher.cpp - Calls that need no Python code of ours ------------===//

#include "Dispatcher.h"
#include "Gil.h"
#include "Hooks.h"
#include "Tensors.h"
#include "Variant.h"
#include "cwise/Abi/FloatMode.h"

#include <nanobind/stl/optional.h>

#include <algorithm>

using namespace cwise;
using namespace cwise::python;
using namespace nb::literals;

/// A longer container is not looked into.
static constexpr Py_ssize_t kMaxItems = 64;

namespace {

/// A structure of `_tree.py`, which picks the leaves out of a value.
class Pattern {
public:
  explicit Pattern(nb::handle structure) {
    if (structure.is_none())
      return;
    if (!nb::isinstance<nb::tuple>(structure)) {
      kind = nb::hasattr(structure, "value") ? Kind::Static : Kind::Opaque;
      expected = structure.attr(kind == Kind::Static ? "value" : "kind");
      return;
    }
    kind = Kind::Container;
    expected = structure[0];
    for (nb::handle key : structure[1])
      keys.emplace_back(key);
    for (nb::handle child : structure[2])
      children.emplace_back(child);
  }

  /// Appends the leaves through `next`, and tells whether `value` fits. A null
  /// `value` stands for an empty dict.
  bool match(PyObject *value, PyObject **&next) const {
    if (!value)
      return children.empty();
    switch (kind) {
    case Kind::Leaf:
      *next++ = value;
      return true;
    case Kind::Static:
      return expected.is(value) ||
             (Py_TYPE(value) == Py_TYPE(expected.ptr()) &&
              (PyUnicode_CheckExact(value) || PyLong_CheckExact(value)) &&
              expected.equal(nb::handle(value)));
    case Kind::Opaque:
      return nb::handle(value).type().is(expected) && !isShortContainer(value);
    case Kind::Container:
      break;
    }
    return nb::handle(value).type().is(expected) &&
           (PyDict_CheckExact(value) ? matchDict(value, next)
                                     : matchSequence(value, next));
  }

  void traverse(Visitor &visit) const {
    visit(expected);
    for (const Pattern &child : children)
      child.traverse(visit);
  }

private:
  enum class Kind { Leaf, Static, Opaque, Container };

  static bool isShortContainer(PyObject *value) {
    return (PyTuple_CheckExact(value) || PyList_CheckExact(value) ||
            PyDict_CheckExact(value)) &&
           PyObject_Length(value) <= kMaxItems;
  }

  bool matchSequence(PyObject *value, PyObject **&next) const {
    if (Py_SIZE(value) != std::ssize(children))
      return false;
    PyObject **items = PySequence_Fast_ITEMS(value);
    return std::ranges::all_of(children, [&](const Pattern &child) {
      return child.match(*items++, next);
    });
  }

  bool matchDict(PyObject *value, PyObject **&next) const {
    if (PyDict_GET_SIZE(value) != std::ssize(children))
      return false;
    PyObject *key = nullptr, *item = nullptr;
    size_t index = 0;
    for (Py_ssize_t at = 0; PyDict_Next(value, &at, &key, &item); ++index)
      if (!keys[index].match(key, next) || !children[index].match(item, next))
        return false;
    return true;
  }

  Kind kind = Kind::Leaf;
  /// The static value, or else the class.
  nb::object expected;
  std::vector<Pattern> keys, children;
};

/// Null if the call does not suit, or if an index is out of bounds. Such a
/// program has written nothing, and the general path lets NumPy raise.
nb::object callProgram(const Variant &variant,
                       const std::optional<TensorCall> &tensors,
                       Variant::Arguments arguments, Arena &arena) {
  try {
    return tensors ? tensors->run(variant, arguments, arena)
                   : variant.call(arguments, arena);
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_IndexError))
      throw;
    return {};
  }
}

nb::object runDelegate(nb::handle delegate, PyObject *arguments,
                       PyObject *keywords) {
  return nb::isinstance<HookedCall>(delegate)
             ? nb::inst_ptr<HookedCall>(delegate)->run(arguments, keywords)
             : own(callPython(PyObject_Call, delegate.ptr(), arguments,
                              keywords));
}

/// What `_call` returns to have a callable take the call over, in the caller's
/// own floating-point mode.
struct Delegation {
  nb::object delegate;
};

/// The calls that a variant serves, by its program or else by running Python.
struct Route {
  /// Of the positional arguments and the keywords. Without them, the arguments
  /// are the leaves.
  std::optional<std::pair<Pattern, Pattern>> patterns;
  nb::object variant;
  /// None, a `HookedCall`, or any other callable that takes the call over.
  nb::object delegate;
  std::optional<TensorCall> tensors;

  void traverse(Visitor &visit) const {
    visit(variant, delegate);
    if (patterns) {
      patterns->first.traverse(visit);
      patterns->second.traverse(visit);
    }
  }

  /// Null if the call does not suit.
  nb::object call(PyObject *arguments, PyObject *keywords) const {
    const Variant &chosen = *nb::inst_ptr<Variant>(variant);
    Arena arena;
    Variant::Arguments leaves = getItems(arguments);
    // Held, since another thread may take them out of their lists.
    nb::object held;
    if (patterns) {
      std::span found = arena.take<PyObject *>(chosen.types.size());
      PyObject **next = found.data();
      if (!patterns->first.match(arguments, next) ||
          !patterns->second.match(keywords, next))
        return {};
      held = Values(found, {}, 0, arena).toTuple();
      leaves = found;
    } else if (keywords && PyDict_GET_SIZE(keywords) != 0) {
      return {};
    }
    if (delegate.is_none())
      return callProgram(chosen, tensors, leaves, arena);
    if (tensors ? !tensors->suits(chosen, leaves, arena)
                : !chosen.suits(leaves, /*admitsDevice=*/false, arena))
      return {};
    // What the function takes out of a list must be its own, to free or reuse.
    held.reset();
    return runDelegate(delegate, arguments, keywords);
  }
};

/// The base of callables. A call that no route serves goes to their `_call`,
/// which returns the result or a `Delegation`.
struct Dispatcher {
  void traverse(Visitor &visit) const { visit(routes); }

  nb::tuple routes;
};

} // namespace

static nb::object callGeneral(nb::handle self, PyObject *arguments,
                              PyObject *keywords) {
  nb::object general = self.attr("_call");
  // A trace's constants outlast the caller's floating-point mode.
  cwrt::DefaultFloatMode mode;
  return own(callPython(PyObject_Call, general.ptr(), arguments, keywords));
}

static PyObject *dispatch(PyObject *self, PyObject *arguments,
                          PyObject *keywords) {
  return catchErrors([&] {
    if (nb::inst_ready(self)) {
      // Held, since another thread may replace them.
      nb::tuple routes = nb::inst_ptr<Dispatcher>(self)->routes;
      for (nb::handle route : routes)
        if (nb::object result =
                nb::inst_ptr<Route>(route)->call(arguments, keywords))
          return result;
    }
    nb::object result = callGeneral(self, arguments, keywords);
    return nb::isinstance<Delegation>(result)
               ? runDelegate(nb::inst_ptr<Delegation>(result)->delegate,
                             arguments, keywords)
               : result;
  });
}

void python::bindDispatcher(nb::module_ &module) {
  module.attr("MAX_ITEMS") = kMaxItems;
  nb::class_<Route>(module, "Route", makeTraversable<Route>())
      .def(
          "__init__",
          [](Route *self, nb::handle structure, const Variant &variant,
             nb::object delegate, std::optional<TensorCall> tensors) {
            new (self) Route{std::nullopt, nb::find(variant),
                             std::move(delegate), std::move(tensors)};
            if (!structure.is_none())
              self->patterns.emplace(Pattern(structure[2][0]),
                                     Pattern(structure[2][1]));
          },
          "structure"_a.none(), "variant"_a, "delegate"_a.none(),
          "tensors"_a.none())
      .def("call", [](const Route &self, const nb::tuple &arguments) {
        nb::object result = self.call(arguments.ptr(), nullptr);
        return result ? result : nb::none();
      });

  nb::class_<Delegation>(module, "Delegation")
      .def(nb::init<nb::object>())
      .def("run", [](const Delegation &self, const nb::tuple &arguments,
                     const nb::dict &keywords) {
        return runDelegate(self.delegate, arguments.ptr(), keywords.ptr());
      });
  // Python would otherwise look `__call__` up on each call.
  module.def("bypass_python_call", [](const nb::type_object &subclass) {
    if (!PyType_IsSubtype(
            reinterpret_cast<PyTypeObject *>(subclass.ptr()),
            reinterpret_cast<PyTypeObject *>(nb::type<Dispatcher>().ptr())))
      throw nb::type_error("expected a subclass of Dispatcher");
    reinterpret_cast<PyTypeObject *>(subclass.ptr())->tp_call = dispatch;
  });

  static const PyType_Slot kSlots[] = {
      {Py_tp_call, reinterpret_cast<void *>(dispatch)},
      makeTraversalSlot<Dispatcher>(),
      {0, nullptr}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(kSlots))
      .def(nb::init<>())
      .def("_serve", [](Dispatcher &self, const nb::tuple &routes) {
        for (nb::handle route : routes)
          nb::cast<const Route &>(route);
        self.routes = routes;
      });
}
