//===- OperandEmitter.h - A kernel's loads and stores -----------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_CPU_OPERANDEMITTER_H
#define CWISE_LIB_TARGET_CPU_OPERANDEMITTER_H

#include "LoopOptions.h"
#include "WordBuilder.h"

namespace mlir::cwise {

/// One vector of the current row, or of the current packed rows.
struct VectorPlace {
  int64_t lanes;
  /// Its position among the row's vectors of this width.
  Value index;
  Value firstElement;
  /// How many lanes overlap the vector before it. Null if none ever do.
  Value repeated = {};
  /// Null outside a loop over the layers of one vector.
  Value layer = {};
  /// Whether it lies outside the row's whole, aligned vectors, and whether it
  /// lies before them. Null if no vector of its loop needs to know.
  Value isEnd = {}, isHead = {};
};

/// Builds the accesses through one `cwrt::StridedPointer` of a list.
class OperandEmitter {
public:
  OperandEmitter(WordBuilder &builder, const LoopOptions &options, Value list,
                 size_t index, Type element);

  Value hasZeroStride() const { return builder.isZero(stride); }
  Value hasZeroRowStride() const { return builder.isZero(rowStride); }
  /// Makes the stride along a row a constant.
  void assumeDense();
  /// From now on, each vector holds equal parts of `count` rows.
  void packRows(int64_t count) { rows = count; }

  void skipRows(Value count);
  void skipLayers(Value count);
  /// Packed rows count as one `row`.
  void startRow(Value row);
  /// The elements of the current row that come before its first aligned vector.
  Value countUnaligned() const;
  Value load(const VectorPlace &place) const;
  void prefetch(const VectorPlace &place) const;
  /// A non-temporal vector must be aligned to its size, or to a cache line.
  void store(Value address, Value vector, bool isNonTemporal) const;
  Value locate(const VectorPlace &place) const;
  /// Stores one element for each current row, to an output whose stride is 0.
  void storeElements(Value vector) const;

protected:
  Value loadField(size_t offset, Type type) const;
  unsigned getAlignment(int64_t lanes) const;
  /// Returns the same place, `count` rows further on.
  Value moveDown(Value address, int64_t count) const;

  WordBuilder &builder;
  const LoopOptions &options;
  Type stored;
  Value fields, data, stride, rowStride, layerStride;
  int64_t rows = 1;
  /// The address of the first current row.
  Value start;
};

class InputEmitter : public OperandEmitter {
public:
  InputEmitter(WordBuilder &builder, const LoopOptions &options, Value list,
               size_t index, Type element);

  /// In the common layout, an input has no shuffle table, and is broadcast
  /// along the rows exactly if it lacks the last axis.
  Value hasUncommonLayout() const;
  void assumeCommonLayout();
  /// Where vectors run along a reduced axis, an input that lacks all reduced
  /// axes is broadcast.
  void assumeReducedRows() { isBroadcast |= choices.isPerReducedRow; }

  void startRow(Value row);
  Value load(const VectorPlace &place) const;

private:
  Value hasTable() const;
  Value splat() const;

  const LoopOptions::Input &choices;
  bool hasCommonLayout = false;
  /// Whether it is known to be the same along a row.
  bool isBroadcast = choices.isScalar;
  Value table;
  /// The vector of such an input for the current row.
  Value broadcast;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_CPU_OPERANDEMITTER_H
