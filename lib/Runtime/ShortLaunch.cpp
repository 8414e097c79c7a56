//===- ShortLaunch.cpp - Launches too short to be worth tiles -------------===//

#include "Plan.h"

#include <algorithm>
#include <cstring>

using namespace cwrt;

static constexpr size_t kMaxOperands = 12;
/// In elements times their cost: below one task.
static constexpr int64_t kMaxWork = 1 << 16;

/// From here on, stores that stay within a line repay a call of the kernel.
static constexpr int64_t kMinAlignedVectors = 64;

using Streams = std::array<Stream, kMaxOperands>;

/// Runs the last `tail` elements of a row through whole vectors on the stack.
static void runPadded(const Plan &plan, Streams &streams, int64_t tail) {
  alignas(kLineBytes) std::array<std::array<char, kMaxStepBytes>, kMaxOperands>
      pads;
  auto inputs = size_t(plan.header.inputs);
  auto locate = [&](const Operand &operand) {
    return operand.data + (plan.count - tail) * operand.bytes;
  };
  for (size_t index = 0; index < plan.operands.size(); ++index) {
    const Operand &operand = plan.operands[index];
    if (operand.strides[0] == 0)
      continue;
    streams[index].data = pads[index].data();
    if (index >= inputs)
      continue;
    // Stale bytes may be subnormals, which are slow.
    pads[index].fill(0);
    std::memcpy(pads[index].data(), locate(operand), tail * operand.bytes);
  }
  plan.call(streams.data(), 1, 1, plan.header.tailLanes);
  for (size_t index = inputs; index < plan.operands.size(); ++index) {
    const Operand &output = plan.operands[index];
    std::memcpy(locate(output), pads[index].data(), tail * output.bytes);
  }
}

/// Runs and skips the elements before the first output's first whole line.
static int64_t runHead(const Plan &plan, Streams &streams) {
  const Operand &output = plan.operands[plan.header.inputs];
  auto head = int64_t(-reinterpret_cast<uintptr_t>(output.data) % kLineBytes) /
              output.bytes;
  plan.call(streams.data(), 1, 1,
            std::max<int64_t>(head, plan.header.tailLanes));
  for (size_t index = 0; index < plan.operands.size(); ++index)
    streams[index].data += head * streams[index].stride;
  return head;
}

bool cwrt::launchIfShort(const Plan &plan) {
  if (plan.rank > 2 || plan.operands.size() > kMaxOperands ||
      plan.count > kMaxWork || plan.count * (plan.header.cost + 1) > kMaxWork)
    return false;
  Streams streams;
  for (size_t index = 0; index < plan.operands.size(); ++index) {
    const Operand &operand = plan.operands[index];
    if (operand.isReduced() || operand.hasOddStride())
      return false;
    streams[index] = {operand.data, operand.strides[0],
                      plan.rank > 1 ? operand.strides[1] : 0};
  }

  int64_t length = plan.extents[0];
  if (plan.rank == 1 && length >= kMinAlignedVectors * plan.header.lanes &&
      !plan.isInPlace())
    length -= runHead(plan, streams);
  int64_t tail = length & (plan.header.tailLanes - 1);
  if (tail == 0 || (length > tail && !plan.isInPlace())) {
    plan.call(streams.data(), 1, plan.rank > 1 ? plan.extents[1] : 1, length);
    return true;
  }
  if (plan.rank > 1)
    return false;
  if (length > tail)
    plan.call(streams.data(), 1, 1, length - tail);
  runPadded(plan, streams, tail);
  return true;
}
