//===- Threads.cpp - Who gets the runtime's threads -----------------------===//

#include "Threads.h"
#include "Resources.h"
#include "ThreadPool.h"
#include "cwise/Abi/FloatMode.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <utility>

namespace {

struct Pool {
  std::mutex mutex;
  std::atomic<int> requested = 0;
  std::unique_ptr<cwrt::ThreadPool> threads;
};

Pool &getPool() {
  // Never destroyed: other threads may be in a call while the process exits.
  static Pool *pool = [] {
    // A child has none of the threads, and perhaps a locked mutex.
    pthread_atfork(nullptr, nullptr, [] {
      int requested = getPool().requested;
      std::construct_at(&getPool())->requested = requested;
    });
    return new Pool;
  }();
  return *pool;
}

thread_local const CwiseThreadTeam *team = nullptr;

void runOnTeam(int64_t count, const cwrt::Shares::Task &task) {
  int64_t threads = std::min<int64_t>(team->count(), count);
  if (int limit = getPool().requested)
    threads = std::min<int64_t>(threads, limit);
  struct Work {
    cwrt::Shares shares;
    const cwrt::Shares::Task &task;
  } work{cwrt::Shares(int(threads)), task};
  work.shares.deal(count);
  auto help = [](int64_t thread, int64_t, void *context) {
    // These threads have the mode that their own library has set.
    cwrt::DefaultFloatMode mode;
    auto &[shares, task] = *static_cast<Work *>(context);
    shares.work(thread, task);
  };
  team->run(int32_t(threads), help, &work);
}

/// Returns false, and runs nothing, while another caller has the pool.
bool runOnPool(int64_t count, const cwrt::Shares::Task &task) {
  Pool &pool = getPool();
  std::unique_lock lock(pool.mutex, std::try_to_lock);
  if (!lock)
    return false;
  if (!pool.threads) {
    cpu_set_t cores = cwrt::findCores();
    int requested = pool.requested;
    pool.threads = std::make_unique<cwrt::ThreadPool>(
        requested ? requested : cwrt::countDefaultThreads(cores), cores);
  }
  pool.threads->run(count, task);
  return true;
}

} // namespace

const CwiseThreadTeam *cwrt::setThreadTeam(const CwiseThreadTeam *other) {
  return std::exchange(team, other);
}

void cwrt::setThreadCount(int count) {
  Pool &pool = getPool();
  std::scoped_lock lock(pool.mutex);
  pool.requested = std::max(count, 0);
  pool.threads.reset();
}

void cwrt::parallelFor(int64_t count,
                       const std::function<void(int64_t)> &task) {
  static thread_local bool isInTask = false;
  std::atomic<bool> exhausted = false;
  auto guarded = [&](int64_t index) noexcept {
    bool wasInTask = std::exchange(isInTask, true);
    try {
      task(index);
    } catch (const std::exception &) {
      // A task fails only for want of memory.
      exhausted = true;
    }
    isInTask = wasInTask;
  };
  if (team && !isInTask && count > 1)
    runOnTeam(count, guarded);
  else if (team || isInTask || !runOnPool(count, guarded))
    for (int64_t index = 0; index < count; ++index)
      guarded(index);
  if (exhausted)
    throw std::bad_alloc();
}

bool cwrt::isStackLow() {
  // Room for a launch and for the exception.
  constexpr uintptr_t kReserve = 128 << 10;
  thread_local const uintptr_t kLowest = [] {
    pthread_attr_t attributes;
    void *lowest = nullptr;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &size);
      pthread_attr_destroy(&attributes);
    }
    return reinterpret_cast<uintptr_t>(lowest);
  }();
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kLowest <
         kReserve;
}
