//===- Registers.h - The vectors that every processor has -------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_COPY_REGISTERS_H
#define CWISE_LIB_RUNTIME_COPY_REGISTERS_H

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

/// Every second lane of `x` and then of `y`.
template <size_t First, typename Vector>
Vector deinterleave(Vector x, Vector y) {
  return [&]<size_t... Lanes>(std::index_sequence<Lanes...>) {
    return __builtin_shufflevector(x, y, First + 2 * Lanes...);
  }(std::make_index_sequence<sizeof x / sizeof x[0]>());
}

/// Calls `visit` with a value of `bytes`, for the sake of its type. Up to 8
/// bytes that is an unsigned integer.
template <typename Visitor>
auto withElement(int64_t bytes, const Visitor &visit) {
  switch (bytes) {
  case 1: // NOLINT(bugprone-branch-clone): the types differ.
    return visit(uint8_t());
  case 2:
    return visit(uint16_t());
  case 4:
    return visit(uint32_t());
  case 8:
    return visit(uint64_t());
  default:
    return visit(Register<char>());
  }
}

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_COPY_REGISTERS_H
