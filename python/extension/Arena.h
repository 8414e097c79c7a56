//===- Arena.h - The memory of one call -------------------------*- C++ -*-===//
//
// `std::pmr` would do, but its virtual calls take a tenth of a short call.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_PYTHON_ARENA_H
#define CWISE_PYTHON_ARENA_H

#include <array>
#include <cstdint>
#include <forward_list>
#include <span>
#include <vector>

namespace cwise::python {

/// Holds what one call needs, on the stack while that is little.
class Arena {
public:
  /// The objects are not initialised.
  template <typename T>
  std::span<T> take(size_t count) {
    static_assert(std::is_trivial_v<T> && sizeof(T) % kAlignment == 0);
    size_t bytes = count * sizeof(T);
    std::byte *start = stack.data() + used;
    if (bytes <= stack.size() - used)
      used += bytes;
    else
      start = spilled.emplace_front(bytes).data();
    return {reinterpret_cast<T *>(start), count};
  }

private:
  static constexpr size_t kAlignment = alignof(int64_t);

  size_t used = 0;
  std::forward_list<std::vector<std::byte>> spilled;
  alignas(kAlignment) std::array<std::byte, 4096> stack;
};

} // namespace cwise::python

#endif // CWISE_PYTHON_ARENA_H
