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

IotaTile::IotaTile(const Plan &plan, size_t input)
    : iota(plan.operands[input]), input(input),
      axis(std::find(iota.strides.begin(), iota.strides.begin() + plan.rank,
                     iota.bytes) -
           iota.strides.begin()) {}

void IotaTile::fill(TileRunner &runner, Box tile) {
  TileRunner::Cursor &cursor = runner.cursors[input];
  size_t count = axis < tile.size() ? tile[axis] : 1;
  if (std::exchange(start, cursor.view.data) != cursor.view.data ||
      values.size() < count) {
    values.resize(count);
    int64_t step = iota.step;
    int64_t next = iota.first + getIndex(start) * step;
    for (int64_t &value : values)
      value = std::exchange(next, next + step);
    cursor.copied = {};
  }
  cursor.view.data = reinterpret_cast<char *>(values.data());
}
