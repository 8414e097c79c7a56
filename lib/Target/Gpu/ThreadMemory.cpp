//===- ThreadMemory.cpp - How a GPU thread reaches its elements -----------===//

#include "ThreadMemory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::Access;
using Values = ThreadMemory::Values;

static Expr addProducts(Expr sum, ArrayRef<Expr> coordinates,
                        ArrayRef<Expr> strides) {
  for (auto [coordinate, stride] : llvm::zip_equal(coordinates, strides))
    sum = sum + coordinate * stride;
  return sum;
}

static bool fillsRegister(Type stored) {
  return stored.getIntOrFloatBitWidth() >= 32;
}

Place ThreadMemory::locate(ArrayRef<Expr> coordinates) {
  Expr zero = coordinates.front().like(0);
  Place place;
  for (const GpuParameters::Operand &operand : parameters.operands)
    place.push_back(addProducts(zero, coordinates, operand.keptStrides));
  return place;
}

Place ThreadMemory::locate(Expr kept) {
  return locate(emit.getCoordinates(kept, parameters.kept));
}

Place ThreadMemory::advance(Place place, Expr reduced) {
  SmallVector<Expr> coordinates =
      emit.getCoordinates(reduced, parameters.reduced);
  for (auto [offset, operand] : llvm::zip_equal(place, parameters.operands))
    offset = addProducts(offset, coordinates, operand.reducedStrides);
  return place;
}

Expr ThreadMemory::hasAccess(size_t operand, Access access) const {
  return parameters.operands[operand].access == double(access);
}

Value ThreadMemory::getAddress(size_t operand, Expr offset) {
  Value base = parameters.operands[operand].pointer.getValue();
  return LLVM::GEPOp::create(emit.builder, emit.loc, base.getType(),
                             getStorageType(types[operand]), base,
                             offset.getValue());
}

Expr ThreadMemory::loadElement(size_t operand, Expr offset) {
  Expr pointer = parameters.operands[operand].pointer;
  if (parameters.operands[operand].isIota)
    return pointer + offset.to(pointer.getType());
  return emit.scalar.wrap(LLVM::LoadOp::create(emit.builder, emit.loc,
                                               getStorageType(types[operand]),
                                               getAddress(operand, offset)));
}

Value ThreadMemory::loadVector(size_t operand, Expr offset) {
  if (parameters.operands[operand].isIota)
    return emit.countFrom(loadElement(operand, offset)).getValue();
  return LLVM::LoadOp::create(
      emit.builder, emit.loc,
      VectorType::get(emit.lanes, getStorageType(types[operand])),
      getAddress(operand, offset),
      emit.lanes * getStorageBytes(types[operand]));
}

Value ThreadMemory::load(size_t operand, Expr offset) {
  return fromStorage(emit.builder, emit.loc, loadVector(operand, offset),
                     types[operand]);
}

Value ThreadMemory::gather(size_t operand,
                           function_ref<Expr(int64_t)> getOffset) {
  Expr stored = emit.gatherLanes(
      [&](int64_t lane) { return loadElement(operand, getOffset(lane)); });
  return fromStorage(emit.builder, emit.loc, stored.getValue(), types[operand]);
}

/// An arm only loads, since spreading an element over the lanes would wait for
/// it. So would packing one that is narrower than a register.
ThreadMemory::Loads
ThreadMemory::startLoads(size_t operand, ArrayRef<Place> places, Expr isSplat) {
  Type element = getStorageType(types[operand]);
  auto loadElements = [&] {
    Value unused = LLVM::UndefOp::create(emit.builder, emit.loc,
                                         VectorType::get(emit.lanes, element));
    Loads loads;
    for (const Place &place : places)
      loads.append({loadElement(operand, place[operand]).getValue(), unused});
    return loads;
  };
  auto loadVectors = [&] {
    Loads loads;
    for (const Place &place : places) {
      Value vector = loadVector(operand, place[operand]);
      loads.append(
          {fillsRegister(element)
               ? emit.getLane(emit.vector.wrap(vector), 0).getValue()
               : LLVM::UndefOp::create(emit.builder, emit.loc, element),
           vector});
    }
    return loads;
  };
  if (parameters.operands[operand].isAlwaysSplat)
    return loadElements();
  return isSplat ? emit.flow.chooseAll(isSplat, loadElements, loadVectors)
                 : loadVectors();
}

Value ThreadMemory::finishLoad(size_t operand, Expr element, Expr vector,
                               Expr isSplat) {
  if (parameters.operands[operand].isAlwaysSplat)
    return emit.splat(element).getValue();
  if (!isSplat)
    return vector.getValue();
  Expr chosen = select(emit.splat(isSplat), emit.splat(element), vector);
  if (!fillsRegister(element.getType()))
    return chosen.getValue();
  return emit
      .gatherLanes([&](int64_t lane) {
        return lane == 0 ? element : emit.getLane(chosen, lane);
      })
      .getValue();
}

SmallVector<Values> ThreadMemory::loadAll(size_t count,
                                          ArrayRef<Place> places) {
  SmallVector<Expr> isSplat(count);
  SmallVector<Loads> started;
  for (size_t operand : llvm::seq(count)) {
    if (emit.lanes > 1 && cwrt::allowsSplats(int64_t(count)))
      isSplat[operand] = hasAccess(operand, Access::Splat);
    started.push_back(startLoads(operand, places, isSplat[operand]));
  }
  SmallVector<Values> loaded(places.size());
  for (auto [at, inputs] : llvm::enumerate(loaded))
    for (auto [operand, loads] : llvm::enumerate(started))
      inputs.push_back(fromStorage(
          emit.builder, emit.loc,
          finishLoad(operand, emit.scalar.wrap(loads[2 * at]),
                     emit.vector.wrap(loads[2 * at + 1]), isSplat[operand]),
          types[operand]));
  return loaded;
}

void ThreadMemory::store(size_t operand, Expr offset, Value lanes) {
  LLVM::StoreOp::create(emit.builder, emit.loc,
                        toStorage(emit.builder, emit.loc, lanes),
                        getAddress(operand, offset),
                        emit.lanes * getStorageBytes(types[operand]));
}

void ThreadMemory::scatter(size_t operand, Expr offset, Expr stride,
                           Value lanes, int64_t count) {
  Expr stored = emit.vector.wrap(toStorage(emit.builder, emit.loc, lanes));
  for (int64_t lane : llvm::seq(count))
    LLVM::StoreOp::create(emit.builder, emit.loc,
                          emit.getLane(stored, lane).getValue(),
                          getAddress(operand, offset + stride * double(lane)));
}
