//===- Streams.h - A kernel's loads and stores ------------------*- C++ -*-===//

#ifndef CWISE_LIB_CODEGEN_CPU_STREAMS_H
#define CWISE_LIB_CODEGEN_CPU_STREAMS_H

#include "FlowBuilder.h"
#include "LoopShape.h"

namespace mlir::cwise {

/// One vector of the current row, or of the current rows side by side.
struct Step {
  int64_t lanes;
  /// Among the row's vectors of that width.
  Value index;
  Value firstElement;
  /// The lanes that it shares with the one before, or null if it never does.
  Value repeated = {};
  /// Null outside a loop over the layers of one vector.
  Value layer = {};
};

/// Builds the accesses to one `cwrt::Stream` of a list.
class Stream {
public:
  Stream(FlowBuilder &builder, const LoopShape &shape, Value list, size_t index,
         Type element);

  Value standsStill() const { return builder.isZero(stride); }
  Value repeatsRow() const { return builder.isZero(rowStride); }
  /// Spares the loops a stride that is known.
  void assumeDense();
  /// From now on, a vector has an equal share of its lanes in each of so many
  /// rows.
  void goAbreast(int64_t count) { rows = count; }

  void skipRows(Value count);
  /// `layer` is null for the first. Rows abreast count as one.
  void startRow(Value layer, Value row);
  Value load(const Step &step) const;
  /// An uncached vector must be aligned, to a line at most.
  void store(const Step &step, Value vector, bool isUncached) const;
  /// Stores the one element of each current row, which stands still.
  void storeElements(Value vector) const;
  /// Asks for the lines of a later vector.
  void prefetch(const Step &step) const;

protected:
  Value loadField(size_t offset, Type type) const;
  Value locate(const Step &step) const;
  /// The same place, so many rows on.
  Value moveDown(Value address, int64_t count) const;

  FlowBuilder &builder;
  const LoopShape &shape;
  Type stored;
  Value fields, data, stride, rowStride, layerStride;
  int64_t rows = 1;
  /// Of the first current row.
  Value start;
};

class InputStream : public Stream {
public:
  InputStream(FlowBuilder &builder, const LoopShape &shape, Value list,
              size_t index, Type element);

  /// Whether it has a table, or stretches other than its shape suggests.
  Value isUnusual() const;
  /// Spares the loops their tests for that.
  void assumeUsual();

  void startRow(Value layer, Value row);
  Value load(const Step &step) const;

private:
  Value hasTable() const;
  Value splat() const;

  const LoopShape::Input &choices;
  bool isUsual = false;
  Value table;
  /// The copies of a usual column's element.
  Value column;
};

} // namespace mlir::cwise

#endif // CWISE_LIB_CODEGEN_CPU_STREAMS_H
