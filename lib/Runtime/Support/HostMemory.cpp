//===- HostMemory.cpp - Pooled host memory --------------------------------===//
//
// Faulting in a fresh result costs more than most arithmetic on it, so large
// blocks are on huge pages and are kept when freed. Any request that the kept
// blocks cannot serve releases as much as it takes, so they never raise the
// peak. A thread releases the blocks that stay unused.
//
//===----------------------------------------------------------------------===//

#include "HostMemory.h"
#include "Failure.h"
#include "GuardPages.h"
#include "Resources.h"
#include "Sweeper.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <sys/mman.h>
#include <vector>

using namespace cwrt;

namespace {

constexpr size_t kLine = 64;
/// Large data starts a page. A store that is just ahead of a load within their
/// pages holds it up, and `malloc` puts its large arrays 16 bytes into one.
constexpr size_t kPage = 4096;
constexpr size_t kLarge = size_t(128) << 10;
constexpr size_t kHugePage = size_t(2) << 20;
constexpr size_t kMaxKeptBytes = size_t(1) << 30;
constexpr size_t kMaxKeptBlocks = 32;
/// Other libraries cannot ask for what is kept, so beyond the first bytes it
/// is at most this fraction of all that the process may use.
constexpr size_t kAlwaysKeptBytes = size_t(16) << 20;
constexpr size_t kKeptFraction = 16;

/// Stands just before the data of each block.
struct alignas(kLine) Header {
  void *start;
  size_t bytes;
  /// Whether a sweep has found it in the pool since it was freed.
  bool isIdle = false;
};

struct Pool {
  std::mutex mutex;
  /// Oldest first.
  std::vector<Header *> kept;
  size_t keptBytes = 0;

  void releaseOldest() {
    keptBytes -= kept.front()->bytes;
    munmap(kept.front()->start, kept.front()->bytes);
    kept.erase(kept.begin());
  }

  void shrinkTo(size_t bytes) {
    while (keptBytes > bytes || kept.size() > kMaxKeptBlocks)
      releaseOldest();
  }
};

Pool &getPool() {
  static Pool *pool = [] {
    pthread_atfork([] { getPool().mutex.lock(); },
                   [] { getPool().mutex.unlock(); },
                   [] {
                     // The child has no sweeper.
                     getPool().shrinkTo(0);
                     getPool().mutex.unlock();
                   });
    auto *fresh = new Pool;
    fresh->kept.reserve(kMaxKeptBlocks + 1);
    return fresh;
  }();
  return *pool;
}

/// A `Sweeper::Sweep`. A block goes at the second sweep after it was freed.
bool releaseIdleBlocks(bool) noexcept {
  Pool &pool = getPool();
  std::scoped_lock lock(pool.mutex);
  while (!pool.kept.empty() && pool.kept.front()->isIdle)
    pool.releaseOldest();
  for (Header *block : pool.kept)
    block->isIdle = true;
  return pool.kept.empty();
}

Header *reuse(size_t bytes) {
  Pool &pool = getPool();
  std::scoped_lock lock(pool.mutex);
  auto fit =
      std::find_if(pool.kept.rbegin(), pool.kept.rend(), [&](Header *block) {
        return block->bytes >= bytes && block->bytes <= bytes + bytes / 16;
      });
  if (fit == pool.kept.rend()) {
    pool.shrinkTo(pool.keptBytes - std::min(pool.keptBytes, bytes));
    return nullptr;
  }
  Header *block = *fit;
  pool.kept.erase(std::next(fit).base());
  pool.keptBytes -= block->bytes;
  return block;
}

/// Maps `bytes`, a whole number of pages, from the start of a huge page.
void *map(size_t bytes) {
  void *mapped = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  size_t lead = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  char *start = static_cast<char *>(mapped) + lead;
  munmap(mapped, lead);
  munmap(start + bytes, kHugePage - lead);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

} // namespace

char *cwrt::allocateHost(size_t requested) {
  if (usesGuardPages() && requested < PTRDIFF_MAX / 2) {
    if (char *data = allocateGuarded(requested))
      return data;
    throw std::bad_alloc();
  }
  constexpr size_t kLargestPage = size_t(64) << 10;
  bool isLarge = requested + 2 * kLine > kLarge;
  size_t unit = isLarge ? kLargestPage : kLine;
  size_t lead = isLarge ? kPage : kLine;
  size_t bytes = (requested + lead + unit - 1) / unit * unit;
  if (Header *kept = isLarge ? reuse(bytes) : nullptr)
    return reinterpret_cast<char *>(kept + 1);

  auto obtain = [&]() -> void * {
    if (requested > PTRDIFF_MAX)
      return nullptr;
    return isLarge ? map(bytes) : std::aligned_alloc(kLine, bytes);
  };
  void *block = obtain();
  if (!block) {
    releaseHostMemory();
    block = obtain();
  }
  if (!block)
    throw Failure(CWISE_OUT_OF_MEMORY, "out of memory: cannot allocate ",
                  requested, " bytes");
  char *data = static_cast<char *>(block) + lead;
  new (data - sizeof(Header)) Header{block, bytes};
  return data;
}

void cwrt::freeHost(void *data) {
  if (!data)
    return;
  if (usesGuardPages())
    return freeGuarded(data);
  Header *block = static_cast<Header *>(data) - 1;
  if (block->bytes < kLarge)
    return std::free(block->start);
  Pool &pool = getPool();
  std::unique_lock lock(pool.mutex);
  block->isIdle = false;
  pool.kept.push_back(block);
  pool.keptBytes += block->bytes;
  pool.shrinkTo(
      pool.keptBytes <= kAlwaysKeptBytes
          ? kAlwaysKeptBytes
          : std::min(kMaxKeptBytes, getMemoryLimit() / kKeptFraction));
  lock.unlock();
  static Sweeper sweeper(releaseIdleBlocks);
  if (!sweeper.noteUse())
    releaseHostMemory();
}

void cwrt::releaseHostMemory() {
  Pool &pool = getPool();
  std::scoped_lock lock(pool.mutex);
  pool.shrinkTo(0);
}
