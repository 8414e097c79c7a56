//===- Versions.cpp - Which function of a GPU kernel suits a plan ---------===//

#include "Versions.h"

using namespace cwrt;

/// The most bytes in a row of a gathered input. The lanes of a warp then meet
/// few sectors, although their loads are not neighbours.
static constexpr int64_t kMaxGatheredRowBytes = 128;
/// With a shorter axis, most threads of a tile would have no point.
static constexpr int64_t kMinTiledExtent = 16;

const char *cwrt::getName(GpuVersion version) {
  constexpr std::array<const char *, kGpuVersions> kNames{
      "vectors", "vectors with gathered inputs", "tiles", "points",
      "points with 64-bit indices"};
  return kNames[size_t(version)];
}

bool cwrt::fitsIndex32(const Plan &plan) {
  auto fits = [&](const Operand &operand) {
    double reach = 0;
    for (int axis = 0; axis < plan.rank; ++axis)
      reach += std::abs(double(operand.strides[axis])) *
               double(plan.extents[axis] - 1);
    return reach <= double(kMaxIndex32 * operand.bytes);
  };
  return plan.count <= kMaxIndex32 && std::ranges::all_of(plan.operands, fits);
}

static bool startsAligned(const Operand &operand, int64_t alignment) {
  return operand.isIota ||
         reinterpret_cast<uintptr_t>(operand.data) % alignment == 0;
}

static bool isDense(const Plan &plan, const Operand &operand) {
  return hasConstantStride(plan.getBox(plan.rank), operand.strides.data(),
                           operand.bytes);
}

/// Whether each vector along axis 0 is one aligned access.
static bool hasAlignedVectors(const Plan &plan, const Operand &operand) {
  int64_t alignment = plan.header.lanes * operand.bytes;
  return operand.strides[0] == operand.bytes &&
         startsAligned(operand, alignment) &&
         std::all_of(operand.strides.begin() + 1,
                     operand.strides.begin() + plan.rank, [&](int64_t stride) {
                       return operand.isIota || stride % alignment == 0;
                     });
}

static bool canTakeVectors(const Plan &plan, std::span<const Access> accesses) {
  // Only a map has code for the points after its last vector.
  bool mayHaveTail =
      plan.rank == 1 && plan.header.reductions == 0 && plan.header.stages == 0;
  if (!mayHaveTail && plan.extents[0] % plan.header.lanes != 0)
    return false;
  for (int64_t index = 0; index < std::ssize(accesses); ++index) {
    const Operand &operand = plan.operands[index];
    bool isPerRow = plan.kernel->header->operands()[index].isPerRow;
    bool maySplat = plan.header.stages == 0 && allowsSplats(plan.header.inputs);
    bool fits = isPerRow ? operand.strides[0] == 0
                         : hasAlignedVectors(plan, operand) ||
                               (maySplat && accesses[index] == Access::Splat);
    if (accesses[index] < Access::Accumulate && !fits)
      return false;
  }
  return true;
}

static bool shouldGather(const Plan &plan) {
  const OperandHeader *header = plan.kernel->header->operands();
  return plan.rank == 2 &&
         std::ranges::all_of(plan.operands, [&](const Operand &operand) {
           if (header++->isGathered)
             return std::abs(operand.strides[0]) <=
                    kMaxGatheredRowBytes / plan.extents[0];
           return isDense(plan, operand) &&
                  startsAligned(operand, plan.header.lanes * operand.bytes);
         });
}

/// The axis along which the operand's elements are closest.
static int findClosestAxis(const Plan &plan, const Operand &operand) {
  int closest = 0;
  for (int axis = 1; axis < plan.rank; ++axis)
    if (int64_t stride = std::abs(operand.strides[axis]);
        stride != 0 && (operand.strides[closest] == 0 ||
                        stride < std::abs(operand.strides[closest])))
      closest = axis;
  return closest;
}

/// If some input is transposed, makes axis 0 the output's closest axis, and
/// axis 1 that input's.
static bool arrangeTiles(Plan &plan, std::span<Access> accesses) {
  int first = findClosestAxis(plan, plan.outputs().front());
  auto findOtherAxis = [&](const Operand &input) {
    return input.strides[first] == 0 ? first : findClosestAxis(plan, input);
  };
  int second = first;
  for (const Operand &input : plan.inputs())
    second = second == first ? findOtherAxis(input) : second;
  if (second == first ||
      std::min(plan.extents[first], plan.extents[second]) < kMinTiledExtent)
    return false;
  for (int64_t input = 0; input < plan.header.inputs; ++input)
    if (findOtherAxis(plan.operands[input]) == second)
      accesses[input] = Access::Transposed;
  plan.swapAxes(0, first);
  plan.swapAxes(1, second == 0 ? first : second);
  return true;
}

GpuVersion cwrt::chooseVersion(Plan &plan, std::span<Access> accesses) {
  if (!hasVersion(plan, GpuVersion::Scalar) || !fitsIndex32(plan))
    return GpuVersion::Scalar64;
  for (int64_t index = 0; index < std::ssize(accesses); ++index) {
    const Operand &operand = plan.operands[index];
    if (accesses[index] >= Access::Accumulate)
      continue;
    if (index < plan.header.inputs && operand.strides[0] == 0)
      accesses[index] = Access::Splat;
    else if (isDense(plan, operand) && startsAligned(operand, kWideBytes))
      accesses[index] = Access::Dense;
  }
  if (hasVersion(plan, GpuVersion::Wide) && canTakeVectors(plan, accesses))
    return GpuVersion::Wide;
  if (hasVersion(plan, GpuVersion::Gathering) && shouldGather(plan))
    return GpuVersion::Gathering;
  if (hasVersion(plan, GpuVersion::Tiled) && arrangeTiles(plan, accesses))
    return GpuVersion::Tiled;
  return GpuVersion::Scalar;
}
