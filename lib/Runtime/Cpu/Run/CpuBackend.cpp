//===- CpuBackend.cpp - Launches on the CPU -------------------------------===//

#include "Iotas.h"
#include "Run.h"
#include "Runtime/Cpu/Schedule/Tuning.h"
#include "Runtime/Plan/Backend.h"
#include "Runtime/Plan/Explanation.h"
#include "Runtime/Plan/Stages.h"
#include "Runtime/Plan/Windows.h"
#include "Runtime/Support/Threads.h"

using namespace cwrt;

/// What a window reads outside its input.
alignas(kRegisterBytes) static std::array<char, kRegisterBytes> zeros;

/// A launch in place is never interrupted, since half an update would leave the
/// caller with neither the old values nor the new.
static bool shouldBeInterruptible(const Plan &plan) {
  return plan.count > 0 && estimateWork(plan) >= tuning::kInterruptibleWork &&
         !plan.isInPlace();
}

/// A sweep, a row kernel and a plan with windows make their iotas dense later,
/// for each of their parts. Any other plan is copied only if it has some.
template <typename Use>
static void withDenseIotas(const Plan &plan, const Use &use) {
  if (plan.count > 0 && plan.hasIota() && plan.header.sweep == Sweep::None &&
      plan.header.stages == 0 && plan.windows.empty())
    use(makeIotasDense(plan));
  else
    use(plan);
}

namespace {

class CpuQueue final : public Queue {
  void launch(const Plan &plan) override { withDenseIotas(plan, schedule); }

  static void schedule(const Plan &plan) {
    Schedule schedule = chooseSchedule(plan, Machine::getThisMachine());
    explain(
        [&](std::ostream &stream) { printSchedule(stream, plan, schedule); });
    if (const auto *call = std::get_if<DirectCall>(&schedule))
      return run(plan, *call, StopFlag());
    // With only one task, each box is a whole launch: it gets all threads, and
    // `--explain` shows its schedule.
    if (const auto *boxed = std::get_if<BoxedLaunch>(&schedule);
        boxed && boxed->tasks.count == 1)
      return forEachBox(plan, zeros.data(), [](const Plan &box) {
        withDenseIotas(box, CpuQueue::schedule);
      });
    runInterruptiblyIf(shouldBeInterruptible(plan), [&](const StopFlag &stop) {
      run(plan, schedule, stop);
    });
  }
};

class CpuBackend final : public Backend {
  std::unique_ptr<Queue> openQueue(int, void *) const override {
    return std::make_unique<CpuQueue>();
  }
  bool needsUploads() const override { return false; }
};

} // namespace

/// Runs one part of a launch as a launch of its own.
static void runPart(const Plan &part, const StopFlag &stop) {
  if (!stop)
    withDenseIotas(part, [&](const Plan &dense) {
      run(dense, chooseSchedule(dense, Machine::getThisMachine()), stop);
    });
}

void cwrt::run(const Plan &plan, const BoxedLaunch &launch,
               const StopFlag &stop) {
  parallelFor(launch.tasks.count, [&](int64_t index) {
    auto [starts, extents] = launch.tasks.getTask(plan, index);
    Plan part = plan;
    part.restrictTo(starts, extents);
    forEachBox(part, zeros.data(),
               [&](const Plan &box) { runPart(box, stop); });
  });
}

void cwrt::run(const Plan &plan, const StagedLaunch &launch,
               const StopFlag &stop) {
  auto runStages = [&](const Plan &whole) {
    CpuQueue memory;
    forEachStage(whole, memory,
                 [&](const Plan &stage) { runPart(stage, stop); });
  };
  if (launch.bands == 1)
    return runStages(plan);
  parallelFor(launch.bands,
              [&](int64_t band) { runStages(launch.getBand(plan, band)); });
}

const Backend &cwrt::getCpuBackend() {
  // Never destroyed, since threads may still make calls while the process
  // exits.
  static const auto *backend = new CpuBackend;
  return *backend;
}
