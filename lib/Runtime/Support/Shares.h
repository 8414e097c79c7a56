//===- Shares.h - Tasks that threads share out ------------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_SUPPORT_SHARES_H
#define CWISE_LIB_RUNTIME_SUPPORT_SHARES_H

#include "cwise/Abi/CpuKernel.h"

#include <atomic>
#include <functional>
#include <vector>

namespace cwrt {

/// Each thread first takes its own share of the tasks, and then helps with the
/// others. The shares are the same for the same count, so their data may still
/// be in the thread's cache.
class Shares {
public:
  using Task = std::function<void(int64_t)>;

  explicit Shares(int threads) : shares(threads) {}

  void deal(int64_t count) {
    int64_t threads = std::ssize(shares);
    for (int64_t thread = 0; thread < threads; ++thread) {
      shares[thread].next.store(count * thread / threads,
                                std::memory_order_relaxed);
      shares[thread].end = count * (thread + 1) / threads;
    }
  }

  /// Returns once every task has been taken.
  void work(size_t thread, const Task &task) {
    for (size_t step = 0; step < shares.size(); ++step) {
      auto &[next, end] = shares[(thread + step) % shares.size()];
      // Looking first spares a finished share the writes of every other thread.
      while (next < end)
        if (int64_t index = next++; index < end)
          task(index);
    }
  }

private:
  struct alignas(kCacheLineBytes) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  std::vector<Share> shares;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_SUPPORT_SHARES_H
