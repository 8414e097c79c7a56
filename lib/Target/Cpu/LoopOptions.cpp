//===- LoopOptions.cpp - The choices behind a kernel's loops --------------===//

#include "LoopOptions.h"
#include "Tuning.h"
#include "cwise/Abi/CpuKernel.h"
#include "cwise/Kernel/Kernels.h"
#include "cwise/Vectorize/Widen.h"

using namespace mlir;
using namespace mlir::cwise;

/// Returns how many of the kernel's widest values fit one register.
static int64_t countRegisterLanes(cwl::KernelOp kernel,
                                  const CpuArch &processor) {
  unsigned bytes = getWidestStored(kernel);
  kernel.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      bytes = std::max(bytes, getStorageBytes(type));
  });
  return processor.vectorBytes / bytes;
}

/// A vector spans two cache lines of the widest operand, so that its registers
/// hide each other's latency. With AVX-512, a long body hides that itself, and
/// takes one register.
static int64_t chooseLanes(cwl::KernelOp kernel, const CpuArch &processor) {
  bool isOneRegister = processor.vectorBytes == cwrt::kCacheLineBytes &&
                       cwl::estimateCost(kernel.getBody()) >= tuning::kLongCost;
  unsigned bytes =
      isOneRegister ? cwrt::kCacheLineBytes : cwrt::kMaxVectorBytes;
  return std::min<int64_t>(bytes / getWidestStored(kernel),
                           tuning::kMaxRegisters *
                               countRegisterLanes(kernel, processor));
}

static bool reducesSmallTerms(cwl::KernelOp kernel) {
  return kernel.reduces() &&
         llvm::all_of(kernel.getInputArguments(), [&](BlockArgument input) {
           return 4 * getStorageBytes(input.getType()) <=
                  getWidestStored(kernel);
         });
}

/// A kernel that reduces keeps its versions even for one row, since they decide
/// the order of its sums.
static bool needsVersions(cwl::KernelOp kernel,
                          const cwl::LaunchTraits &traits) {
  bool mayHaveShortRows =
      traits.rank > 1 && (kernel.reduces() || !traits.isOneRow());
  return mayHaveShortRows && !traits.runsPerRow &&
         cwl::estimateCost(kernel.getBody()) < tuning::kCheapCost;
}

static bool isStageOverPoints(const cwl::LaunchTraits &traits) {
  return traits.rowLoops != 0 && !traits.runsPerRow;
}

LoopOptions::LoopOptions(cwl::KernelOp kernel, const cwl::LaunchTraits &traits,
                         const CpuArch &processor)
    : processor(processor), rank(traits.rank),
      hasVersions(needsVersions(kernel, traits)),
      hasSmallTerms(reducesSmallTerms(kernel)),
      prefetchesTiles(isStageOverPoints(traits)),
      lanes(chooseLanes(kernel, processor)), tailLanes(lanes) {
  if (hasVersions)
    tailLanes = std::min(lanes, (hasSmallTerms ? 2 : 1) *
                                    countRegisterLanes(kernel, processor));

  // Shuffles serve short inner axes that no output is reduced along.
  size_t count = kernel.getInputArguments().size();
  bool shuffles = hasVersions && !kernel.reduces() && count > 1 &&
                  count <= tuning::kMaxShuffledInputs;
  for (auto [input, argument] :
       llvm::zip(traits.operands, kernel.getInputArguments())) {
    auto type = VectorType::get(lanes, getStorageType(argument.getType()));
    inputs.push_back({shuffles ? Shuffler::get(processor, type) : std::nullopt,
                      traits.lacksLastLoop(input), input.loops == 0,
                      traits.reducesRows && traits.isPerRow(input)});
  }

  hasShuffles = llvm::any_of(
      inputs, [](const Input &input) { return input.shuffler.has_value(); });
  bool isStageOnInnerRows =
      isStageOverPoints(traits) && traits.hasInnermostRows();
  hasCommonLayoutVersion =
      hasShuffles || (isStageOnInnerRows && !traits.reducesRows);
  hasDirectionVersions = traits.reducesRows
                             ? hasVersions || isStageOnInnerRows
                             : hasVersions && !hasCommonLayoutVersion &&
                                   kernel.countReductions() == 1;
  if (hasShuffles || hasDirectionVersions)
    rowsPerIteration = lanes / tailLanes;
}
