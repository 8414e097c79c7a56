//===- Plan.cpp - The loops of a launch, for any target -------------------===//

#include "Plan.h"
#include "Runtime/Support/Failure.h"
#include "cwise/Abi/Calls.h"

#include <algorithm>
#include <utility>

using namespace cwrt;

Plan::Plan(const Kernel &kernel, const int64_t *axes, const int64_t *words,
           std::vector<Operand> &&storage)
    : kernel(&kernel), header(*kernel.header), uniforms(words + header.rank),
      rank(int(header.rank)), operands(std::move(storage)) {
  for (int axis = 0; axis < rank; ++axis) {
    extents[rank - 1 - axis] = words[axis];
    rowAxes |= (uint64_t(header.rowLoops) >> axis & 1) << (rank - 1 - axis);
    count = words[axis] == 0 ? 0 : count;
  }
  for (int axis = 0; axis < rank; ++axis)
    if (__builtin_mul_overflow(count, extents[axis], &count))
      throw Failure(CWISE_BAD_SHAPE, "an op spans more than 2^63 elements");

  const int64_t *firstAxes = axes;
  words = uniforms + header.uniforms;
  operands.clear();
  for (int index = 0; index < header.inputs + header.outputs; ++index) {
    const auto *buffer = reinterpret_cast<const Buffer *>(words);
    const OperandHeader &type = kernel.header->operands()[index];
    Operand &operand = operands.emplace_back(
        buffer->aligned + buffer->offset * type.elementBytes, type,
        index < header.inputs ? nullptr
                              : kernel.reducers[index - header.inputs]);
    operand.allocation = buffer->allocated;
    std::fill_n(operand.strides.begin(), rank, 0);
    int64_t ownRank = *axes++;
    for (int64_t own = 0; own < ownRank; ++own, ++axes) {
      int64_t size = buffer->sizes()[own];
      operand.isEmpty |= size == 0;
      if (*axes >= 0 && size != 1)
        operand.strides[rank - 1 - *axes] =
            buffer->sizes()[ownRank + own] * operand.bytes;
    }
    words += Buffer::words(ownRank);
  }

  for (int64_t left = *axes++; left > 0; --left, axes += 3, words += 3) {
    const int64_t *own = firstAxes;
    const int64_t *memory = uniforms + header.uniforms;
    for (int64_t input = 0; input < axes[0]; ++input, own += 1 + *own)
      memory += Buffer::words(*own);
    const int64_t *sizes = reinterpret_cast<const Buffer *>(memory)->sizes();
    int64_t loop = own[1 + axes[1]];
    int64_t stride = sizes[axes[1]] == 1 ? 0 : sizes[*own + axes[1]];
    windows.push_back({size_t(axes[0]), loop < 0 ? -1 : rank - 1 - int(loop),
                       stride * operands[axes[0]].bytes, Boundary(axes[2]),
                       words[0], words[1], words[2]});
  }
}

double Plan::countBytes(const Operand &operand, int axes) const {
  auto bytes = double(operand.bytes);
  for (int axis = 0; axis < axes; ++axis)
    bytes *= operand.strides[axis] != 0 ? double(extents[axis]) : 1;
  return bytes;
}

int64_t Plan::getWidestBytes() const {
  return std::ranges::max_element(operands, {}, &Operand::bytes)->bytes;
}

bool Plan::accumulates(const Operand &operand) const {
  for (int axis = 0; axis < rank; ++axis)
    if (operand.reducer && operand.strides[axis] == 0 && extents[axis] > 1)
      return true;
  return false;
}

bool Plan::accumulates() const {
  return std::ranges::any_of(
      outputs(), [&](const Operand &output) { return accumulates(output); });
}

bool Plan::isInPlace() const {
  auto outputs = operands.begin() + header.inputs;
  return std::ranges::find_first_of(outputs, operands.end(), operands.begin(),
                                    outputs, {}, &Operand::data,
                                    &Operand::data) != operands.end();
}

bool Plan::copiesOntoItself() const {
  const Operand &from = operands.front(), &to = operands.back();
  return header.copies && from.data == to.data &&
         std::equal(from.strides.begin(), from.strides.begin() + rank,
                    to.strides.begin());
}

/// Each operand that moves along both votes for its smaller stride, and outputs
/// break ties.
bool Plan::belongsInside(int axis, int other) const {
  int votes = 0;
  for (int index = 0; index < std::ssize(operands); ++index) {
    int64_t own = std::abs(operands[index].strides[axis]);
    int64_t theirs = std::abs(operands[index].strides[other]);
    if (own != 0 && theirs != 0 && own != theirs)
      votes += (own < theirs ? 1 : -1) * (index < header.inputs ? 4 : 5);
  }
  return votes > 0;
}

void Plan::setRowAxis(int axis, bool isRow) {
  rowAxes = (rowAxes & ~(uint64_t(1) << axis)) | uint64_t(isRow) << axis;
}

void Plan::moveAxis(int from, int to) {
  setRowAxis(to, isRowAxis(from));
  extents[to] = extents[from];
  for (Operand &operand : operands)
    operand.strides[to] = operand.strides[from];
}

void Plan::swapAxes(int axis, int other) {
  bool isRow = isRowAxis(axis);
  setRowAxis(axis, isRowAxis(other));
  setRowAxis(other, isRow);
  std::swap(extents[axis], extents[other]);
  for (Operand &operand : operands)
    std::swap(operand.strides[axis], operand.strides[other]);
}

void Plan::restrictTo(const PerAxis &starts, const PerAxis &counts) {
  std::copy_n(counts.begin(), rank, extents.begin());
  count = countElements(getBox(rank));
  for (Operand &operand : operands)
    for (int axis = 0; axis < rank; ++axis)
      operand.data += starts[axis] * operand.strides[axis];
}

Plan Plan::sliceOutermost(int64_t first, int64_t slabs) const {
  PerAxis starts{}, counts = extents;
  starts[rank - 1] = first;
  counts[rank - 1] = slabs;
  Plan part = *this;
  part.restrictTo(starts, counts);
  part.simplify();
  return part;
}

void Plan::switchTo(const Kernel &other) {
  kernel = &other;
  header = *other.header;
  rowAxes = 0;
  operands.clear();
  for (int64_t index = 0; index < header.inputs + header.outputs; ++index) {
    Operand &operand = operands.emplace_back(
        nullptr, other.header->operands()[index],
        index < header.inputs ? nullptr
                              : other.reducers[index - header.inputs]);
    std::fill_n(operand.strides.begin(), rank, 0);
  }
}

void Plan::dropReducedAxes(const Operand &output) {
  count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    extents[axis] = output.strides[axis] == 0 ? 1 : extents[axis];
    count *= extents[axis];
  }
}

void Plan::simplify() {
  if (header.sweep == Sweep::None || header.sweep == Sweep::Scatter) [[likely]]
    simplifyAxes();
  else
    simplifyAroundSweep();
}

void Plan::simplifyAroundSweep() {
  int swept = rank - 1 - int(header.sweptLoop);
  int64_t length = std::exchange(extents[swept], 1);
  int64_t direction = header.sweep == Sweep::ReverseScan ? -1 : 1;
  std::vector<int64_t> strides;
  for (Operand &operand : operands) {
    strides.push_back(direction * operand.strides[swept]);
    operand.data += direction < 0 ? (length - 1) * operand.strides[swept] : 0;
  }
  simplifyAxes();
  for (int axis = rank++; axis > kSweptAxis; --axis)
    moveAxis(axis - 1, axis);
  extents[kSweptAxis] = length;
  for (size_t index = 0; index < operands.size(); ++index)
    operands[index].strides[kSweptAxis] = strides[index];
}

void Plan::simplifyAxes() {
  if (rank == 1 && extents[0] != 1)
    return;
  int kept = 0;
  for (int axis = 0; axis < rank; ++axis)
    if (extents[axis] != 1)
      moveAxis(axis, kept++);
  if (kept == 0) {
    rank = 1;
    rowAxes = 0;
    extents[0] = 1;
    for (Operand &operand : operands)
      operand.strides[0] = operand.bytes;
    return;
  }

  // An insertion sort, as the votes need not make a total order.
  for (int next = 1; next < kept && header.sweep != Sweep::Scatter; ++next)
    for (int axis = next; axis > 0 && belongsInside(axis, axis - 1); --axis)
      swapAxes(axis, axis - 1);

  rank = 1;
  for (int axis = 1; axis < kept; ++axis) {
    bool continues = std::ranges::all_of(operands, [&](const Operand &operand) {
      return operand.strides[axis] ==
             operand.strides[rank - 1] * extents[rank - 1];
    });
    if (continues && isRowAxis(axis) == isRowAxis(rank - 1))
      extents[rank - 1] *= extents[axis];
    else
      moveAxis(axis, rank++);
  }
  rowAxes &= ~uint64_t(0) >> (CWISE_MAX_RANK - rank);
}
