//===- Folding.h - Reducing one axis of a dense box, in place ---*- C++ -*-===//
//
// A `Rule` has an `Element`, its `kIdentity`, and a `join` of two elements or
// two registers. The order of the joins depends on their number alone. A
// register's worth of bytes after a box may be read and overwritten.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_FOLDING_H
#define CWISE_LIB_RUNTIME_FOLDING_H

#include "Registers.h"

#include <algorithm>

namespace cwrt {

template <typename Rule, typename To, typename From>
void joinInto(To *__restrict to, const From *__restrict from, int64_t count) {
  for (int64_t index = 0; index < count; ++index)
    to[index] = Rule::join(to[index], To(from[index]));
}

template <typename Rule>
class Folder {
  using Element = typename Rule::Element;
  using Vector = Register<Element>;
  static constexpr int64_t kLanes = kRegisterLanes<Element>;
  /// Joined one after another, more would round too often.
  static constexpr int64_t kMaxRegisters = 16;
  /// The rows that are walked side by side, to hide the latency of a join.
  static constexpr int64_t kGroup = std::min<int64_t>(kLanes, 4);

public:
  /// Turns `rows` x `count` elements into `rows`, a register of them at a time.
  static void foldRows(Element *box, int64_t rows, int64_t count) {
    int64_t length = count;
    if (count > kMaxRegisters * kLanes)
      for (int64_t row = 0; row < rows; ++row)
        length = halve(box + row * count, count, 1, kMaxRegisters * kLanes);
    int64_t last = (length - 1) / kLanes * kLanes;
    Vector lane, identity;
    for (int64_t index = 0; index < kLanes; ++index) {
      lane[index] = Element(index);
      identity[index] = Rule::kIdentity;
    }
    auto isInRow = lane < Element(length - last);

    for (int64_t first = 0; first < rows; first += kLanes) {
      Vector all[kLanes];
      for (int64_t group = 0; group < kLanes; group += kGroup) {
        const Element *starts[kGroup];
        for (int64_t row = 0; row < kGroup; ++row) {
          starts[row] = box + std::min(first + group + row, rows - 1) * count;
          all[group + row] = isInRow ? load(starts[row] + last) : identity;
        }
        for (int64_t column = 0; column < last; column += kLanes)
          for (int64_t row = 0; row < kGroup; ++row)
            all[group + row] =
                Rule::join(all[group + row], load(starts[row] + column));
      }
      Vector results = joinAcross<kLanes>(all);
      std::memcpy(box + first, &results, sizeof results);
    }
  }

  /// Turns `planes` x `count` x `length` elements into `planes` x `length`.
  static void foldColumns(Element *box, int64_t planes, int64_t count,
                          int64_t length) {
    // Otherwise a whole register would overwrite the next plane's terms.
    bool hasRoom = (count - 1) * length >= kLanes;
    for (int64_t plane = 0; plane < planes; ++plane) {
      Element *top = box + plane * count * length;
      int64_t left = halve(top, count, length, kMaxRegisters);
      for (int64_t column = 0; column < length; column += kLanes) {
        Vector all = load(top + column);
        for (int64_t row = 1; row < left; ++row)
          all = Rule::join(all, load(top + row * length + column));
        Element *to = box + plane * length + column;
        if (hasRoom)
          std::memcpy(to, &all, sizeof all);
        else
          std::memcpy(to, &all, length * sizeof(Element));
      }
    }
  }

private:
  static Vector load(const Element *from) {
    return loadRegister<Element>(from);
  }

  /// Joins the far half of `count` rows onto the near one until at most `most`
  /// are left, and returns their number.
  static int64_t halve(Element *rows, int64_t count, int64_t length,
                       int64_t most) {
    while (count > most) {
      int64_t half = count / 2;
      count -= half;
      joinInto<Rule>(rows, rows + count * length, half * length);
    }
    return count;
  }

  /// Each lane of the result joins all lanes of one of the `Count` registers.
  template <int64_t Count>
  static Vector joinAcross(const Vector *registers) {
    if constexpr (Count == 1) {
      return registers[0];
    } else {
      Vector halved[Count / 2];
      for (int64_t index = 0; index < Count / 2; ++index) {
        Vector x = registers[index], y = registers[index + Count / 2];
        halved[index] = Rule::join(interleave<0>(x, y), interleave<1>(x, y));
      }
      return joinAcross<Count / 2>(halved);
    }
  }
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_FOLDING_H
