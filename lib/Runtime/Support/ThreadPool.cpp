//===- ThreadPool.cpp - Threads that help a caller ------------------------===//

#include "ThreadPool.h"

#include <chrono>
#include <pthread.h>

using namespace cwrt;
using namespace std::chrono_literals;

/// About the length of a short task.
static constexpr auto kSpinning = 30us;
/// Waking a sleeper takes far longer than a short launch, so a helper stays up
/// over the gaps between a program's calls.
static constexpr auto kYielding = 2ms;

/// Returns the first other value that `word` is seen to have.
static int awaitChange(const std::atomic<int> &word, int old) {
  auto start = std::chrono::steady_clock::now();
  for (;;) {
    if (int value = word; value != old)
      return value;
    auto waited = std::chrono::steady_clock::now() - start;
    if (waited > kYielding)
      word.wait(old);
    else if (waited > kSpinning)
      std::this_thread::yield();
  }
}

ThreadPool::ThreadPool(int threads, const cpu_set_t &cores) : shares(threads) {
  helpers.reserve(threads);
  try {
    for (int thread = 1; thread < threads; ++thread)
      helpers.emplace_back(&ThreadPool::help, this, thread);
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch)
    // The others take the shares of those that are missing.
  }
  for (std::thread &helper : helpers) {
    pthread_setaffinity_np(helper.native_handle(), sizeof cores, &cores);
    pthread_setname_np(helper.native_handle(), "cwise-helper");
  }
}

ThreadPool::~ThreadPool() {
  isClosing = true;
  announce();
  for (std::thread &helper : helpers)
    helper.join();
}

void ThreadPool::announce() {
  ++announcements;
  announcements.notify_all();
}

void ThreadPool::help(size_t thread) {
  for (int seen = 0; !isClosing;) {
    seen = awaitChange(announcements, seen);
    // Counted before it looks, so that a caller who has not seen the count has
    // already withdrawn the task.
    ++helping;
    if (const Task *task = current)
      shares.work(thread, *task);
    if (--helping == 0)
      helping.notify_one();
  }
}

void ThreadPool::run(int64_t count, const Task &task) {
  shares.deal(count);
  current = &task;
  announce();
  shares.work(0, task);
  current = nullptr;
  for (int left = helping; left != 0;)
    left = awaitChange(helping, left);
}
