//===- Reducer.cpp - Joining a kernel's partial results -------------------===//

#include "Reducer.h"
#include "Folding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

using namespace cwrt;

namespace {

/// A sum of doubles, with the rounding errors of its additions beside it.
struct Compensated {
  Compensated(double value) : sum(value) {}
  explicit operator double() const {
    return std::isfinite(sum) && error != 0 ? sum + error : sum;
  }
  friend Compensated operator+(Compensated x, Compensated y) {
    Compensated both(x.sum + y.sum);
    double fromY = both.sum - x.sum;
    both.error =
        x.error + y.error + ((x.sum - (both.sum - fromY)) + (y.sum - fromY));
    return both;
  }

  double sum;
  double error = 0;
};

template <typename T, typename Wide = T>
struct Sum {
  using Element = T;
  using Total = Wide;
  /// -0, so that a sum of one element is that element.
  static constexpr T kIdentity = static_cast<T>(-0.0);
  static constexpr T kEmpty = 0;
  template <typename U>
  static U join(U x, U y) {
    return static_cast<U>(x + y);
  }
};

template <typename T, bool IsMax>
struct Extremum {
  using Element = T;
  using Total = T;
  using Limits = std::numeric_limits<T>;
  static constexpr T kIdentity =
      Limits::has_infinity ? (IsMax ? -Limits::infinity() : Limits::infinity())
                           : (IsMax ? Limits::min() : Limits::max());
  static constexpr T kEmpty = kIdentity;
  template <typename U>
  static U choose(U x, U y) {
    return (IsMax ? x < y : y < x) ? y : x;
  }
  template <typename U>
  static U join(U x, U y) {
    if constexpr (std::is_floating_point_v<T>) {
      // Without a branch, as in the kernels: the two orders differ only for a
      // NaN or two zeros.
      using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
      using Bits =
          std::conditional_t<std::is_same_v<U, T>, Word, Register<Word>>;
      auto first = std::bit_cast<Bits>(choose(x, y));
      auto second = std::bit_cast<Bits>(choose(y, x));
      Word sign = IsMax ? std::bit_cast<Word>(T(-0.0)) : 0;
      return std::bit_cast<U>((first | second) ^ ((first ^ second) & sign));
    }
    return choose(x, y);
  }
};

template <typename Rule>
class ReducerOf final : public Reducer {
  using Element = typename Rule::Element;
  using Total = typename Rule::Total;

  int64_t getTotalBytes() const override { return sizeof(Total); }

  uint64_t getEmptyResult() const override {
    uint64_t bits = 0;
    std::memcpy(&bits, &Rule::kEmpty, sizeof(Element));
    return bits;
  }

  void resetPartials(char *partials, int64_t count) const override {
    std::fill_n(reinterpret_cast<Element *>(partials), count, Rule::kIdentity);
  }

  void resetTotals(char *totals, int64_t count) const override {
    std::fill_n(reinterpret_cast<Total *>(totals), count,
                Total(Rule::kIdentity));
  }

  void fold(Box box, View totals, char *partials) const override {
    auto *elements = reinterpret_cast<Element *>(partials);
    PerAxis kept;
    std::ranges::copy(box, kept.begin());
    // The elements along the axes that are done with, from the outermost in.
    int64_t count = 1;
    for (size_t axis = box.size(); axis-- > 0;) {
      if (totals.strides[axis] != 0 || box[axis] == 1) {
        count *= box[axis];
        continue;
      }
      kept[axis] = 1;
      if (axis == 0)
        Folder<Rule>::foldRows(elements, count, box[axis]);
      else
        Folder<Rule>::foldColumns(elements, count, box[axis],
                                  countElements(box.first(axis)));
    }

    box = Box(kept.data(), box.size());
    if (isUniform(box, totals.strides, sizeof(Total)))
      return joinInto<Rule>(reinterpret_cast<Total *>(totals.data), elements,
                            count);
    // Totals are dense along the first axis that they keep.
    for (; totals.strides[0] == 0; ++totals.strides)
      box = box.subspan(1);
    PerAxis dense;
    setDenseStrides(box, sizeof(Element), dense.data());
    forEachPlane(
        box, totals, {partials, dense.data()}, [&](char *to, const char *from) {
          for (int64_t row = 0; row < box[1]; ++row)
            joinInto<Rule>(
                reinterpret_cast<Total *>(to + row * totals.strides[1]),
                reinterpret_cast<const Element *>(from + row * dense[1]),
                box[0]);
        });
  }

  void merge(char *totals, const char *others, int64_t count) const override {
    joinInto<Rule>(reinterpret_cast<Total *>(totals),
                   reinterpret_cast<const Total *>(others), count);
  }

  void finish(char *to, const char *totals, int64_t count) const override {
    for (int64_t index = 0; index < count; ++index) {
      auto element =
          static_cast<Element>(reinterpret_cast<const Total *>(totals)[index]);
      std::memcpy(to + index * sizeof(Element), &element, sizeof(Element));
    }
  }
};

template <typename Rule>
const Reducer &getInstance() {
  static const ReducerOf<Rule> kInstance;
  return kInstance;
}

template <typename T, typename SumRule>
const Reducer &choose(Combine combine) {
  if (combine == Combine::Sum)
    return getInstance<SumRule>();
  return combine == Combine::Max ? getInstance<Extremum<T, true>>()
                                 : getInstance<Extremum<T, false>>();
}

/// Integer sums wrap, so they are unsigned either way.
template <typename Unsigned>
const Reducer &chooseInteger(OperandHeader type) {
  return type.code == CWISE_INT
             ? choose<std::make_signed_t<Unsigned>, Sum<Unsigned>>(type.combine)
             : choose<Unsigned, Sum<Unsigned>>(type.combine);
}

} // namespace

const Reducer &Reducer::get(OperandHeader type) {
  if (type.code == CWISE_FLOAT)
    return type.bits == 32
               ? choose<float, Sum<float, double>>(type.combine)
               : choose<double, Sum<double, Compensated>>(type.combine);
  switch (type.bits) {
  case 8:
    return chooseInteger<uint8_t>(type);
  case 16:
    return chooseInteger<uint16_t>(type);
  case 32:
    return chooseInteger<uint32_t>(type);
  default:
    return chooseInteger<uint64_t>(type);
  }
}
