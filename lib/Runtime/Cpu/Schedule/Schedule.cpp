//===- Schedule.cpp - How a plan runs on the CPU --------------------------===//

#include "Schedule.h"
#include "Choices.h"
#include "Tuning.h"

#include <algorithm>
#include <fstream>

using namespace cwrt;
using namespace cwrt::tuning;

/// On AMD's processors, `sysconf` would add up the caches of all chiplets.
static int64_t readCacheBytes(const std::string &index) {
  int64_t kibibytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/" + index + "/size") >>
      kibibytes;
  return kibibytes << 10;
}

const Machine &Machine::getThisMachine() {
  static const Machine kMachine{readCacheBytes("index3"),
                                readCacheBytes("index2")};
  return kMachine;
}

double cwrt::estimateWork(const Plan &plan) {
  int64_t bytes = 0;
  for (const Operand &operand : plan.operands)
    bytes += operand.strides[0] != 0 || plan.rank > 1 ? operand.bytes : 0;
  return double(plan.count) *
         (double(bytes) + double(plan.header.cost * plan.getWidestBytes()) / 8);
}

static std::optional<DirectCall> chooseDirectCall(const Plan &plan) {
  if (plan.rank > 2 || plan.header.reductions > 0 || plan.header.checks > 0 ||
      plan.hasIota() || plan.operands.size() > kMaxDirectOperands ||
      plan.count > kMaxDirectWork ||
      plan.count * (plan.header.cost + 1) > kMaxDirectWork ||
      std::ranges::any_of(plan.operands, &Operand::hasStridedRows))
    return std::nullopt;

  int64_t length = plan.extents[0];
  int64_t tail = length & (plan.header.tailLanes - 1);
  // The kernel ends a row with an overlapping vector, which runs points twice.
  if (tail == 0 || (length > tail && !plan.isInPlace()))
    return DirectCall{0};
  if (plan.rank == 1)
    return DirectCall{tail};
  return std::nullopt;
}

/// A non-temporal store need not read its cache line first. That pays for the
/// output that cannot stay in the cache beside the inputs anyway.
double cwrt::chooseNonTemporalShare(const Plan &plan, const Machine &machine) {
  auto countBytes = [&](std::span<const Operand> operands) {
    double total = 0;
    for (const Operand &operand : operands)
      total += plan.countBytes(operand, plan.rank);
    return total;
  };
  double read = countBytes(plan.inputs());
  double written = countBytes(plan.outputs());
  bool isSizeTrusted =
      machine.cacheBytes > 0 && machine.cacheBytes <= kMaxTrustedCacheBytes;
  double excess =
      read + written -
      double(isSizeTrusted ? machine.cacheBytes : kMaxTrustedCacheBytes);
  // A launch in place has just read each line that it writes.
  if (excess <= 0 || written > kMaxWrittenPerRead * read || plan.isInPlace())
    return 0;
  return isSizeTrusted ? std::min(kNonTemporalExcess * excess / written, 1.0)
                       : 1;
}

static TiledLaunch chooseTiles(const Plan &plan, AxisSwap swap,
                               const Machine &machine) {
  double share = chooseNonTemporalShare(plan, machine);
  TiledLaunch launch{
      swap, chooseTiling(plan, swap, share > 0), {}, share, std::nullopt};
  std::optional<TaskGrid> strips;
  if (share > 0) {
    launch.leadingInput = findLeadingInput(plan);
    strips = chooseStencilTasks(plan, launch.tiling);
  }
  launch.tasks = strips ? *strips : chooseTasks(plan, launch.tiling);
  return launch;
}

Schedule cwrt::chooseSchedule(const Plan &plan, const Machine &machine) {
  if (plan.header.stages > 0)
    return chooseRows(plan, machine);
  if (plan.count == 0)
    return NoPoints{};
  if (!plan.windows.empty())
    return chooseBoxes(plan);
  if (plan.header.sweep != Sweep::None)
    return chooseSweep(plan);
  if (std::optional<DirectCall> call = chooseDirectCall(plan))
    return *call;
  AxisSwap swap = chooseSwap(plan);
  if (swap.inner == swap.outer)
    return chooseTiles(plan, swap, machine);
  Plan swapped = plan;
  swapped.swapAxes(swap.inner, swap.outer);
  return chooseTiles(swapped, swap, machine);
}

Destination Tiling::getDestination() const {
  if (const auto *along = std::get_if<traversal::ReduceAlongRows>(&traversal))
    return along->destination;
  if (const auto *across = std::get_if<traversal::ReduceAcrossRows>(&traversal))
    return across->destination;
  return std::holds_alternative<traversal::LanePerResult>(traversal)
             ? Destination::Output
             : Destination::Totals;
}
