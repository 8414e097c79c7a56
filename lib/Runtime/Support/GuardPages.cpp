//===- GuardPages.cpp - Memory that faults past its ends ------------------===//

#include "GuardPages.h"
#include "Rounding.h"

#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

using namespace cwrt;

static std::string_view getSide() {
  static const char *const kSide = std::getenv("CWISE_GUARD_PAGES");
  return kSide ? kSide : "";
}

bool cwrt::usesGuardPages() { return !getSide().empty(); }

/// A mapping holds a page with its size, a guard, the data, and another guard.
char *cwrt::allocateGuarded(size_t bytes) {
  int64_t page = getpagesize();
  int64_t room = roundUp(int64_t(bytes), page);
  size_t size = room + 3 * page;
  void *mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  *static_cast<size_t *>(mapped) = size;
  char *first = static_cast<char *>(mapped) + 2 * page;
  mprotect(first - page, page, PROT_NONE);
  mprotect(first + room, page, PROT_NONE);
  return getSide() == "before" ? first : first + room - bytes;
}

void cwrt::freeGuarded(void *data) {
  size_t page = getpagesize();
  char *mapped = static_cast<char *>(data) -
                 reinterpret_cast<uintptr_t>(data) % page - 2 * page;
  munmap(mapped, *reinterpret_cast<size_t *>(mapped));
}
