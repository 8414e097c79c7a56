//===- Module.cpp - The extension module, over the C API ------------------===//

#define CWISE_IMPORTS_NUMPY
#include "Dispatcher.h"
#include "Gil.h"
#include "Hooks.h"
#include "Memory.h"
#include "Tensors.h"
#include "Variant.h"
#include "cwise/Abi/FloatMode.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>

using namespace cwise::python;
using namespace nb::literals;

namespace {

struct CompileError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Module {
  std::unique_ptr<CwiseModule, void (*)(CwiseModule *)> handle;
};

} // namespace

static void check(CwiseError *error) {
  std::unique_ptr<CwiseError, void (*)(CwiseError *)> owner(error,
                                                            cwiseErrorDestroy);
  if (!error)
    return;
  CwiseStatus status = cwiseErrorGetStatus(error);
  if (status == CWISE_BAD_ARGUMENT)
    throw CompileError(cwiseErrorGetMessage(error));
  // After an interrupt, a signal handler has set its own exception.
  if (status == CWISE_OUT_OF_MEMORY)
    PyErr_SetString(PyExc_MemoryError, cwiseErrorGetMessage(error));
  nb::raise_python_error();
}

/// Calls a slow function of the compiler without the GIL.
template <typename Function, typename... Arguments>
static void callCompiler(Function function, Arguments... arguments) {
  check([&] {
    Unlocked unlocked;
    return function(arguments...);
  }());
}

static void bindCompiler(nb::module_ &module) {
  [[maybe_unused]] nb::exception<CompileError> error(module, "CompileError",
                                                     PyExc_RuntimeError);
  module.def("elementwise_ops", [] {
    std::vector<std::string> names;
    while (const char *name = cwiseGetElementwiseOpName(names.size()))
      names.emplace_back(name);
    return names;
  });
  module.def("add_package_folder", [](const nb::bytes &folder) {
    cwiseAddPythonPackageFolder(folder.c_str());
  });
  module.def("list_targets", [] {
    std::vector<std::pair<std::string, bool>> targets;
    for (int32_t index = 0; cwiseGetTargetName(index); ++index)
      targets.emplace_back(cwiseGetTargetName(index),
                           cwiseTargetHasDevices(index));
    return targets;
  });
  module.def("fingerprint", [](const char *target) {
    std::array<uint8_t, CWISE_FINGERPRINT_BYTES> hash;
    check(cwiseGetFingerprint(target, hash.data()));
    return nb::bytes(hash.data(), hash.size());
  });

  nb::class_<Program>(module, "Program", nb::is_weak_referenceable())
      .def(nb::new_([](const nb::bytes &object) {
        CwiseProgram *program = nullptr;
        callCompiler(cwiseProgramLoad, object.c_str(), object.size(), &program);
        return Program{{program, cwiseProgramDestroy}};
      }))
      .def("get_object", [](const Program &self) {
        size_t size = 0;
        const char *object = cwiseProgramGetObject(self.handle.get(), &size);
        return nb::bytes(object, size);
      });

  nb::class_<Module>(module, "Module")
      .def(nb::new_([](const nb::bytes &source, const char *entry) {
        CwiseModule *parsed = nullptr;
        callCompiler(cwiseModuleParse, source.c_str(), source.size(), "<mlir>",
                     entry, &parsed);
        return Module{{parsed, cwiseModuleDestroy}};
      }))
      .def("get_argument_types",
           [](const Module &self) {
             std::vector<std::pair<nb::object, int>> types;
             CwiseModule *handle = self.handle.get();
             for (int at = 0; at < cwiseModuleGetArgumentCount(handle); ++at) {
               CwiseTensor type;
               check(cwiseModuleGetArgumentType(handle, at, &type));
               types.emplace_back(getDtype(type.typeCode, type.typeBits),
                                  type.rank);
             }
             return types;
           })
      .def("count_results",
           [](const Module &self) {
             return cwiseModuleGetResultCount(self.handle.get());
           })
      .def("set_ranks",
           [](Module &self, const std::vector<int64_t> &ranks) {
             callCompiler(cwiseModuleSetRanks, self.handle.get(), ranks.data(),
                          ranks.size());
           })
      .def("differentiate",
           [](Module &self) {
             callCompiler(cwiseModuleDifferentiate, self.handle.get());
           })
      .def("print",
           [](Module &self) {
             const char *text = nullptr;
             callCompiler(cwiseModulePrint, self.handle.get(), &text);
             return std::string(text);
           })
      .def("compile", [](const Module &self, const char *target) {
        CwiseProgram *program = nullptr;
        callCompiler(cwiseModuleCompile, self.handle.get(), target, &program);
        return Program{{program, cwiseProgramDestroy}};
      });
}

static void bindLaunchLog(nb::module_ &module) {
  using Launches = std::vector<std::tuple<std::string, double, double>>;
  // Filled without the GIL.
  static thread_local Launches log;
  module.def("log_launches", [](bool isWanted) {
    auto append = [](void *, const char *lines, double bytes, double seconds) {
      log.emplace_back(lines, bytes, seconds);
    };
    cwiseObserveLaunches(isWanted ? +append : nullptr, nullptr);
  });
  module.def("take_launches", [] { return std::exchange(log, {}); });
}

static void bindCalls(nb::module_ &module) {
  nb::class_<Prologue>(module, "Prologue")
      .def(nb::init<nb::tuple, decltype(Prologue::steps),
                    decltype(Prologue::results)>(),
           "constants"_a, "steps"_a, "results"_a);

  nb::class_<Variant>(module, "Variant", makeTraversable<Variant>())
      .def(nb::init<decltype(Variant::program), decltype(Variant::types),
                    decltype(Variant::extents), decltype(Variant::prologue),
                    decltype(Variant::inputs), decltype(Variant::outputs),
                    nb::object, bool, decltype(Variant::guards), bool, bool,
                    bool>(),
           "program"_a.none(), "types"_a, "extents"_a, "prologue"_a.none(),
           "inputs"_a, "outputs"_a, "pack"_a.none(), "may_keep_gil"_a,
           "guards"_a, "needs_c_order"_a, "needs_contiguous"_a,
           "needs_quiet_errstate"_a)
      .def(
          "run",
          [](const Variant &self, const nb::tuple &arguments, nb::handle place,
             int32_t device, uintptr_t stream,
             bool mayStop) -> std::optional<nb::list> {
            Arena arena;
            std::optional<Values> values;
            Uninterruptible scope(!mayStop);
            self.run(getItems(arguments.ptr()),
                     place.is_none() ? Placement()
                                     : Placement{device, stream, place},
                     arena, values);
            if (!values)
              return std::nullopt;
            return nb::list(values->toTuple());
          },
          "arguments"_a, "place"_a = nb::none(), "device"_a = 0, "stream"_a = 0,
          "may_stop"_a = true);

  module.def("call_in_default_float_mode", [](nb::handle function) {
    cwrt::DefaultFloatMode mode;
    return own(callPython(PyObject_CallNoArgs, function.ptr()));
  });
  module.def("from_dlpack", fromDlpack);
  module.def("is_versioned", isVersioned);
  // NOLINTBEGIN(performance-no-int-to-ptr): libraries name a stream so.
  module.def(
      "order_streams", [](int32_t device, uintptr_t earlier, uintptr_t later) {
        check(cwiseCudaOrderStreams(device, reinterpret_cast<void *>(earlier),
                                    reinterpret_cast<void *>(later)));
      });
  module.def("synchronize", [](int32_t device, uintptr_t stream) {
    check([&] {
      Unlocked unlocked;
      return cwiseCudaSynchronize(device, reinterpret_cast<void *>(stream));
    }());
  });
  // NOLINTEND(performance-no-int-to-ptr)
  module.def("set_threads", cwiseSetThreads, nb::call_guard<Unlocked>());
  module.def("release_memory", cwiseReleaseMemory);
}

NB_MODULE(_core, module) {
  if (PyArray_ImportNumPyAPI() < 0)
    nb::raise_python_error();
  // Other libraries' caches keep jitted functions alive at exit.
  nb::set_leak_warnings(false);
  cwiseSetInterruptCheck(Unlocked::checkSignals);
  Py_AtExit(cwiseStopCompiler);
  module.attr("version") = cwiseGetVersion();
  bindCompiler(module);
  bindGuards(module);
  bindCalls(module);
  bindLaunchLog(module);
  bindMemory(module);
  bindHooks(module);
  bindTensors(module);
  bindDispatcher(module);
}
