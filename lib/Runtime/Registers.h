//===- Registers.h - The vectors that every processor has -------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_REGISTERS_H
#define CWISE_LIB_RUNTIME_REGISTERS_H

#include <cstdint>
#include <cstring>
#include <utility>

namespace cwrt {

inline constexpr int64_t kRegisterBytes = 16;
template <typename Element>
inline constexpr int64_t kRegisterLanes = kRegisterBytes / sizeof(Element);

/// GCC drops the attribute from an alias template.
template <typename Element>
struct RegisterOf {
  using Type [[gnu::vector_size(kRegisterBytes)]] = Element;
};
template <typename Element>
using Register = typename RegisterOf<Element>::Type;

template <typename Element>
Register<Element> loadRegister(const void *from) {
  Register<Element> lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

/// The lanes of one half of `x` and of `y`, in turn.
template <size_t Half, typename Vector>
Vector interleave(Vector x, Vector y) {
  constexpr size_t kLanes = sizeof x / sizeof x[0];
  return [&]<size_t... Lanes>(std::index_sequence<Lanes...>) {
    return __builtin_shufflevector(
        x, y, (Half * kLanes + Lanes) / 2 + Lanes % 2 * kLanes...);
  }(std::make_index_sequence<kLanes>());
}

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_REGISTERS_H
