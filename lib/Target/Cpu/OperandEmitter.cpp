//===- OperandEmitter.cpp - A kernel's loads and stores -------------------===//

#include "OperandEmitter.h"
#include "cwise/Abi/CpuKernel.h"
#include "cwise/Emit/Utils.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::cwise;

OperandEmitter::OperandEmitter(WordBuilder &builder, const LoopOptions &options,
                               Value list, size_t index, Type element)
    : builder(builder), options(options), stored(getStorageType(element)),
      fields(advance(builder, list,
                     int32_t(index * sizeof(cwrt::StridedPointer)))) {
  Type word = builder.getI64Type();
  data = loadField(offsetof(cwrt::StridedPointer, data), list.getType());
  stride = loadField(offsetof(cwrt::StridedPointer, stride), word);
  rowStride = loadField(offsetof(cwrt::StridedPointer, rowStride), word);
  layerStride = loadField(offsetof(cwrt::StridedPointer, layerStride), word);
}

Value OperandEmitter::loadField(size_t offset, Type type) const {
  return LLVM::LoadOp::create(builder, type,
                              advance(builder, fields, int32_t(offset)));
}

void OperandEmitter::assumeDense() {
  stride = builder.constant(getStorageBytes(stored));
}

void OperandEmitter::skipRows(Value count) {
  data = advance(builder, data, count, rowStride);
}

void OperandEmitter::skipLayers(Value count) {
  data = advance(builder, data, count, layerStride);
}

void OperandEmitter::startRow(Value row) {
  if (rows > 1)
    row = arith::MulIOp::create(builder, row, builder.constant(rows));
  start = advance(builder, data, row, rowStride);
}

Value OperandEmitter::locate(const VectorPlace &place) const {
  return advance(builder, advance(builder, start, place.firstElement, stride),
                 place.layer, layerStride);
}

Value OperandEmitter::moveDown(Value address, int64_t count) const {
  return advance(builder, address,
                 count == 0 ? nullptr : builder.constant(count), rowStride);
}

unsigned OperandEmitter::getAlignment(int64_t lanes) const {
  return std::min<unsigned>(lanes * getStorageBytes(stored),
                            cwrt::kCacheLineBytes);
}

Value OperandEmitter::countUnaligned() const {
  ArithEmitter arith(builder, builder.getLoc());
  Expr address = arith.wrap(
      LLVM::PtrToIntOp::create(builder, builder.getI64Type(), start));
  Expr bytes = -address & (getAlignment(options.lanes) - 1);
  return (bytes >> llvm::Log2_32(getStorageBytes(stored))).getValue();
}

void OperandEmitter::prefetch(const VectorPlace &place) const {
  // What is fetched this early would not stay in the first-level cache.
  constexpr uint32_t kToSecondLevel = 2;
  // Packed rows are taken to follow each other, and are fetched in order.
  VectorPlace inOrder = place;
  inOrder.firstElement = builder.createOrFold<arith::MulIOp>(
      place.firstElement, builder.constant(rows));
  Value address = locate(inOrder);
  for (int32_t offset = 0; offset < place.lanes * getStorageBytes(stored);
       offset += cwrt::kCacheLineBytes)
    LLVM::Prefetch::create(builder, advance(builder, address, offset),
                           /*rw=*/0, kToSecondLevel, /*cache=*/1);
}

Value OperandEmitter::load(const VectorPlace &place) const {
  Value address = locate(place);
  auto loadRow = [&](int64_t row) -> Value {
    return LLVM::LoadOp::create(builder,
                                VectorType::get(place.lanes / rows, stored),
                                moveDown(address, row), /*alignment=*/1);
  };
  return concatenate(builder, llvm::map_to_vector(llvm::seq(rows), loadRow));
}

void OperandEmitter::store(Value address, Value vector,
                           bool isNonTemporal) const {
  int64_t lanes = cast<VectorType>(vector.getType()).getNumElements();
  if (rows > 1) {
    int64_t share = lanes / rows;
    for (int64_t row : llvm::seq(rows))
      LLVM::StoreOp::create(builder, slice(builder, vector, row * share, share),
                            moveDown(address, row), /*alignment=*/1);
    return;
  }
  unsigned alignment = isNonTemporal ? getAlignment(lanes) : 1;
  LLVM::StoreOp::create(builder, vector, address, alignment,
                        /*isVolatile=*/false, isNonTemporal);
}

void OperandEmitter::storeElements(Value vector) const {
  for (int64_t row : llvm::seq(rows))
    LLVM::StoreOp::create(builder,
                          vector::ExtractOp::create(builder, vector, row),
                          moveDown(start, row), /*alignment=*/1);
}

InputEmitter::InputEmitter(WordBuilder &builder, const LoopOptions &options,
                           Value list, size_t index, Type element)
    : OperandEmitter(builder, options, list, index, element),
      choices(options.inputs[index]),
      table(choices.shuffler
                ? loadField(offsetof(cwrt::StridedPointer, shuffleTable),
                            list.getType())
                : nullptr) {}

Value InputEmitter::hasTable() const {
  return LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, table,
                              LLVM::ZeroOp::create(builder, table.getType()));
}

Value InputEmitter::hasUncommonLayout() const {
  ArithEmitter arith(builder, builder.getLoc());
  Expr bytes = arith.wrap(stride);
  Expr isUnexpected = choices.lacksLastAxis ? bytes != 0 : bytes == 0;
  return (table ? isUnexpected | arith.wrap(hasTable()) : isUnexpected)
      .getValue();
}

void InputEmitter::assumeCommonLayout() {
  hasCommonLayout = true;
  isBroadcast = choices.lacksLastAxis;
  assumeDense();
}

Value InputEmitter::splat() const {
  auto splatRow = [&](int64_t row) -> Value {
    return vector::BroadcastOp::create(
        builder, VectorType::get(options.lanes / rows, stored),
        LLVM::LoadOp::create(builder, stored, moveDown(start, row)));
  };
  return concatenate(builder, llvm::map_to_vector(llvm::seq(rows), splatRow));
}

void InputEmitter::startRow(Value row) {
  OperandEmitter::startRow(row);
  if (isBroadcast)
    broadcast = splat();
  if (isBroadcast || hasCommonLayout)
    return;
  // Copying a stretched element here spares the inner loop a branch.
  auto copy = [&] {
    Value vector = splat();
    auto entry = OpBuilder::atBlockBegin(
        &fields.getParentRegion()->getParentOfType<func::FuncOp>().front());
    Location loc = builder.getLoc();
    Value copies = LLVM::AllocaOp::create(
        entry, loc, start.getType(), vector.getType(),
        arith::ConstantIntOp::create(entry, loc, 1, 64), cwrt::kCacheLineBytes);
    LLVM::StoreOp::create(builder, vector, copies);
    return copies;
  };
  start = builder.flow.choose(hasZeroStride(), copy, [&] { return start; });
}

Value InputEmitter::load(const VectorPlace &place) const {
  if (broadcast)
    return slice(builder, broadcast, 0, place.lanes);
  auto inOrder = [&] { return OperandEmitter::load(place); };
  // A row with a table has no tail.
  if (!choices.shuffler || hasCommonLayout || place.lanes < options.lanes)
    return inOrder();
  const Shuffler &shuffler = *choices.shuffler;
  auto byTable = [&] {
    return shuffler.load(builder, start, table, place.index);
  };
  return builder.flow.choose(hasTable(), byTable, inOrder);
}
