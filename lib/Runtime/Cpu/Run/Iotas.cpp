//===- Iotas.cpp - Memory for the inputs that have none -------------------===//

#include "Iotas.h"

#include <bit>
#include <utility>

using namespace cwrt;

static int64_t getIndex(const char *address) {
  return (std::bit_cast<int64_t>(address) - kIotaAddress) /
         int64_t(sizeof(int64_t));
}

Plan cwrt::makeIotasDense(Plan plan) {
  for (Operand &input : plan.inputs()) {
    if (!input.isIota)
      continue;
    input.first = getIndex(input.data);
    input.data = std::bit_cast<char *>(kIotaAddress);
    for (int64_t &stride : std::span(input.strides).first(plan.rank))
      if (stride != 0)
        input.step = std::exchange(stride, input.bytes) / input.bytes;
  }
  return plan;
}

/// The axis that a dense iota moves on, or past the last if there is none.
static int findAxis(const Plan &plan, const Operand &iota) {
  return int(std::find(iota.strides.begin(), iota.strides.begin() + plan.rank,
                       iota.bytes) -
             iota.strides.begin());
}

static void countUp(std::span<int64_t> values, int64_t first, int64_t step) {
  for (int64_t &value : values)
    value = std::exchange(first, first + step);
}

std::vector<HostAllocation> cwrt::storeIotas(Plan &plan) {
  plan = makeIotasDense(std::move(plan));
  std::vector<HostAllocation> memory;
  for (Operand &input : plan.inputs()) {
    if (!std::exchange(input.isIota, false))
      continue;
    int axis = findAxis(plan, input);
    size_t count = axis < plan.rank ? plan.extents[axis] : 1;
    input.data = memory.emplace_back(allocateHost(count * input.bytes)).get();
    countUp({reinterpret_cast<int64_t *>(input.data), count}, input.first,
            input.step);
  }
  return memory;
}

IotaTile::IotaTile(const Plan &plan, size_t input)
    : iota(plan.operands[input]), input(input), axis(findAxis(plan, iota)) {}

void IotaTile::fill(TileRunner &runner, Box tile) {
  TileRunner::Cursor &cursor = runner.cursors[input];
  size_t count = axis < tile.size() ? tile[axis] : 1;
  if (std::exchange(start, cursor.view.data) != cursor.view.data ||
      values.size() < count) {
    values.resize(count);
    countUp(values, iota.first + getIndex(start) * iota.step, iota.step);
    cursor.copied = {};
  }
  cursor.view.data = reinterpret_cast<char *>(values.data());
}
