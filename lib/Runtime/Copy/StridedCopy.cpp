//===- StridedCopy.cpp - Walking and copying boxes of elements ------------===//

#include "StridedCopy.h"
#include "Transposition.h"

#include <algorithm>
#include <cstring>
#include <numeric>

using namespace cwrt;

int64_t cwrt::countElements(Box box) {
  return std::accumulate(box.begin(), box.end(), int64_t(1), std::multiplies());
}

void cwrt::setDenseStrides(Box box, int64_t elementBytes, int64_t *strides) {
  std::exclusive_scan(box.begin(), box.end(), strides, elementBytes,
                      std::multiplies());
}

bool cwrt::hasConstantStride(Box box, const int64_t *strides, int64_t stride) {
  for (size_t axis = 0; axis < box.size(); stride *= box[axis++])
    if (box[axis] != 1 && strides[axis] != stride)
      return false;
  return true;
}

namespace {

/// An axis of a copy.
struct Run {
  int64_t count = 1, to = 0, from = 0;
};

Run getRun(Box box, size_t axis, StridedMemory to, StridedMemory from) {
  return axis < box.size()
             ? Run{box[axis], to.strides[axis], from.strides[axis]}
             : Run{};
}

template <typename Element>
void copyRun(Run run, char *__restrict to, const char *__restrict from) {
  constexpr int64_t kBytes = sizeof(Element);
  // With the strides as constants, these loops become vector code.
  auto copy = [&](auto toStride, auto fromStride) {
    for (int64_t index = 0; index < run.count; ++index)
      std::memcpy(to + index * toStride, from + index * fromStride, kBytes);
  };
  std::integral_constant<int64_t, kBytes> dense;
  if (run.to == kBytes && run.from == kBytes)
    copy(dense, dense);
  else if (run.to == kBytes && run.from == 0)
    copy(dense, std::integral_constant<int64_t, 0>());
  else if (run.to == kBytes && run.from == -kBytes)
    copy(dense, std::integral_constant<int64_t, -kBytes>());
  else
    copy(run.to, run.from);
}

/// Whether it could copy a plane whose source is dense along `across`, and its
/// target along `down`.
bool transpose(Run down, Run across, int64_t bytes, char *to,
               const char *from) {
  return down.to == bytes && across.from == bytes &&
         Transposition{down.count, across.count, to, across.to, from, down.from}
             .run(bytes);
}

template <typename Element>
void copyPlane(Run inner, Run outer, char *to, const char *from) {
  constexpr int64_t kShortRun = 8;
  if (transpose(inner, outer, sizeof(Element), to, from) ||
      transpose(outer, inner, sizeof(Element), to, from))
    return;
  if (inner.count < kShortRun && inner.count < outer.count)
    std::swap(inner, outer);
  for (int64_t row = 0; row < outer.count; ++row)
    copyRun<Element>(inner, to + row * outer.to, from + row * outer.from);
}

/// Visits the number of registers that cover `bytes`, as a constant if few do.
template <int64_t Count = 1, typename Visitor>
void withRegisters(int64_t bytes, const Visitor &visit) {
  constexpr int64_t kMaxUnrolled = 12;
  if constexpr (Count > kMaxUnrolled)
    visit(ceilDiv(bytes, kRegisterBytes));
  else if (bytes <= Count * kRegisterBytes)
    visit(std::integral_constant<int64_t, Count>());
  else
    withRegisters<Count + 1>(bytes, visit);
}

Register<char> readShort(const char *from, int64_t bytes) {
  Register<char> block{};
  std::memcpy(&block, from, bytes);
  return block;
}

/// A block's last register overlaps the one before.
void repeatLongBlocks(Run inner, Run outer, char *to, const char *from) {
  int64_t last = inner.to - kRegisterBytes;
  withRegisters(inner.to, [&](auto registers) {
    auto repeat = [&](char *__restrict next, const char *__restrict block) {
      for (int64_t time = 0; time < inner.count; ++time, next += inner.to) {
        std::memcpy(next, block, (registers - 1) * kRegisterBytes);
        std::memcpy(next + last, block + last, kRegisterBytes);
      }
    };
    for (int64_t row = 0; row < outer.count; ++row)
      repeat(to + row * inner.count * inner.to, from + row * outer.from);
  });
}

/// Fills each row with copies of one dense block, whose size is `inner.to`.
void repeatBlocks(Run inner, Run outer, char *to, const char *from) {
  if (inner.to > kRegisterBytes)
    return repeatLongBlocks(inner, outer, to, from);
  for (int64_t row = 0; row < outer.count; ++row, from += outer.from) {
    // A whole register may be read only where later blocks lie behind this one.
    Register<char> block =
        (outer.count - 1 - row) * outer.from >= kRegisterBytes
            ? loadRegister<char>(from)
            : readShort(from, inner.to);
    for (int64_t time = 0; time < inner.count; ++time, to += inner.to)
      std::memcpy(to, &block, kRegisterBytes);
  }
}

} // namespace

void cwrt::copyBox(Box box, int64_t elementBytes, StridedMemory to,
                   StridedMemory from) {
  Run inner = getRun(box, 0, to, from);
  Run outer = getRun(box, 1, to, from);
  withElement(elementBytes, [&]<typename Element>(Element) {
    forEachPlane(box, to, from, [&](char *target, const char *source) {
      copyPlane<Element>(inner, outer, target, source);
    });
  });
}

void cwrt::fill(char *to, int64_t count, const void *item, int64_t itemBytes) {
  withElement(itemBytes, [&]<typename Item>(Item) {
    copyRun<Item>({count, sizeof(Item), 0}, to,
                  static_cast<const char *>(item));
  });
}

void cwrt::gather(Box box, int64_t elementBytes, char *to, StridedMemory from) {
  PerAxis strides;
  setDenseStrides(box, elementBytes, strides.data());
  StridedMemory dense{to, strides.data()};
  if (from.strides[0] == elementBytes && box.size() > 1 &&
      from.strides[1] == 0) {
    box = box.subspan(1);
    ++dense.strides;
    ++from.strides;
    Run inner = getRun(box, 0, dense, from);
    Run outer = getRun(box, 1, dense, from);
    return forEachPlane(box, dense, from,
                        [&](char *target, const char *source) {
                          repeatBlocks(inner, outer, target, source);
                        });
  }
  copyBox(box, elementBytes, dense, from);
}
