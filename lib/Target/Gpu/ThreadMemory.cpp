//===- ThreadMemory.cpp - How a GPU thread reaches its elements -----------===//

#include "ThreadMemory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::LaneAccess;

/// The coordinates of at most this many lanes are in flight at once. That keeps
/// the code for small types and for high ranks small.
static int64_t countLanesAtOnce(size_t rank) { return rank <= 8 ? 4 : 1; }

static Expr dot(Expr sum, ArrayRef<Expr> coordinates, ArrayRef<Expr> strides) {
  for (auto [coordinate, stride] : llvm::zip_equal(coordinates, strides))
    sum = sum + coordinate.asUnsigned().to(sum.getType()) * stride;
  return sum;
}

ThreadMemory::ThreadMemory(ThreadEmitter &emit, const GpuParameters &parameters,
                           ArrayRef<Type> types, Expr inner, Expr outer)
    : emit(emit), parameters(parameters), types(types), inner(inner),
      isWhole(inner + double(emit.lanes) <= parameters.inner.count),
      firstCoordinates(emit.getCoordinates(inner, parameters.inner)) {
  SmallVector<Expr> coordinates;
  if (outer)
    coordinates = emit.getCoordinates(outer, parameters.outer);
  Expr zero = emit.scalar.constant(emit.builder.getI64IntegerAttr(0));
  for (const GpuParameters::Operand &operand : parameters.operands)
    outerOffsets.push_back(dot(zero, coordinates, operand.outerStrides));
}

Expr ThreadMemory::countValidLanes() const {
  return min(parameters.inner.count - inner, double(emit.lanes));
}

Expr ThreadMemory::getValidLanes() {
  Expr indices = emit.countFrom(inner);
  return indices < emit.splat(parameters.inner.count);
}

Expr ThreadMemory::getOffset(size_t operand, ArrayRef<Expr> coordinates) {
  return dot(outerOffsets[operand], coordinates,
             parameters.operands[operand].innerStrides);
}

Expr ThreadMemory::hasAccess(size_t operand, LaneAccess access) const {
  return parameters.operands[operand].access == double(access);
}

Value ThreadMemory::getAddress(size_t operand, Expr offset) {
  Value base = parameters.operands[operand].pointer.getValue();
  return LLVM::GEPOp::create(emit.builder, emit.loc, base.getType(),
                             getStorageType(types[operand]), base,
                             offset.getValue());
}

Value ThreadMemory::loadWide(size_t operand, Expr offset) {
  if (parameters.operands[operand].isIota)
    return emit.countFrom(loadOne(operand, offset)).getValue();
  return LLVM::LoadOp::create(
      emit.builder, emit.loc,
      VectorType::get(emit.lanes, getStorageType(types[operand])),
      getAddress(operand, offset),
      emit.lanes * getStorageBytes(types[operand]));
}

Expr ThreadMemory::loadOne(size_t operand, Expr offset) {
  if (parameters.operands[operand].isIota)
    return parameters.operands[operand].pointer + offset;
  return emit.scalar.wrap(LLVM::LoadOp::create(emit.builder, emit.loc,
                                               getStorageType(types[operand]),
                                               getAddress(operand, offset)));
}

/// Replaces each of `others` that `isNeeded` by lanes that are loaded singly.
SmallVector<Value> ThreadMemory::loadByLanes(ArrayRef<Expr> isNeeded,
                                             ValueRange others) {
  using Values = ThreadEmitter::Values;
  int64_t atOnce =
      std::min(emit.lanes, countLanesAtOnce(firstCoordinates.size()));
  ThreadEmitter batch(emit.builder, emit.loc, atOnce);
  auto loadBatch = [&](Expr first, ValueRange partial) {
    auto coordinates =
        llvm::map_to_vector(llvm::seq(atOnce), [&](int64_t lane) {
          return emit.getCoordinates(
              min(first + double(lane), parameters.inner.count - 1),
              parameters.inner);
        });
    return llvm::map_to_vector(llvm::seq(partial.size()), [&](size_t operand) {
      auto extend = [&]() -> Values {
        Expr loaded = batch.gatherLanes([&](int64_t lane) {
          return loadOne(operand, getOffset(operand, coordinates[lane]));
        });
        return {emit.shiftIn(partial[operand], loaded.getValue(), atOnce)};
      };
      return emit.flow.chooseAll(isNeeded[operand], extend,
                                 [&] { return Values{partial[operand]}; })[0];
    });
  };
  if (atOnce == emit.lanes)
    return loadBatch(inner, others);
  return emit.repeat(inner, inner + double(emit.lanes), int(atOnce), others,
                     loadBatch);
}

SmallVector<Value> ThreadMemory::load(size_t count) {
  using Values = ThreadEmitter::Values;
  auto loadAtOnce = [&](size_t operand) {
    Expr offset = getOffset(operand, firstCoordinates);
    return emit.flow.chooseAll(
        hasAccess(operand, LaneAccess::Splat),
        [&] { return Values{emit.splat(loadOne(operand, offset)).getValue()}; },
        [&] { return Values{loadWide(operand, offset)}; });
  };
  Values loaded;
  SmallVector<Expr> needsLanes;
  for (size_t operand : llvm::seq(count)) {
    needsLanes.push_back(~isWhole | hasAccess(operand, LaneAccess::Lanes));
    auto blank = [&] {
      return Values{emit.vector
                        .constant(emit.builder.getZeroAttr(
                            getStorageType(types[operand])))
                        .getValue()};
    };
    loaded.push_back(emit.flow.chooseAll(
        needsLanes.back(), blank, [&] { return loadAtOnce(operand); })[0]);
  }
  // The lanes' own coordinates cost most, so they are made only if some operand
  // needs them.
  loaded = emit.flow.chooseAll(
      isWhole & (parameters.anyLanes == 0), [&] { return loaded; },
      [&] { return loadByLanes(needsLanes, loaded); });
  for (auto [value, type] : llvm::zip(loaded, types))
    value = fromStorage(emit.builder, emit.loc, value, type);
  return loaded;
}

void ThreadMemory::scatter(size_t operand, Value stored, Expr count,
                           Expr extra) {
  emit.repeat(
      inner, inner + count, 1, stored, [&](Expr index, ValueRange left) {
        Expr offset =
            getOffset(operand, emit.getCoordinates(index, parameters.inner));
        if (extra)
          offset = offset + extra.to(offset.getType());
        Value element = emit.getLane(emit.vector.wrap(left[0]), 0).getValue();
        LLVM::StoreOp::create(emit.builder, emit.loc, element,
                              getAddress(operand, offset));
        return ThreadEmitter::Values{emit.shiftIn(left[0], left[0], 1)};
      });
}

void ThreadMemory::store(size_t operand, Value stored) {
  emit.flow.when(
      isWhole & ~hasAccess(operand, LaneAccess::Lanes),
      [&] {
        LLVM::StoreOp::create(
            emit.builder, emit.loc, stored,
            getAddress(operand, getOffset(operand, firstCoordinates)),
            emit.lanes * getStorageBytes(types[operand]));
      },
      [&] { scatter(operand, stored, countValidLanes()); });
}
