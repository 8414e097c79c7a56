//===- LoopShape.cpp - The choices behind a kernel's loops ----------------===//

#include "LoopShape.h"
#include "../Kernels.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::cwise;

/// The lanes that one register holds of the widest value.
static int64_t countRegisterLanes(low::KernelOp kernel,
                                  const CpuTarget &target) {
  unsigned bytes = getWidestStored(kernel);
  kernel.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      bytes = std::max(bytes, getStorageBytes(type));
  });
  return target.vectorBytes / bytes;
}

/// Apart from those of one element.
static bool hasAllAxes(low::LaunchOp launch, OpOperand &input) {
  return llvm::all_of(llvm::enumerate(launch.getExtents()), [&](auto extent) {
    return isOneInteger(extent.value()) ||
           llvm::is_contained(launch.getAxesOf(input), int64_t(extent.index()));
  });
}

static int64_t countFullInputs(low::LaunchOp launch) {
  return llvm::count_if(launch.getInputsMutable(), [&](OpOperand &input) {
    return hasAllAxes(launch, input);
  });
}

/// Several registers hide each other's latency, so a step takes two cache lines
/// of the widest operand, or one if the body is long enough to do that itself.
/// Memory also serves several inputs faster if they take turns by the line.
static int64_t chooseLanes(low::KernelOp kernel, low::LaunchOp launch,
                           const CpuTarget &target) {
  constexpr int64_t kMaxRegisters = 4;
  constexpr int64_t kLongCost = 256;
  int64_t cost = estimateCost(kernel.getBody());
  bool takesTurns = cost < cwrt::kCheapCost && !kernel.reduces() &&
                    countFullInputs(launch) > 1 &&
                    target.vectorBytes < cwrt::kLineBytes;
  unsigned bytes =
      cost >= kLongCost || takesTurns ? cwrt::kLineBytes : cwrt::kMaxStepBytes;
  return std::min<int64_t>(bytes / getWidestStored(kernel),
                           kMaxRegisters * countRegisterLanes(kernel, target));
}

static bool reducesNarrowTerms(low::KernelOp kernel) {
  return kernel.reduces() &&
         llvm::all_of(kernel.getInputArguments(), [&](BlockArgument input) {
           return 4 * getStorageBytes(input.getType()) <=
                  getWidestStored(kernel);
         });
}

/// The processor's own prefetcher stops at each page, and a long body leaves it
/// no room to start the next loads early.
static int64_t choosePrefetchBytes(const CpuTarget &target, int64_t inputs) {
  if (inputs <= 1)
    return 2048;
  // Further ahead, several inputs get in each other's way.
  return StringRef(target.cpu).starts_with("znver") ? 640 : 1024;
}

LoopShape::LoopShape(low::KernelOp kernel, low::LaunchOp launch,
                     const CpuTarget &target)
    : target(target), rank(std::ssize(launch.getExtents())),
      hasVariants(rank > 1 &&
                  estimateCost(kernel.getBody()) < cwrt::kCheapCost),
      hasNarrowTerms(reducesNarrowTerms(kernel)),
      lanes(chooseLanes(kernel, launch, target)), tailLanes(lanes) {
  if (hasVariants)
    tailLanes = std::min(lanes, (hasNarrowTerms ? 2 : 1) *
                                    countRegisterLanes(kernel, target));

  // Shuffles serve short inner axes that no output is reduced along.
  constexpr size_t kMaxShuffledInputs = 8;
  size_t count = kernel.getInputArguments().size();
  bool shuffles = hasVariants && !kernel.reduces() && count > 1 &&
                  count <= kMaxShuffledInputs;
  for (auto [input, argument] :
       llvm::zip_equal(launch.getInputsMutable(), kernel.getInputArguments())) {
    auto type = VectorType::get(lanes, getStorageType(argument.getType()));
    inputs.push_back({shuffles ? Shuffler::get(target, type) : std::nullopt,
                      !llvm::is_contained(launch.getAxesOf(input), rank - 1),
                      hasAllAxes(launch, input)});
  }
  prefetchBytes = choosePrefetchBytes(target, countFullInputs(launch));

  hasUsualVariant = llvm::any_of(
      inputs, [](const Input &input) { return input.shuffler.has_value(); });
  hasDirections = hasVariants && kernel.countReductions() == 1;
  if (hasUsualVariant || hasDirections)
    rowsAbreast = lanes / tailLanes;
}
