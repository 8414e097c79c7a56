//===- GpuParameters.h - The plan that a GPU kernel is given ----*- C++ -*-===//
//
// A kernel walks two flat indices, which count points. The reduced one covers
// the axes that are reduced, or that a sweep's lines or a row kernel's rows run
// along. The kept one covers all others. A map and a scatter need that alone.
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
/// A tile is a warp wide, and each warp takes `unroll` of its rows.
inline constexpr int kTileWarps = kBlockThreads / kWarpThreads;
/// 32-bit indices and offsets serve up to here, which leaves room for a last,
/// partial block.
inline constexpr int64_t kMaxIndex32 = (1LL << 31) - (1LL << 24);

/// What OpenCL promises that a kernel's arguments may take.
inline constexpr unsigned kMaxOpenClArgumentBytes = 1024;

/// The words of a box's record that come before its parameters.
inline constexpr int kBoxHeaderWords = 2;

/// A GPU kernel as the emulator calls it, once for each thread.
using EmulatedFunction = void (*)(const int64_t *parameters, int64_t block,
                                  int64_t thread);

/// Whether a thread takes vectors of `KernelHeader::lanes`, and not points.
inline bool takesVectors(GpuVersion version) {
  return version == GpuVersion::Wide || version == GpuVersion::Gathering;
}

/// Whether the wide version of a kernel with this many inputs heeds
/// `Access::Splat`. A single input is seldom broadcast.
inline bool allowsSplats(int64_t inputs) { return inputs > 1; }

/// What a grid does with one operand.
enum class Access : int32_t {
  /// It is loaded or stored as the version does by default.
  Plain,
  /// Likewise, and it is dense over all points and aligned to 16 bytes.
  Dense,
  /// One element of this input serves all lanes of a vector.
  Splat,
  /// This input is dense along the second axis of a tile.
  Transposed,
  /// This output is reduced in this grid.
  Accumulate,
  /// Another grid writes this output.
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
    /// Only the compiler sets `isAlwaysSplat`.
    bool isIota, isAlwaysSplat;
    /// In elements.
    std::vector<Word> keptStrides, reducedStrides;
  };
  /// How the threads of a grid share the reduced index.
  struct Sharing {
    /// Whether neighbouring threads lie along the reduced index, and not along
    /// the kept one. So do the lanes of a vector.
    Word isAlongReduced;
    /// log2 of the threads of a block that share one value of the kept index.
    Word threadBits;
    /// How many vectors or points of the reduced index each thread takes. In a
    /// row kernel, it is how many rows.
    Word trips;
    /// How far apart the blocks that share a result put their partial results.
    Word splitStride;
    /// The number of blocks along the kept index.
    Divisor keptBlocks;
  };
  /// An index has 32 bits, except in `GpuVersion::Scalar64`.
  enum class Kind : uint8_t { Index, Pointer, Wide };

  GpuParameters(const KernelHeader &header, GpuVersion version)
      : tiledExtents(version == GpuVersion::Tiled ? 2 : 0),
        operands(header.inputs + header.outputs), uniforms(header.uniforms),
        pointers(header.pointers) {
    bool hasLines = header.sweep != Sweep::None || header.stages > 0;
    reduces = hasLines || header.reductions > 0;
    int rank = std::max(int(header.rank), 1);
    int keptRank = header.stages > 0 ? std::max(rank - 1, 1) : rank;
    int reducedRank = hasLines ? 1 : reduces ? rank : 0;
    kept.extents.resize(keptRank - 1);
    reduced.extents.resize(std::max(reducedRank - 1, 0));
    for (Operand &operand : operands) {
      operand.keptStrides.resize(keptRank);
      operand.reducedStrides.resize(reducedRank);
    }
  }

  /// Calls `visit(word, kind)` in the order of the kernel's arguments.
  template <typename Visitor>
  void forEach(Visitor visit) {
    auto index = [&](Word &word) { visit(word, Kind::Index); };
    auto indices = [&](auto &...words) { (index(words), ...); };
    auto divisor = [&](Divisor &d) {
      indices(d.divisor, d.multiplier, d.shift);
    };
    index(kept.count);
    std::ranges::for_each(kept.extents, divisor);
    std::ranges::for_each(tiledExtents, index);
    if (reduces) {
      indices(reduced.count, sharing.isAlongReduced, sharing.threadBits,
              sharing.trips, sharing.splitStride);
      divisor(sharing.keptBlocks);
      std::ranges::for_each(reduced.extents, divisor);
    }
    for (Operand &operand : operands) {
      visit(operand.pointer, operand.isIota ? Kind::Wide : Kind::Pointer);
      index(operand.access);
      std::ranges::for_each(operand.keptStrides, index);
      std::ranges::for_each(operand.reducedStrides, index);
    }
    for (size_t word = 0; word < uniforms.size(); ++word)
      visit(uniforms[word], word < pointers ? Kind::Pointer : Kind::Wide);
  }

  /// The most bytes that the words take as a kernel's arguments.
  size_t countBytes() {
    size_t bytes = 0;
    forEach([&](Word &, Kind) { bytes += sizeof(int64_t); });
    return bytes;
  }

  /// Whether there is a reduced index.
  bool reduces;
  FlatIndex kept{}, reduced{};
  Sharing sharing{};
  /// With tiles, the kept index counts tiles along its first two axes, and
  /// these are the extents of those in points.
  std::vector<Word> tiledExtents;
  std::vector<Operand> operands;
  std::vector<Word> uniforms;
  size_t pointers;
};

} // namespace cwrt

#endif // CWISE_ABI_GPUPARAMETERS_H
