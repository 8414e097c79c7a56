//===- BlockEmitter.cpp - What every kind of GPU function needs -----------===//

#include "BlockEmitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::kBlockThreads;
using cwrt::kWideBytes;

BlockEmitter::Values BlockEmitter::compute(ThreadMemory &memory) {
  auto words = llvm::map_to_vector(parameters.uniforms,
                                   [](Expr x) { return x.getValue(); });
  return widen(builder, kernel, emit.lanes, memory.load(inputCount), words);
}

Value BlockEmitter::share(Value value) {
  auto type =
      MemRefType::get(kBlockThreads * emit.lanes, getElementTypeOrSelf(value),
                      MemRefLayoutAttrInterface(),
                      gpu::AddressSpaceAttr::get(builder.getContext(),
                                                 gpu::AddressSpace::Workgroup));
  Value shared = function.addWorkgroupAttribution(type, loc);
  function.setWorkgroupAttributionAttr(function.getNumWorkgroupAttributions() -
                                           1,
                                       builder.getStringAttr("llvm.align"),
                                       builder.getI64IntegerAttr(kWideBytes));
  vector::StoreOp::create(builder, loc, value, shared,
                          toIndex(thread * double(emit.lanes)))
      .setAlignment(emit.lanes * getStorageBytes(type.getElementType()));
  gpu::BarrierOp::create(builder, loc);
  return shared;
}

Value BlockEmitter::readShared(Value shared, Expr first, int64_t count) {
  Type element = getElementTypeOrSelf(shared);
  auto load = vector::LoadOp::create(
      builder, loc, VectorType::get(count, element), shared, toIndex(first));
  load.setAlignment(count * getStorageBytes(element));
  return load;
}

Value BlockEmitter::toIndex(Expr x) {
  return arith::IndexCastUIOp::create(builder, loc, builder.getIndexType(),
                                      x.getValue());
}
