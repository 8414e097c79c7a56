//===- Streams.cpp - A kernel's loads and stores --------------------------===//

#include "Streams.h"
#include "../Kernels.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

/// A null `steps` leaves the address as it is.
static Value move(FlowBuilder &builder, Value address, Value steps,
                  Value stride) {
  if (!steps)
    return address;
  return advance(builder, address,
                 arith::MulIOp::create(builder, steps, stride).getResult());
}

Stream::Stream(FlowBuilder &builder, const LoopShape &shape, Value list,
               size_t index, Type element)
    : builder(builder), shape(shape), stored(getStorageType(element)),
      fields(advance(builder, list, int32_t(index * sizeof(cwrt::Stream)))) {
  Type word = builder.getI64Type();
  data = loadField(offsetof(cwrt::Stream, data), list.getType());
  stride = loadField(offsetof(cwrt::Stream, stride), word);
  rowStride = loadField(offsetof(cwrt::Stream, rowStride), word);
  layerStride = loadField(offsetof(cwrt::Stream, layerStride), word);
}

Value Stream::loadField(size_t offset, Type type) const {
  return LLVM::LoadOp::create(builder, type,
                              advance(builder, fields, int32_t(offset)));
}

void Stream::assumeDense() {
  stride = builder.constant(getStorageBytes(stored));
}

void Stream::skipRows(Value count) {
  data = move(builder, data, count, rowStride);
}

void Stream::startRow(Value layer, Value row) {
  if (rows > 1)
    row = arith::MulIOp::create(builder, row, builder.constant(rows));
  start =
      move(builder, move(builder, data, layer, layerStride), row, rowStride);
}

Value Stream::locate(const Step &step) const {
  return move(builder, move(builder, start, step.firstElement, stride),
              step.layer, layerStride);
}

Value Stream::moveDown(Value address, int64_t count) const {
  return move(builder, address, count == 0 ? nullptr : builder.constant(count),
              rowStride);
}

Value Stream::load(const Step &step) const {
  Value address = locate(step);
  auto loadRow = [&](int64_t row) -> Value {
    return LLVM::LoadOp::create(builder,
                                VectorType::get(step.lanes / rows, stored),
                                moveDown(address, row), /*alignment=*/1);
  };
  return concatenate(builder, llvm::map_to_vector(llvm::seq(rows), loadRow));
}

/// x86 merges neighbouring stores only while they stay within a line, so they
/// go from the lowest address up, and LLVM keeps the order of volatile ones
/// alone. AArch64 has more use for pairs, which volatile stores cannot form.
void Stream::store(const Step &step, Value vector, bool isUncached) const {
  Value address = locate(step);
  if (rows > 1) {
    int64_t share = step.lanes / rows;
    for (int64_t row : llvm::seq(rows))
      LLVM::StoreOp::create(builder, slice(builder, vector, row * share, share),
                            moveDown(address, row), /*alignment=*/1);
    return;
  }
  int64_t bytes = step.lanes * getStorageBytes(stored);
  int64_t parts = llvm::Triple(shape.target.triple).isX86()
                      ? llvm::divideCeilSigned(bytes, shape.target.vectorBytes)
                      : 1;
  int64_t lanes = step.lanes / parts;
  unsigned alignment =
      isUncached ? std::min<unsigned>(bytes / parts, cwrt::kLineBytes) : 1;
  for (int64_t part : llvm::seq(parts)) {
    Value piece = slice(builder, vector, part * lanes, lanes);
    LLVM::StoreOp::create(
        builder, piece,
        advance(builder, address, int32_t(part * bytes / parts)), alignment,
        /*isVolatile=*/parts > 1, isUncached);
  }
}

void Stream::storeElements(Value vector) const {
  for (int64_t row : llvm::seq(rows))
    LLVM::StoreOp::create(builder,
                          vector::ExtractOp::create(builder, vector, row),
                          moveDown(start, row), /*alignment=*/1);
}

void Stream::prefetch(const Step &step) const {
  // Rows abreast usually adjoin, and then this goes through them in order.
  Step inOrder = step;
  if (rows > 1)
    inOrder.firstElement = arith::MulIOp::create(builder, step.firstElement,
                                                 builder.constant(rows));
  Value address = locate(inOrder);
  for (int64_t line = 0; line < step.lanes * getStorageBytes(stored);
       line += cwrt::kLineBytes)
    LLVM::Prefetch::create(
        builder, advance(builder, address, int32_t(shape.prefetchBytes + line)),
        /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

InputStream::InputStream(FlowBuilder &builder, const LoopShape &shape,
                         Value list, size_t index, Type element)
    : Stream(builder, shape, list, index, element),
      choices(shape.inputs[index]),
      table(choices.shuffler
                ? loadField(offsetof(cwrt::Stream, shuffles), list.getType())
                : nullptr) {}

Value InputStream::hasTable() const {
  return LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, table,
                              LLVM::ZeroOp::create(builder, table.getType()));
}

Value InputStream::isUnusual() const {
  ArithEmitter arith(builder, builder.getLoc());
  Expr step = arith.wrap(stride);
  Expr surprises = choices.isColumn ? step != 0 : step == 0;
  return (table ? surprises | arith.wrap(hasTable()) : surprises).getValue();
}

void InputStream::assumeUsual() {
  isUsual = true;
  assumeDense();
}

Value InputStream::splat() const {
  auto splatRow = [&](int64_t row) -> Value {
    return vector::BroadcastOp::create(
        builder, VectorType::get(shape.lanes / rows, stored),
        LLVM::LoadOp::create(builder, stored, moveDown(start, row)));
  };
  return concatenate(builder, llvm::map_to_vector(llvm::seq(rows), splatRow));
}

void InputStream::startRow(Value layer, Value row) {
  Stream::startRow(layer, row);
  if (isUsual) {
    column = choices.isColumn ? splat() : nullptr;
    return;
  }
  // Copying a stretched element here spares the inner loop a branch.
  auto copy = [&] {
    Value vector = splat();
    auto entry = OpBuilder::atBlockBegin(
        &fields.getParentRegion()->getParentOfType<func::FuncOp>().front());
    Location loc = builder.getLoc();
    Value copies = LLVM::AllocaOp::create(
        entry, loc, start.getType(), vector.getType(),
        arith::ConstantIntOp::create(entry, loc, 1, 64), cwrt::kLineBytes);
    LLVM::StoreOp::create(builder, vector, copies);
    return copies;
  };
  start = builder.choose(standsStill(), copy, [&] { return start; });
}

Value InputStream::load(const Step &step) const {
  if (column)
    return slice(builder, column, 0, step.lanes);
  auto inOrder = [&] {
    if (choices.isPrefetched)
      prefetch(step);
    return Stream::load(step);
  };
  // A row with a table has no tail.
  if (!choices.shuffler || isUsual || step.lanes < shape.lanes)
    return inOrder();
  const Shuffler &shuffler = *choices.shuffler;
  auto byTable = [&] {
    return shuffler.load(builder, start, table, step.index);
  };
  return builder.choose(hasTable(), byTable, inOrder);
}
