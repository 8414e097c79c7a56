//===- Records.cpp - Operands that alternate in memory --------------------===//

#include "Records.h"

#include <algorithm>

using namespace cwrt;

/// Adds the records among `operands`, which are some of the plan's.
static void addRecords(const Plan &plan, std::span<const Operand> operands,
                       std::vector<Record> &records) {
  std::vector<const Operand *> left;
  for (const Operand &operand : operands)
    if (operand.strides[0] > operand.bytes && !operand.reducer)
      left.push_back(&operand);
  std::ranges::stable_sort(left, {}, &Operand::data);

  for (auto first = left.begin(); first != left.end();) {
    const Operand &model = **first;
    auto isField = [&](const Operand &operand, int64_t offset) {
      return operand.data == model.data + offset &&
             operand.bytes == model.bytes &&
             std::equal(model.strides.begin(),
                        model.strides.begin() + plan.rank,
                        operand.strides.begin());
    };
    Record record;
    int64_t filled = 0;
    for (auto next = first; next != left.end() && filled < model.strides[0] &&
                            isField(**next, filled);
         ++next, filled += model.bytes)
      record.push_back(*next - plan.operands.data());
    bool isWhole = filled == model.strides[0];
    first += isWhole ? std::ssize(record) : 1;
    if (isWhole)
      records.push_back(std::move(record));
  }
}

std::vector<Record> cwrt::findRecords(const Plan &plan) {
  std::vector<Record> records;
  addRecords(plan, plan.inputs(), records);
  addRecords(plan, plan.outputs(), records);
  return records;
}
