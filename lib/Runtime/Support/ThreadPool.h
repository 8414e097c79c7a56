//===- ThreadPool.h - Threads that help a caller ----------------*- C++ -*-===//
//
// A caller waits only for tasks that a helper has begun, and a waiting thread
// soon yields its core. So a helper that finds no free core costs nothing.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_SUPPORT_THREADPOOL_H
#define CWISE_LIB_RUNTIME_SUPPORT_THREADPOOL_H

#include "Shares.h"

#include <atomic>
#include <sched.h>
#include <thread>
#include <vector>

namespace cwrt {

class ThreadPool {
public:
  using Task = Shares::Task;

  /// The caller counts as one of the threads. There are fewer if the system
  /// refuses some. The helpers may run on any of `cores`.
  ThreadPool(int threads, const cpu_set_t &cores);
  ThreadPool(const ThreadPool &) = delete;
  ThreadPool &operator=(const ThreadPool &) = delete;
  ~ThreadPool();

  /// Runs `task`, which must not throw, on 0 to `count` - 1. It serves one
  /// caller at a time.
  void run(int64_t count, const Task &task);

private:
  void help(size_t thread);
  void announce();

  Shares shares;
  std::vector<std::thread> helpers;
  /// Null while no helper may join in.
  std::atomic<const Task *> current = nullptr;
  std::atomic<int> announcements = 0;
  std::atomic<bool> isClosing = false;
  alignas(kCacheLineBytes) std::atomic<int> helping = 0;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_SUPPORT_THREADPOOL_H
