//===- Transposition.cpp - Copies that turn a matrix over -----------------===//
//
// A riffle interleaves the two halves of some registers. It doubles each
// element's place, modulo their number less one, so k of them transpose a
// matrix of 2^k rows. Undoing k riffles transposes one of 2^k columns. The last
// blocks of a copy overlap the ones before.
//
//===----------------------------------------------------------------------===//

#include "Transposition.h"
#include "Registers.h"
#include "cwise/Abi/CpuKernel.h"

#include <algorithm>
#include <array>
#include <bit>

using namespace cwrt;

/// How far ahead a dense source is fetched.
static constexpr int64_t kAheadBytes = 2048;

/// With more, a block of records is far from fitting in the registers.
static constexpr int64_t kMaxFields = 15;

static void prefetch(const char *from, int64_t bytes) {
  for (int64_t line = 0; line < bytes; line += kCacheLineBytes)
    __builtin_prefetch(from + line);
}

namespace {

/// A matrix of `Rows` x `Columns` in registers, row after row.
template <typename Element, size_t Rows, size_t Columns>
class Block {
  static constexpr size_t kCount = Rows * Columns / kRegisterLanes<Element>;
  static_assert(kCount % 2 == 0);

public:
  /// Rows that are no whole number of registers must lie side by side.
  static void transpose(char *to, int64_t toStride, const char *from,
                        int64_t fromStride) {
    [&]<size_t... Each>(std::index_sequence<Each...>) {
      std::array all{
          loadRegister<Element>(from + locate<Columns>(Each, fromStride))...};
      if constexpr (std::has_single_bit(Rows))
        for (size_t done = 1; done < Rows; done *= 2)
          all = {
              interleave<Each % 2>(all[Each / 2], all[(Each + kCount) / 2])...};
      else
        for (size_t undone = 1; undone < Columns; undone *= 2)
          all = {deinterleave<2 * Each / kCount>(
              all[2 * Each % kCount], all[2 * Each % kCount + 1])...};
      (std::memcpy(to + locate<Rows>(Each, toStride), &all[Each],
                   kRegisterBytes),
       ...);
    }(std::make_index_sequence<kCount>());
  }

private:
  /// The offset of a register among rows of `Length` elements.
  template <size_t Length>
  static int64_t locate(int64_t index, int64_t stride) {
    constexpr int64_t kPerRow = Length / kRegisterLanes<Element>;
    if constexpr (Length % kRegisterLanes<Element> != 0)
      return index * kRegisterBytes;
    else
      return index / kPerRow * stride + index % kPerRow * kRegisterBytes;
  }
};

/// Inlined, so that the size of a record is a constant.
template <typename Element, int64_t Rows, int64_t Columns>
[[gnu::always_inline]] inline void copyBlocks(Transposition copy) {
  constexpr int64_t kBytes = sizeof(Element);
  constexpr int64_t kAheadRows = 16;
  auto [rows, columns, to, toStride, from, fromStride] = copy;
  for (int64_t top = 0; top < rows; top += Rows) {
    int64_t row = std::min(top, rows - Rows);
    if (fromStride == columns * kBytes)
      prefetch(from + row * fromStride + kAheadBytes, Rows * fromStride);
    else // No prefetcher foresees a row that is so far from the last.
      for (int64_t ahead = top + kAheadRows;
           ahead < std::min(top + kAheadRows + Rows, rows); ++ahead)
        prefetch(from + ahead * fromStride,
                 columns * kBytes + kCacheLineBytes - 1);
    for (int64_t left = 0; left < columns; left += Columns) {
      int64_t column = std::min(left, columns - Columns);
      Block<Element, Rows, Columns>::transpose(
          to + column * toStride + row * kBytes, toStride,
          from + row * fromStride + column * kBytes, fromStride);
    }
  }
}

/// Between dense records of a few fields and a row for each field.
template <typename Element, int64_t Fields = 2>
bool copyRecords(Transposition copy) {
  constexpr int64_t kLanes = kRegisterLanes<Element>;
  // A riffle takes an even number of registers.
  constexpr int64_t kRecords = (1 + Fields % 2) * kLanes;
  constexpr int64_t kRecordBytes = Fields * sizeof(Element);
  if (copy.columns == Fields && copy.fromStride == kRecordBytes &&
      copy.rows >= kRecords)
    copyBlocks<Element, kRecords, Fields>(copy);
  else if (copy.rows == Fields && copy.toStride == kRecordBytes &&
           copy.columns >= kRecords)
    copyBlocks<Element, Fields, kRecords>(copy);
  else if constexpr (Fields < kMaxFields)
    return copyRecords<Element, Fields + 1>(copy);
  else
    return false;
  return true;
}

} // namespace

bool Transposition::run(int64_t elementBytes) const {
  return withElement(elementBytes, [&]<typename Element>(Element) {
    constexpr int64_t kSide = kRegisterLanes<Element>;
    if constexpr (kSide > 1) {
      if (copyRecords<Element>(*this))
        return true;
      if (std::min(rows, columns) >= kSide) {
        copyBlocks<Element, kSide, kSide>(*this);
        return true;
      }
    }
    return false;
  });
}
