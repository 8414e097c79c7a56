//===- DirectCall.cpp - Launches that need no tiles -----------------------===//

#include "Run.h"
#include "Runtime/Cpu/Schedule/Tuning.h"

#include <algorithm>
#include <cstring>

using namespace cwrt;
using tuning::kMaxDirectOperands;

void cwrt::run(const Plan &plan, NoPoints, const StopFlag &) {
  for (const Operand &output : plan.outputs()) {
    // Only a reduction has elements without points.
    if (output.isEmpty)
      continue;
    Plan kept = plan;
    kept.dropReducedAxes(output);
    auto value = std::to_array(output.reducer->header->emptyResult);
    PerAxis zeros{};
    copyBox(kept.getBox(kept.rank), output.bytes,
            {output.data, output.strides.data()},
            {reinterpret_cast<char *>(&value), zeros.data()});
  }
}

using Pointers = std::array<StridedPointer, kMaxDirectOperands>;

/// Runs the last `tail` points of the plan on whole vectors on the stack.
static void runPadded(const Plan &plan, Pointers &pointers, int64_t tail) {
  alignas(kCacheLineBytes)
      std::array<std::array<char, kMaxVectorBytes>, kMaxDirectOperands>
          pads;
  auto inputs = size_t(plan.header.inputs);
  auto locate = [&](const Operand &operand) {
    return operand.data + (plan.count - tail) * operand.bytes;
  };
  for (size_t index = 0; index < plan.operands.size(); ++index) {
    const Operand &operand = plan.operands[index];
    if (operand.strides[0] == 0)
      continue;
    pointers[index].data = pads[index].data();
    if (index >= inputs)
      continue;
    // Stale bytes may be subnormals, which are slow.
    pads[index].fill(0);
    std::memcpy(pads[index].data(), locate(operand), tail * operand.bytes);
  }
  callKernel(*plan.kernel, plan.uniforms, pointers.data(), 1, 1,
             plan.header.tailLanes);
  for (size_t index = inputs; index < plan.operands.size(); ++index) {
    const Operand &output = plan.operands[index];
    std::memcpy(locate(output), pads[index].data(), tail * output.bytes);
  }
}

void cwrt::run(const Plan &plan, DirectCall call, const StopFlag &) {
  Pointers pointers;
  for (size_t index = 0; index < plan.operands.size(); ++index) {
    const Operand &operand = plan.operands[index];
    pointers[index] = {operand.data, operand.strides[0],
                       plan.rank > 1 ? operand.strides[1] : 0};
  }
  if (int64_t length = plan.extents[0] - call.paddedTail)
    callKernel(*plan.kernel, plan.uniforms, pointers.data(), 1,
               plan.rank > 1 ? plan.extents[1] : 1, length);
  if (call.paddedTail > 0)
    runPadded(plan, pointers, call.paddedTail);
}
