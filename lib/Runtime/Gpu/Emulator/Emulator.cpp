//===- Emulator.cpp - GPU kernels on the host, block by block -------------===//
//
// Each thread of a block is a fiber, and a barrier passes control to the next.
// That honours barriers and shuffles as long as every thread meets the same
// ones in the same order, which is what CUDA asks of our kernels too.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Gpu/GpuQueue.h"
#include "Runtime/Support/Interrupts.h"
#include "cwise/Abi/Calls.h"
#include "cwise/Abi/GpuParameters.h"

#include <cstring>
#include <mutex>
#include <ucontext.h>

using namespace cwrt;

namespace {

class Block {
public:
  Block(EmulatedFunction function, const int64_t *parameters)
      : function(function), parameters(parameters),
        stacks(allocateHost(kBlockThreads * kStackBytes)),
        threads(kBlockThreads) {
    for (ucontext_t &thread : threads)
      getcontext(&thread);
  }

  void run(int64_t blockIndex) {
    index = blockIndex;
    running = this;
    for (thread = 0; thread < kBlockThreads; ++thread) {
      ucontext_t &context = threads[thread];
      context.uc_stack = {stacks.get() + thread * kStackBytes, 0, kStackBytes};
      context.uc_link =
          thread + 1 < kBlockThreads ? &threads[thread + 1] : &caller;
      makecontext(&context, start, 0);
    }
    thread = 0;
    swapcontext(&caller, threads.data());
  }

  void barrier() {
    size_t own = thread;
    thread = (own + 1) % kBlockThreads;
    swapcontext(&threads[own], &threads[thread]);
  }

  /// Two sets of slots take turns, so one barrier for each shuffle is enough.
  int32_t shuffleXor(int32_t value, int32_t laneMask) {
    size_t own = thread;
    auto &offered = slots[turns[own] ^= 1];
    offered[own] = value;
    barrier();
    return offered[own ^ laneMask];
  }

  static inline Block *running = nullptr;

private:
  static constexpr size_t kStackBytes = size_t(256) << 10;

  static void start() {
    running->function(running->parameters, running->index,
                      int64_t(running->thread));
    ++running->thread;
  }

  EmulatedFunction function;
  const int64_t *parameters;
  HostAllocation stacks;
  std::vector<ucontext_t> threads;
  ucontext_t caller{};
  int64_t index = 0;
  size_t thread = 0;
  std::array<std::array<int32_t, kBlockThreads>, 2> slots{};
  std::array<uint8_t, kBlockThreads> turns{};
};

void runAsFibers(EmulatedFunction function, const int64_t *parameters,
                 int64_t blocks, const StopFlag &stop) {
  // Shared memory is a global of the program.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  Block block(function, parameters);
  for (int64_t index = 0; index < blocks && !stop; ++index)
    block.run(index);
}

class Emulator final : public GpuQueue {
  void launchGrid(const GridLaunch &grid) override {
    auto function = reinterpret_cast<EmulatedFunction>(
        const_cast<void *>(grid.function.entry));
    int64_t blocks = grid.blocks;
    std::vector<int64_t> words;
    words.reserve(grid.arguments.size());
    for (const GridLaunch::Argument &argument : grid.arguments)
      words.push_back(argument.word);
    // These take some tens of milliseconds.
    constexpr int64_t kManyBlocks = 64;
    runInterruptiblyIf(blocks >= kManyBlocks, [&](const StopFlag &stop) {
      if (grid.function.header->synchronizesThreads)
        return runAsFibers(function, words.data(), blocks, stop);
      for (int64_t index = 0; index < blocks * kBlockThreads && !stop; ++index)
        function(words.data(), index / kBlockThreads, index % kBlockThreads);
    });
  }
};

class EmulatorBackend final : public Backend {
  std::unique_ptr<Queue> openQueue(int, void *) const override {
    return std::make_unique<Emulator>();
  }
  /// It could use the caller's memory, but copying tests what a GPU would do.
  bool needsUploads() const override { return true; }
};

} // namespace

const Backend &cwrt::getGpuEmuBackend() {
  static const auto *backend = new EmulatorBackend;
  return *backend;
}

void cwise_rt_barrier() { Block::running->barrier(); }

int32_t cwise_rt_shuffle_xor(int32_t value, int32_t laneMask) {
  return Block::running->shuffleXor(value, laneMask);
}
