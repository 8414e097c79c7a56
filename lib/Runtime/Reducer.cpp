//===- Reducer.cpp - Joining a kernel's partial results -------------------===//

#include "Reducer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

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
  static T join(T x, T y) {
    T one = IsMax ? std::max(x, y) : std::min(x, y);
    if constexpr (std::is_floating_point_v<T>) {
      // Without a branch, as in the kernels: the two orders differ only for a
      // NaN or two zeros.
      using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
      auto first = std::bit_cast<Bits>(one);
      auto second =
          std::bit_cast<Bits>(IsMax ? std::max(y, x) : std::min(y, x));
      Bits sign = IsMax ? std::bit_cast<Bits>(T(-0.0)) : 0;
      return std::bit_cast<T>((first | second) ^ ((first ^ second) & sign));
    }
    return one;
  }
};

template <typename Rule>
class ReducerOf final : public Reducer {
  using Element = typename Rule::Element;
  using Total = typename Rule::Total;

  template <typename To, typename From>
  static void joinInto(To *__restrict to, const From *__restrict from,
                       int64_t count) {
    for (int64_t index = 0; index < count; ++index)
      to[index] = Rule::join(to[index], To(from[index]));
  }

  /// Joins the far half of `count` rows onto the near one, until one is left.
  static void foldRows(Element *rows, int64_t count, int64_t length) {
    while (count > 1) {
      int64_t half = count / 2;
      count -= half;
      joinInto(rows, rows + count * length, half * length);
    }
  }

  template <int64_t Count>
  static Element foldShort(const Element *row) {
    if constexpr (Count == 1) {
      return row[0];
    } else {
      std::array<Element, (Count + 1) / 2> half;
      half.back() = row[Count / 2];
      for (int64_t index = 0; index < Count / 2; ++index)
        half[index] = Rule::join(row[index], row[index + (Count + 1) / 2]);
      return foldShort<half.size()>(half.data());
    }
  }

  /// A row of at least `Width`, with few enough terms to a lane to be accurate.
  template <int64_t Width>
  static Element foldInRegisters(const Element *row, int64_t length) {
    std::array<Element, Width> lanes;
    std::copy_n(row, Width, lanes.begin());
    int64_t done = Width;
    for (; done + Width <= length; done += Width)
      for (int64_t lane = 0; lane < Width; ++lane)
        lanes[lane] = Rule::join(lanes[lane], row[done + lane]);
    Element all = foldShort<Width>(lanes.data());
    for (; done < length; ++done)
      all = Rule::join(all, row[done]);
    return all;
  }

  /// Folds each row into its total, unrolled if its length is one of `Lengths`.
  template <int64_t... Lengths>
  static void foldEachRow(Element *rows, int64_t count, int64_t length,
                          char *totals, int64_t stride) {
    auto each = [&](auto foldRow) {
      for (int64_t row = 0; row < count; ++row) {
        auto &total = *reinterpret_cast<Total *>(totals + row * stride);
        total = Rule::join(total, Total(foldRow(rows + row * length)));
      }
      return true;
    };
    auto unrolled =
        []<int64_t Length>(std::integral_constant<int64_t, Length>) {
          return [](const Element *row) { return foldShort<Length>(row); };
        };
    if (!((length == Lengths &&
           each(unrolled(std::integral_constant<int64_t, Lengths>()))) ||
          ...))
      each([&](Element *row) {
        // Narrow elements are integers, for which the compiler may pick an
        // order that fills its vectors.
        if (sizeof(Element) <= 2 && length > 8)
          return std::accumulate(
              row, row + length, Rule::kIdentity,
              [](Element x, Element y) { return Rule::join(x, y); });
        constexpr int64_t kWidth = 4;
        if (length >= kWidth && length <= kMaxTerms)
          return foldInRegisters<kWidth>(row, length);
        foldRows(row, length, 1);
        return row[0];
      });
  }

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
    for (; box.size() > 1 && totals.strides[box.size() - 1] == 0;
         box = box.first(box.size() - 1))
      foldRows(elements, box.back(), countElements(box.first(box.size() - 1)));

    int64_t length = box[0];
    int64_t rows = box.size() > 1 ? box[1] : 1;
    int64_t rowStride = box.size() > 1 ? totals.strides[1] : 0;
    PerAxis dense;
    setDenseStrides(box, sizeof(Element), dense.data());
    forEachPlane(box, totals, {partials, dense.data()},
                 [&](char *to, char *from) {
                   auto *plane = reinterpret_cast<Element *>(from);
                   if (totals.strides[0] == 0)
                     return foldEachRow<2, 3, 4, 8, 16, 32, 64, 128>(
                         plane, rows, length, to, rowStride);
                   for (int64_t row = 0; row < rows; ++row)
                     joinInto(reinterpret_cast<Total *>(to + row * rowStride),
                              plane + row * length, length);
                 });
  }

  void merge(char *totals, const char *others, int64_t count) const override {
    joinInto(reinterpret_cast<Total *>(totals),
             reinterpret_cast<const Total *>(others), count);
  }

  void finish(char *totals, int64_t count) const override {
    if constexpr (!std::is_same_v<Element, Total>)
      for (int64_t index = 0; index < count; ++index) {
        auto element =
            static_cast<Element>(reinterpret_cast<Total *>(totals)[index]);
        std::memcpy(totals + index * sizeof(Element), &element,
                    sizeof(Element));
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
