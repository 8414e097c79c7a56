//===- Maps.cpp - The linalg.generic ops that cwise makes -----------------===//

#include "cwise/Conversion/Maps.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::cwise;

/// A uniform is one word, so a map captures a complex scalar by its parts.
static void captureParts(linalg::GenericOp map) {
  // Upstream's helpers for this climb the regions, which may be under
  // construction.
  SmallPtrSet<Block *, 4> blocks;
  map.getRegion().walk([&](Block *block) { blocks.insert(block); });
  SmallVector<OpOperand *> uses;
  map.getRegion().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isa<ComplexType>(use.get().getType()) &&
          !blocks.contains(use.get().getParentBlock()))
        uses.push_back(&use);
  });

  OpBuilder before(map);
  auto inside = OpBuilder::atBlockBegin(map.getBody());
  for (OpOperand *use : uses) {
    Value z = use->get();
    Value re = complex::ReOp::create(before, z.getLoc(), z);
    Value im = complex::ImOp::create(before, z.getLoc(), z);
    use->set(
        complex::CreateOp::create(inside, z.getLoc(), z.getType(), re, im));
  }
}

linalg::GenericOp cwise::createMap(OpBuilder &builder, Location loc,
                                   ArrayRef<OpFoldResult> sizes,
                                   ArrayRef<MapInput> inputs,
                                   TypeRange elementTypes, MapBody body) {
  int64_t rank = std::ssize(sizes);
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const MapInput &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(getAxisMap(input.axes, rank, builder.getContext()));
  }
  SmallVector<Value> outputs;
  for (Type element : elementTypes) {
    outputs.push_back(tensor::EmptyOp::create(builder, loc, sizes, element));
    maps.push_back(builder.getMultiDimIdentityMap(rank));
  }
  auto map = linalg::GenericOp::create(
      builder, loc, ValueRange(outputs).getTypes(), tensors, outputs, maps,
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &nested, Location, ValueRange elements) {
        linalg::YieldOp::create(
            nested, loc, body(nested, elements.take_front(inputs.size())));
      });
  map->setAttr(cwl::kMapAttr, builder.getUnitAttr());
  captureParts(map);
  return map;
}

Value cwise::createInsideMask(OpBuilder &builder, Location loc, Value extent,
                              Value offset, Value size, Value step) {
  Value truth = arith::ConstantOp::create(
      builder, loc,
      DenseElementsAttr::get(RankedTensorType::get(1, builder.getI1Type()),
                             true));
  Value everywhere =
      cwl::StretchOp::create(builder, loc, truth, ArrayRef<int64_t>{0},
                             ArrayRef<OpFoldResult>{extent});
  return cwl::WindowOp::create(builder, loc, Boundary::Zero, everywhere, 0,
                               extent, offset, size, step);
}

linalg::GenericOp cwise::asMap(Operation *op) {
  auto map = dyn_cast_if_present<linalg::GenericOp>(op);
  bool isOurs =
      map && map->hasAttr(cwl::kMapAttr) &&
      map.getOutputs().front().getDefiningOp<tensor::EmptyOp>() &&
      llvm::all_of(map.getIndexingMaps().getAsValueRange<AffineMapAttr>(),
                   isAxisMap);
  return isOurs ? map : nullptr;
}

SmallVector<OpFoldResult> cwise::getMapSizes(linalg::GenericOp map) {
  return map.getOutputs()
      .front()
      .getDefiningOp<tensor::EmptyOp>()
      .getMixedSizes();
}

MapInput cwise::getMapInput(linalg::GenericOp map, unsigned index) {
  return {
      map.getInputs()[index],
      getAxes(cast<AffineMapAttr>(map.getIndexingMaps()[index]).getValue())};
}
