//===- CpuBackend.cpp - Launches on the CPU -------------------------------===//

#include "Iotas.h"
#include "Run.h"
#include "Runtime/Cpu/Schedule/Chain.h"
#include "Runtime/Cpu/Schedule/Tuning.h"
#include "Runtime/Plan/Backend.h"
#include "Runtime/Plan/Explanation.h"
#include "Runtime/Plan/Windows.h"
#include "Runtime/Support/Threads.h"

#include <utility>

using namespace cwrt;

/// A launch in place is never interrupted, since half an update would leave the
/// caller with neither the old values nor the new.
static bool shouldBeInterruptible(const auto &plans) {
  double work = 0;
  for (const Plan &plan : plans)
    work += estimateWork(plan);
  return work >= tuning::kInterruptibleWork &&
         std::ranges::none_of(plans, &Plan::isInPlace);
}

static void runChain(std::span<const OwningPlan> chain) {
  const Machine &machine = Machine::getThisMachine();
  Bands bands(chain);
  explain([&](std::ostream &stream) {
    stream << "chain of " << chain.size() << " launches in " << bands.count
           << " bands, of which the first runs:\n";
    for (const Plan &whole : chain) {
      Plan part = bands.slice(whole, 0);
      printSchedule(stream, part, chooseSchedule(part, machine));
    }
    stream << "end of chain\n";
  });
  runInterruptiblyIf(shouldBeInterruptible(chain), [&](const StopFlag &stop) {
    parallelFor(bands.count, [&](int64_t band) {
      for (const Plan &whole : chain) {
        if (stop)
          return;
        Plan part = bands.slice(whole, band);
        run(part, chooseSchedule(part, machine), stop);
      }
    });
  });
}

namespace {

class CpuQueue final : public Queue {
  void launch(const Plan &plan) override {
    alignas(kRegisterBytes) static std::array<char, kRegisterBytes> zeros;
    if (plan.count > 0 && !plan.windows.empty())
      forEachBox(plan, zeros.data(), [&](const Plan &box) { launch(box); });
    else if (plan.count > 0 && plan.hasIota() &&
             plan.header.sweep == Sweep::None)
      schedule(makeIotasDense(plan));
    else
      schedule(plan);
  }

  static void schedule(const Plan &plan) {
    Schedule schedule = chooseSchedule(plan, Machine::getThisMachine());
    explain(
        [&](std::ostream &stream) { printSchedule(stream, plan, schedule); });
    if (const auto *call = std::get_if<DirectCall>(&schedule))
      return run(plan, *call, StopFlag());
    runInterruptiblyIf(
        plan.count > 0 && shouldBeInterruptible(std::span(&plan, 1)),
        [&](const StopFlag &stop) { run(plan, schedule, stop); });
  }

  bool defer(const Plan &plan) override {
    if (!chain.empty() && !canJoinChain(chain, plan))
      runDeferred();
    if (chain.empty() && !shouldStartChain(plan))
      return false;
    chain.emplace_back(plan);
    return true;
  }

  bool hasDeferred() const override { return !chain.empty(); }

  void runDeferred() override {
    std::vector<OwningPlan> waiting = std::exchange(chain, {});
    if (waiting.size() == 1)
      launch(waiting.front());
    else if (!waiting.empty())
      runChain(waiting);
  }

  std::vector<OwningPlan> chain;
};

class CpuBackend final : public Backend {
  std::unique_ptr<Queue> openQueue(int, void *) const override {
    return std::make_unique<CpuQueue>();
  }
  bool needsUploads() const override { return false; }
};

} // namespace

const Backend &cwrt::getCpuBackend() {
  // Never destroyed, since threads may still make calls while the process
  // exits.
  static const auto *backend = new CpuBackend;
  return *backend;
}
