//===- Pattern.cpp - Short inner axes as rows of whole vectors ------------===//

#include "Pattern.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

using namespace cwrt;

/// Enough to hide the start of the kernel's inner loop.
static constexpr int64_t kMinVectors = 8;
/// Keeps a row's tables and partial results in the near caches.
static constexpr int64_t kMaxRowBytes = 64 << 10;
/// With fewer, setting a pattern up costs more than it saves.
static constexpr int64_t kMinPeriodsPerRun = 4;
static constexpr int64_t kMinPeriodsPerTable = 16;
static constexpr int64_t kMinPeriodsPerRow = 16;
/// A longer period of a repeated operand crowds the nearest cache.
static constexpr int64_t kMaxStagedBytes = 4 << 10;
/// Bounds the scratch memory for the steps after the last whole period.
static constexpr int64_t kMaxPeriodBytes = 256 << 10;

/// Where each unit of a box is, in the order of its points.
static std::vector<int64_t> listOffsets(Box box, const Operand &operand) {
  int64_t unit = operand.type.window.unitBytes;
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

/// Empty if some register's elements lie further apart than a window.
static std::vector<char> makeShuffles(Box box, const Operand &operand) {
  Window window = operand.type.window;
  // Told quickly: a register holds the end and the start of a repeated row.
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

Pattern::Pattern(Plan &plan, int axis) : axis(axis) {
  std::copy_n(plan.extents.begin(), axis, extents.begin());
  int64_t lanes = plan.header.lanes;
  int64_t block = getBlock();
  int64_t period = ceilDiv(kMinVectors * lanes, block);
  int64_t shortRow = roundUp(period * block, lanes);
  // A shuffled operand must span a window.
  for (const Operand &input : plan.inputs())
    if (int64_t stride = std::abs(input.strides[axis]); stride != 0)
      period = std::max(period, ceilDiv(input.type.window.bytes, stride));
  extents[axis] = roundUp(period, lanes / std::gcd(block, lanes));

  rowLength = block * getPeriod();
  int64_t bytes = rowLength * plan.getWidestBytes();
  if (bytes > kMaxStagedBytes && bytes <= kMaxPeriodBytes && onlyRepeats(plan))
    rowLength = shortRow;
}

bool Pattern::onlyRepeats(Plan &plan) const {
  return std::ranges::all_of(plan.operands, [&](const Operand &operand) {
    return !plan.accumulates(operand) &&
           (operand.strides[axis] == 0 ||
            isUniform(Box(plan.extents.data(), axis + 1),
                      operand.strides.data(), operand.bytes));
  });
}

int64_t Pattern::countStagedSteps(int64_t steps) const {
  int64_t block = getBlock();
  int64_t rows = steps * block / rowLength;
  // Each row starts `rowLength % block` further in.
  return ceilDiv(rows * (rowLength % block) + rowLength, block);
}

bool Pattern::arrangeOperands(Plan &plan, int64_t minPeriods) {
  if (rowLength * plan.getWidestBytes() > kMaxRowBytes ||
      plan.extents[axis] < minPeriods * getPeriod())
    return false;
  Box box = getBox();
  tables.resize(plan.operands.size());
  for (const Operand &operand : plan.operands) {
    auto isAlike = [&](const Operand &other) {
      return other.bytes == operand.bytes &&
             other.type.window == operand.type.window &&
             std::equal(other.strides.begin(), other.strides.begin() + axis + 1,
                        operand.strides.begin());
    };
    size_t owner =
        std::ranges::find_if(plan.operands, isAlike) - plan.operands.begin();
    owners.push_back(owner);
    if (operand.strides[axis] != 0 && plan.accumulates(operand))
      return false;
    if (operand.strides[axis] == 0 || !tables[owner].empty() ||
        isUniform(box, operand.strides.data(), operand.bytes))
      continue;
    if (operand.type.window.bytes == 0 ||
        std::abs(operand.strides[0]) > operand.bytes ||
        plan.count / kMinPeriodsPerTable < countElements(box))
      return false;
    tables[owner] = makeShuffles(box, operand);
    if (tables[owner].empty())
      return false;
  }
  return true;
}

std::optional<Pattern> Pattern::find(Plan &plan, int firstAxis,
                                     bool mayShuffle) {
  int64_t block = countElements(Box(plan.extents.data(), firstAxis));
  for (int axis = firstAxis; axis < plan.rank && block <= kMaxRowBytes;
       block *= plan.extents[axis++]) {
    Pattern pattern(plan, axis);
    if ((mayShuffle || pattern.onlyRepeats(plan)) &&
        pattern.arrangeOperands(plan, kMinPeriodsPerRun))
      return pattern;
  }
  return std::nullopt;
}

std::optional<Pattern> Pattern::findRepeatedRow(Plan &plan) {
  Pattern pattern(plan, /*axis=*/1);
  if (pattern.onlyRepeats(plan) &&
      pattern.arrangeOperands(plan, kMinPeriodsPerRow))
    return pattern;
  return std::nullopt;
}
