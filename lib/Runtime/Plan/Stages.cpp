//===- Stages.cpp - A row kernel's plan, stage by stage -------------------===//

#include "Stages.h"

#include <optional>

using namespace cwrt;

bool cwrt::hasPlainRows(const Plan &plan) {
  auto spansAllRows = [&](const Operand &output) {
    return !output.reducer ||
           std::all_of(output.strides.begin() + 1,
                       output.strides.begin() + plan.rank, std::logical_not());
  };
  return plan.count > 0 && plan.rowAxes == 1 &&
         std::ranges::all_of(plan.outputs(), spansAllRows);
}

namespace {
/// The memory of a row kernel's operands and temporaries.
class Slots {
public:
  Slots(const Plan &plan, Queue &queue)
      : plan(plan), queue(queue), temporaries(plan.header.temporaries) {
    for (const Kernel *stage : plan.getStages())
      for (const OperandHeader &operand : getOperands(*stage))
        if (Temporary *temporary = findTemporary(operand))
          temporary->lastStage = stage;
    // A temporary may borrow an output's memory, since only the last stage over
    // points stores outputs, and it can do so in place.
    if (plan.count > 0 && !plan.isInPlace())
      for (int64_t index = plan.header.inputs;
           index < std::ssize(plan.operands); ++index)
        if (!plan.operands[index].reducer &&
            !plan.kernel->header->operands()[index].isPerRow)
          unwritten.push_back(&plan.operands[index]);
  }

  /// Gives `operand` the place of the slot that `header` names.
  void place(Operand &operand, const OperandHeader &header) {
    Temporary *temporary = findTemporary(header);
    if (temporary && !temporary->place)
      allocate(*temporary, header);
    const Operand &from =
        temporary ? *temporary->place : plan.operands[header.slot];
    operand.data = from.data;
    operand.allocation = from.allocation;
    operand.isEmpty = from.isEmpty;
    std::copy_n(from.strides.begin(), plan.rank, operand.strides.begin());
  }

  void freeAfter(const Kernel &stage) {
    for (Temporary &temporary : temporaries)
      if (temporary.lastStage == &stage)
        temporary.memory.reset();
  }

private:
  struct Temporary {
    const Kernel *lastStage = nullptr;
    std::optional<Operand> place;
    QueueAllocation memory;
  };

  Temporary *findTemporary(const OperandHeader &operand) {
    int64_t index = operand.slot - std::ssize(plan.operands);
    return index < 0 ? nullptr : &temporaries[index];
  }

  void allocate(Temporary &temporary, const OperandHeader &header) {
    auto output =
        std::ranges::find(unwritten, header.elementBytes, &Operand::bytes);
    if (!header.isPerRow && output != unwritten.end()) {
      temporary.place = **output;
      unwritten.erase(output);
      return;
    }
    Operand &place = temporary.place.emplace(nullptr, header, nullptr);
    int64_t bytes = header.elementBytes;
    for (int axis = 0; axis < plan.rank; ++axis) {
      bool isDropped = header.isPerRow && plan.isRowAxis(axis);
      place.strides[axis] = isDropped ? 0 : bytes;
      if (!isDropped &&
          __builtin_mul_overflow(bytes, plan.extents[axis], &bytes))
        throw std::bad_alloc();
    }
    temporary.memory = {queue.allocate(bytes), {&queue}};
    place.allocation = place.data = temporary.memory.get();
    place.isEmpty = bytes == 0;
  }

  const Plan &plan;
  Queue &queue;
  std::vector<Temporary> temporaries;
  /// The outputs whose memory a temporary may take.
  std::vector<const Operand *> unwritten;
};
} // namespace

void cwrt::forEachStage(const Plan &plan, Queue &queue,
                        const std::function<void(const Plan &)> &launch) {
  Slots slots(plan, queue);
  Plan part = plan;
  for (const Kernel *stage : plan.getStages()) {
    part.switchTo(*stage);
    part.rank = plan.rank;
    for (int axis = 0; axis < plan.rank; ++axis)
      part.extents[axis] =
          runsPerRow(*stage) && plan.isRowAxis(axis) ? 1 : plan.extents[axis];
    part.count = countElements(part.getBox(part.rank));
    for (size_t index = 0; index < part.operands.size(); ++index)
      slots.place(part.operands[index], getOperands(*stage)[index]);
    if (part.count > 0)
      part.simplify();
    launch(part);
    slots.freeAfter(*stage);
  }
}
