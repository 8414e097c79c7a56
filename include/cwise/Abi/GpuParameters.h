//===- GpuParameters.h - The plan that a GPU kernel is given ----*- C++ -*-===//
//
// A kernel walks two flat indices. The inner one includes the innermost axis,
// and each thread holds `lanes` consecutive values of it. The outer one exists
// only in kernels that reduce: one of the two then covers the reduced axes, and
// the other the kept ones. In a sweep the inner one counts the lines, and the
// outer one runs along them. A scatter needs the inner one alone.
//
// A launch with windows is one grid of several boxes. Its only argument points
// to a record for each box: its first block, the block after its last, and then
// its parameters, 8 bytes each.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_ABI_GPUPARAMETERS_H
#define CWISE_ABI_GPUPARAMETERS_H

#include "cwise/Abi/Kernel.h"

#include <algorithm>
#include <vector>

namespace cwrt {

inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;
/// The size of a thread's widest load or store.
inline constexpr int kWideBytes = 16;
/// A thread adds this many terms before it starts a fresh partial sum.
inline constexpr int kGpuTermsPerPartial = 16;
/// 32-bit indices serve up to here, which leaves room for a last, partial
/// block.
inline constexpr int64_t kMaxIndex32 = (1LL << 31) - (1LL << 24);

/// What OpenCL promises that a kernel's arguments may take.
inline constexpr unsigned kMaxOpenClArgumentBytes = 1024;

/// The words of a box's record that come before its parameters.
inline constexpr int kBoxHeaderWords = 2;

/// A GPU kernel as the emulator calls it, once for each thread.
using EmulatedFunction = void (*)(const int64_t *parameters, int64_t block,
                                  int64_t thread);

/// How a thread reaches its lanes of one operand.
enum class LaneAccess : int32_t {
  /// The operand is aligned, and dense along the whole inner index.
  Flat,
  /// The lanes lie in one dense row, so one aligned access serves them.
  Row,
  /// One element serves all lanes.
  Splat,
  /// Each lane is accessed by itself.
  Lanes,
  /// An output that is reduced in this grid.
  Accumulate,
  /// An output that another grid writes.
  Skip,
};

/// `Word` is a number in the runtime, and an SSA value in the compiler.
template <typename Word>
struct GpuParameters {
  /// n / divisor = (mulhi(n, multiplier) + n) >> shift
  struct Divisor {
    Word divisor, multiplier, shift;
  };
  struct FlatIndex {
    Word count;
    /// The extents from the innermost on. The outermost needs none.
    std::vector<Divisor> extents;
  };
  struct Operand {
    /// For an iota, `pointer` is its first value.
    Word pointer, access;
    bool isIota;
    std::vector<Word> innerStrides, outerStrides;
  };
  /// A sweep uses only `innerThreadBits` and `innerIsReduced`. They give log2
  /// of the threads that share a line, and whether those are neighbours.
  struct Reduction {
    Word innerIsReduced;
    /// log2 of the threads of a block that lie along the inner index.
    Word innerThreadBits;
    /// How many values of the reduced index each thread takes.
    Word trips;
    /// How far apart the blocks along the reduced index put partial results.
    Word splitStride;
    Divisor innerBlocks;
  };
  /// An index has 32 bits where the space allows. A view of few elements may
  /// still reach far, so strides always have 64.
  enum class Kind : uint8_t { Index, Pointer, Wide };

  explicit GpuParameters(const KernelHeader &header)
      : operands(header.inputs + header.outputs), uniforms(header.uniforms),
        pointers(header.pointers) {
    reduces = header.reductions > 0 || header.sweep != Sweep::None;
    int innerRank = std::max(int(header.rank), 1);
    int outerRank = reduces ? std::max(int(header.rank) - 1, 1) : 0;
    inner.extents.resize(innerRank - 1);
    outer.extents.resize(std::max(outerRank - 1, 0));
    for (Operand &operand : operands) {
      operand.innerStrides.resize(innerRank);
      operand.outerStrides.resize(outerRank);
    }
  }

  /// Calls `visit(word, kind)` in the order of the kernel's arguments.
  template <typename Visitor>
  void forEach(Visitor visit) {
    auto indices = [&](auto &...words) { (visit(words, Kind::Index), ...); };
    auto wide = [&](Word &word) { visit(word, Kind::Wide); };
    auto divisor = [&](Divisor &d) {
      indices(d.divisor, d.multiplier, d.shift);
    };
    indices(anyLanes, inner.count);
    std::ranges::for_each(inner.extents, divisor);
    if (reduces) {
      indices(outer.count, reduction.innerIsReduced, reduction.innerThreadBits,
              reduction.trips, reduction.splitStride);
      divisor(reduction.innerBlocks);
      std::ranges::for_each(outer.extents, divisor);
    }
    for (Operand &operand : operands) {
      visit(operand.pointer, operand.isIota ? Kind::Wide : Kind::Pointer);
      indices(operand.access);
      std::ranges::for_each(operand.innerStrides, wide);
      std::ranges::for_each(operand.outerStrides, wide);
    }
    for (size_t index = 0; index < uniforms.size(); ++index)
      visit(uniforms[index], index < pointers ? Kind::Pointer : Kind::Wide);
  }

  /// The most bytes that the words take as a kernel's arguments.
  size_t countBytes() {
    size_t bytes = 0;
    forEach([&](Word &, Kind) { bytes += sizeof(int64_t); });
    return bytes;
  }

  bool reduces;
  /// Whether any input has `LaneAccess::Lanes`.
  Word anyLanes{};
  FlatIndex inner{}, outer{};
  Reduction reduction{};
  std::vector<Operand> operands;
  std::vector<Word> uniforms;
  size_t pointers;
};

} // namespace cwrt

#endif // CWISE_ABI_GPUPARAMETERS_H
