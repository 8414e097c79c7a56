//===- Backend.h - All that differs by target, in the compiler --*- C++ -*-===//
//
// The runtime has an interface of the same name, in lib/Runtime/Plan/Backend.h.
// cwise/Abi/Targets.def lists the implementations of both.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_TARGET_BACKEND_H
#define CWISE_TARGET_BACKEND_H

#include "cwise-c/Runtime.h"
#include "cwise/Target/CpuArch.h"
#include "cwise/Vectorize/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::cwise {

/// What a compilation produces.
enum class Format : uint8_t { Object, Assembly, LLVM, Ptx, Cubin, Spirv };

/// Whether `format` holds the device code alone, and no host code.
inline bool isDeviceCode(Format format) { return format > Format::LLVM; }

/// What the user has said about where the code is to run.
struct ArchRequest {
  /// The processor or GPU, as the user named it. Empty stands for the default.
  StringRef arch;
  /// Whether code for a device must run on other machines too.
  bool isPortable;
  /// Unless `isPortable`, an empty `arch` means that of the device with this
  /// number. A target without numbered devices ignores it.
  int device;
};

/// How a command keeps its arrays on a device, through the runtime's C API.
struct DeviceApi {
  /// DLPack's number for the device's memory.
  int32_t deviceType;
  CwiseStatus (*upload)(void *device, const void *host, size_t bytes);
  CwiseStatus (*download)(void *host, const void *device, size_t bytes);
  CwiseStatus (*timeRun)(CwiseEntry, const CwiseCall *, float *milliseconds);
};

class Backend {
public:
  /// Adds what its passes need beyond their dependent dialects.
  virtual void registerDialects(DialectRegistry &registry) const {}
  virtual void registerPasses() const = 0;

  /// The architecture of the kernels, which `addKernelPasses` is then given.
  virtual llvm::Expected<std::string> chooseArch(const ArchRequest &) const = 0;
  /// The processor of the host code.
  virtual llvm::Expected<CpuArch> chooseHostArch(const ArchRequest &) const = 0;

  /// Adds passes that refuse what this target cannot run. They see the program
  /// once all that can be a launch has become one.
  virtual void addLegalityPasses(OpPassManager &pm) const {}
  virtual PromoteNarrowFloatsPassOptions getNarrowFloatOptions() const {
    return {};
  }
  /// Adds the passes that turn each `cwl.kernel` of a bufferized program into a
  /// `cwl.code` and the functions that it names. They must leave no `scf` op.
  /// Device code goes into a `gpu.binary`.
  virtual void addKernelPasses(OpPassManager &pm, StringRef arch,
                               Format format) const = 0;

  /// Whether that `gpu.binary` can be in `format`.
  virtual bool canEmitDeviceCode(Format format) const { return false; }
  /// The files, apart from cwise's own, on which the kernels' code depends.
  virtual SmallVector<std::string> findLibraries() const { return {}; }
  /// Has `findLibraries` look into the Python packages in `folder` too.
  virtual void searchPythonPackages(StringRef folder) const {}
  /// Null for a target whose callers pass only host memory. Any other target
  /// has numbered devices, and its calls take a stream.
  virtual const DeviceApi *getDeviceApi() const { return nullptr; }
  /// What `cwise-run --list-devices` prints.
  virtual llvm::Expected<std::string> describeDevices() const {
    return llvm::createStringError("this target has no list of devices");
  }

protected:
  ~Backend() = default;
};

#define CWISE_TARGET(Name, text) const Backend &get##Name##Backend();
#include "cwise/Abi/Targets.def"

} // namespace mlir::cwise

#endif // CWISE_TARGET_BACKEND_H
