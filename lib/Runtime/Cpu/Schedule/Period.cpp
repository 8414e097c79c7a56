//===- Period.cpp - Short rows joined into whole vectors ------------------===//

#include "Period.h"
#include "Tuning.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

using namespace cwrt;
using namespace cwrt::tuning;

/// Returns the byte offset of each shuffle unit of `operand`, in the order of
/// the points of `box`.
static std::vector<int64_t> listOffsets(Box box, const Operand &operand) {
  int64_t unit = operand.window.unitBytes;
  std::vector<int64_t> offsets(countElements(box) * operand.bytes / unit);
  int64_t done = 1;
  auto repeat = [&](int64_t times, int64_t stride) {
    for (int64_t index = done; index < done * times; ++index)
      offsets[index] = offsets[index - done] + stride;
    done *= times;
  };
  repeat(operand.bytes / unit, unit);
  for (size_t axis = 0; axis < box.size(); ++axis)
    repeat(box[axis], operand.strides[axis]);
  return offsets;
}

/// Returns no table if the elements of some register do not lie in one window.
static std::vector<char> makeShuffleTable(Box box, const Operand &operand) {
  ShuffleWindow window = operand.window;
  // This is the common way to fail, and quick to see: some register would hold
  // both the end and the start of a long repeated row.
  int64_t rowBytes = box[0] * operand.bytes;
  if (operand.strides[0] != 0 && operand.strides[1] == 0 &&
      rowBytes > window.bytes && rowBytes % window.bytes != 0)
    return {};
  std::vector<int64_t> offsets = listOffsets(box, operand);
  // No window may reach past the elements of the box.
  auto [first, last] = std::ranges::minmax(offsets);
  int64_t latest = last + window.unitBytes - window.bytes;
  if (latest < first || last - first > std::numeric_limits<int32_t>::max())
    return {};

  int shift = std::countr_zero(unsigned(window.unitBytes));
  std::vector<char> table(offsets.size() / window.countUnits() *
                          window.countEntryBytes());
  char *next = table.data();
  for (size_t done = 0; done < offsets.size(); done += window.countUnits()) {
    std::span units = std::span(offsets).subspan(done, window.countUnits());
    auto start = int32_t(std::min(std::ranges::min(units), latest));
    std::memcpy(next, &start, sizeof start);
    next += sizeof start;
    for (int64_t offset : units) {
      if (offset - start >= window.bytes)
        return {};
      *next++ = char((offset - start) >> shift);
    }
  }
  return table;
}

Period::Period(const Plan &plan, int axis) : axis(axis) {
  std::copy_n(plan.extents.begin(), axis, extents.begin());
  int64_t lanes = plan.header.lanes;
  int64_t slabPoints = getSlabPoints();
  int64_t slabs = ceilDiv(kMinPeriodVectors * lanes, slabPoints);
  int64_t shortRow = roundUp(slabs * slabPoints, lanes);
  // A shuffled operand must span a window.
  for (const Operand &input : plan.inputs())
    if (int64_t stride = std::abs(input.strides[axis]); stride != 0)
      slabs = std::max(slabs, ceilDiv(input.window.bytes, stride));
  extents[axis] = roundUp(slabs, lanes / std::gcd(slabPoints, lanes));

  kernelRowLength = slabPoints * getSlabs();
  int64_t bytes = kernelRowLength * plan.getWidestBytes();
  if (bytes > kMaxRepeatedBytes && bytes <= kMaxPeriodBytes &&
      onlyRepeatsInputs(plan))
    kernelRowLength = shortRow;
}

bool Period::onlyRepeatsInputs(const Plan &plan) const {
  return std::ranges::all_of(plan.operands, [&](const Operand &operand) {
    return !plan.accumulates(operand) &&
           (operand.strides[axis] == 0 ||
            hasConstantStride(plan.getBox(axis + 1), operand.strides.data(),
                              operand.bytes));
  });
}

int64_t Period::countRepeatedSlabs(int64_t slabs) const {
  int64_t slabPoints = getSlabPoints();
  int64_t rows = slabs * slabPoints / kernelRowLength;
  // Each row starts `kernelRowLength % slabPoints` further in.
  return ceilDiv(rows * (kernelRowLength % slabPoints) + kernelRowLength,
                 slabPoints);
}

bool Period::fitOperands(const Plan &plan, int64_t minPeriods) {
  if (kernelRowLength * plan.getWidestBytes() > kMaxKernelRowBytes ||
      plan.extents[axis] < minPeriods * getSlabs())
    return false;
  Box box = getBox();
  tables.resize(plan.operands.size());
  for (const Operand &operand : plan.operands) {
    auto isAlike = [&](const Operand &other) {
      return other.bytes == operand.bytes && other.window == operand.window &&
             std::equal(other.strides.begin(), other.strides.begin() + axis + 1,
                        operand.strides.begin());
    };
    size_t first =
        std::ranges::find_if(plan.operands, isAlike) - plan.operands.begin();
    tableIndices.push_back(first);
    if (operand.strides[axis] != 0 && plan.accumulates(operand))
      return false;
    if (operand.strides[axis] == 0 || !tables[first].empty() ||
        hasConstantStride(box, operand.strides.data(), operand.bytes))
      continue;
    if (operand.window.bytes == 0 ||
        std::abs(operand.strides[0]) > operand.bytes ||
        plan.count / kMinPeriodsPerTable < countElements(box))
      return false;
    tables[first] = makeShuffleTable(box, operand);
    if (tables[first].empty())
      return false;
  }
  return true;
}

std::optional<Period> Period::find(const Plan &plan) {
  int64_t slabPoints = plan.extents[0];
  for (int axis = 1; axis < plan.rank && slabPoints <= kMaxKernelRowBytes;
       slabPoints *= plan.extents[axis++]) {
    Period period(plan, axis);
    if (period.fitOperands(plan, kMinPeriods))
      return period;
  }
  return std::nullopt;
}

std::optional<Period> Period::findRepeatedRow(const Plan &plan) {
  Period period(plan, /*axis=*/1);
  if (period.onlyRepeatsInputs(plan) &&
      period.fitOperands(plan, kMinPeriodsToBeatRows))
    return period;
  return std::nullopt;
}
