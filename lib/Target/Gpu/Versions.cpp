//===- Versions.cpp - Which functions a GPU kernel gets -------------------===//

#include "Versions.h"
#include "cwise/Abi/GpuParameters.h"
#include "cwise/Vectorize/Widen.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::GpuVersion;

/// The bytes that each thread keeps in flight. With 1,536 threads on a
/// multiprocessor that is 48 KB, which an H100 needs to reach its bandwidth.
static constexpr int64_t kBytesInFlight = 32;
static constexpr int64_t kMaxUnroll = 8;
/// Two vectors of each of this many inputs fit the registers.
static constexpr size_t kFewInputs = 3;
/// Below this cost, a body needs few registers besides its inputs.
static constexpr int64_t kShortCost = 32;
/// From this cost on, arithmetic sets the pace, and a body is too long to be
/// repeated.
static constexpr int64_t kLongCost = 96;
/// Beyond these, addresses take so much code that only the plainest version is
/// built.
static constexpr int64_t kMaxUnrolledRank = 6;
static constexpr size_t kMaxTiledInputs = 4;
/// The most shared memory for tiles. With their padding they fit the 32 KiB
/// that OpenCL promises.
static constexpr int64_t kMaxTileBytes = 24 << 10;
/// The most points of a row that a thread holds, and the most registers that
/// the inputs and the reduced outputs may take for them.
static constexpr int64_t kMaxHeldPoints = 32;
static constexpr int64_t kMaxHeldRegisters = 128;
/// With more calls of the math library, a thread holds a quarter as many
/// points.
static constexpr int64_t kMaxHeldCalls = 2;

SmallVector<int64_t> cwise::findGathered(cwl::KernelOp kernel,
                                         const cwl::LaunchTraits &traits) {
  return llvm::filter_to_vector(
      llvm::seq(std::ssize(kernel.getInputArguments())),
      [&](int64_t input) { return !traits.isFull(traits.operands[input]); });
}

/// How many points of a row each thread of a row kernel holds.
static int64_t countHeldPoints(cwl::KernelOp kernel,
                               const cwl::LaunchTraits &traits) {
  size_t inputs = kernel.getInputArguments().size();
  int64_t registers = 0;
  for (auto [index, type] : llvm::enumerate(kernel.getElementTypes()))
    if (index < inputs ? traits.isFull(traits.operands[index])
                       : bool(kernel.getReduction(index - inputs)))
      registers += llvm::divideCeil(getStorageBytes(type), sizeof(int32_t));
  bool isLong = llvm::range_size(kernel.getOps<cwl::LibmOp>()) > kMaxHeldCalls;
  return std::min<int64_t>(
      isLong ? kMaxHeldPoints / 4 : kMaxHeldPoints,
      llvm::bit_floor<uint64_t>(kMaxHeldRegisters /
                                std::max<int64_t>(registers, 1)));
}

/// The bytes of one point that come from memory, and not from a cache.
static int64_t countStreamedBytes(cwl::KernelOp kernel,
                                  const cwl::LaunchTraits &traits) {
  int64_t bytes = 0;
  for (auto [operand, input] :
       llvm::zip(traits.operands, kernel.getInputArguments()))
    if (traits.isFull(operand) && !operand.isIota)
      bytes += getStorageBytes(input.getType());
  return bytes;
}

/// A tile is at least square, and each input that may be transposed takes one
/// in shared memory. Returns 0 if they do not fit.
static int64_t chooseTileUnroll(cwl::KernelOp kernel,
                                const cwl::LaunchTraits &traits,
                                int64_t wanted) {
  constexpr int64_t kSquare = cwrt::kWarpThreads / cwrt::kTileWarps;
  int64_t bytes = 0;
  for (auto [operand, input] :
       llvm::zip(traits.operands, kernel.getInputArguments()))
    bytes += mayBeTransposed(operand) ? getStorageBytes(input.getType()) : 0;
  for (int64_t unroll : {std::max(wanted, kSquare), kSquare})
    if (bytes * unroll * cwrt::kBlockThreads <= kMaxTileBytes)
      return unroll;
  return 0;
}

Unrolls cwise::chooseVersions(cwl::KernelOp kernel,
                              const cwl::LaunchTraits &traits,
                              cwl::CodeOp code) {
  Unrolls unrolls{};
  auto build = [&](GpuVersion version, int64_t unroll) {
    unrolls[size_t(version)] = unroll;
  };
  auto lanes = int64_t(code.getLanes());
  bool hasBoxes = takesAllBoxes(kernel, traits);
  bool isPlain = traits.rank > kMaxUnrolledRank || traits.runsPerRow ||
                 traits.sweep || (code.getParametersInMemory() && !hasBoxes);

  if (!traits.stages.empty()) {
    // Rows along another loop are seldom dense, and run better stage by stage.
    if (!isPlain && traits.hasInnermostRows()) {
      int64_t points = countHeldPoints(kernel, traits);
      build(GpuVersion::Wide, std::max<int64_t>(points / lanes, 1));
      build(GpuVersion::Scalar, points);
    }
    return unrolls;
  }

  bool isLong = int64_t(code.getCost()) >= kLongCost;
  int64_t streamed = countStreamedBytes(kernel, traits);
  auto chooseUnroll = [&](int64_t points, int64_t most) {
    return isLong || isPlain
               ? 1
               : std::min<int64_t>(
                     llvm::PowerOf2Ceil(llvm::divideCeil(
                         kBytesInFlight,
                         points * std::max<int64_t>(streamed, 1))),
                     most);
  };
  build(GpuVersion::Scalar, chooseUnroll(1, kMaxUnroll));
  // The runtime cuts a larger map into parts.
  if (kernel.reduces() || traits.sweep || hasBoxes)
    build(GpuVersion::Scalar64, 1);
  if (isPlain || hasBoxes || traits.rank == 0)
    return unrolls;
  // Any of a few inputs may turn out to be broadcast, and stream nothing.
  size_t inputs = kernel.getInputArguments().size();
  build(GpuVersion::Wide,
        !isLong && inputs <= kFewInputs ? 2 : chooseUnroll(lanes, 2));
  if (kernel.reduces() || traits.rank == 1 || isLong || !traits.slots.empty())
    return unrolls;

  size_t gathered = findGathered(kernel, traits).size();
  bool hasWholeVectors = traits.lastExtent && *traits.lastExtent % lanes == 0;
  if (gathered > 0 && gathered < inputs && !hasWholeVectors)
    build(GpuVersion::Gathering, lanes > 4 ? 1 : chooseUnroll(lanes, 2));
  bool mayTranspose =
      !llvm::all_of(traits.operands, [](const cwl::LaunchTraits::Operand &x) {
        return x.isContiguous || !mayBeTransposed(x);
      });
  if (mayTranspose && streamed > 0 && inputs <= kMaxTiledInputs)
    build(GpuVersion::Tiled,
          chooseTileUnroll(kernel, traits, chooseUnroll(1, kMaxUnroll)));
  return unrolls;
}

/// These are the lowest limits at which `ptxas` 13.0 does not spill.
std::optional<int32_t> cwise::estimateRegisters(cwl::KernelOp kernel,
                                                const cwl::LaunchTraits &traits,
                                                cwrt::GpuVersion version) {
  size_t operands = traits.operands.size();
  bool isWide = version == GpuVersion::Wide;
  if (!traits.stages.empty() ||
      cwl::estimateCost(kernel.getBody()) >= kShortCost)
    return std::nullopt;
  if (!kernel.reduces()) {
    // An input that is always a splat takes one register, and not a vector.
    auto vectors = size_t(llvm::count_if(
        traits.operands, [&](const cwl::LaunchTraits::Operand &operand) {
          return !isAlwaysSplat(traits, operand);
        }));
    if (isWide && vectors <= kFewInputs && operands <= kFewInputs + 1)
      return 40;
  } else if (getWidestStored(kernel) == sizeof(float)) {
    if (isWide && operands <= 2)
      return 40;
    if (version == GpuVersion::Scalar && operands <= 2 && traits.rank <= 2)
      return 48;
    if (isWide && operands <= kFewInputs + 2)
      return 80;
  }
  return std::nullopt;
}

bool cwise::isAlwaysSplat(const cwl::LaunchTraits &traits,
                          const cwl::LaunchTraits::Operand &operand) {
  cwl::Loops last = llvm::bit_floor(traits.getAllLoops() & ~traits.unitLoops);
  return traits.rowLoops ? traits.isPerRow(operand)
                         : last != 0 && (operand.loops & last) == 0;
}
