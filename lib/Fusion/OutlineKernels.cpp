//===- OutlineKernels.cpp - Maps become kernels and launches --------------===//

#include "FusionGraph.h"
#include "ViewBuilder.h"
#include "cwise/Fusion/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "cwise/Fusion/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

namespace {
/// The operands of the launch that replaces a map.
struct LaunchOperands {
  LaunchOperands(OpBuilder &builder, linalg::GenericOp map)
      : builder(builder), loc(map.getLoc()) {
    for (OpOperand *input : map.getDpsInputOperands()) {
      maps.push_back(map.getMatchingIndexingMap(input));
      addInput(input->get());
    }
    if (auto sweepOp =
            dyn_cast_if_present<cwl::SweepOp>(findConsumer(map.getResult(0)))) {
      sweep = sweepOp.getSweep();
      reductions.resize(map.getNumResults());
      addOutput(sweepOp, sweepOp.getMap(), sweepOp.getDest());
      return;
    }
    for (auto [result, init] : llvm::zip(map.getResults(), map.getOutputs())) {
      auto reduce = dyn_cast_if_present<cwl::ReduceOp>(findConsumer(result));
      reductions.push_back(reduce ? reduce.getReduction() : nullptr);
      if (reduce)
        addOutput(reduce, reduce.getMap(), reduce.getLike());
      else
        addOutput(result, builder.getMultiDimIdentityMap(map.getNumLoops()),
                  init);
    }
  }

  /// The launch reads the tensor that is beneath all stretches and windows.
  void addInput(Value input) {
    llvm::SmallDenseSet<int64_t> stretched;
    while (
        isa_and_present<cwl::StretchOp, cwl::WindowOp>(input.getDefiningOp())) {
      if (auto stretch = input.getDefiningOp<cwl::StretchOp>())
        stretched.insert_range(stretch.getAxes());
      if (auto window = input.getDefiningOp<cwl::WindowOp>())
        addWindow(window, stretched.contains(int64_t(window.getAxis())));
      input = input.getDefiningOp()->getOperand(0);
    }
    if (isIota(input))
      iotas.push_back(std::ssize(inputs));
    inputs.push_back(input);
  }

  void addWindow(cwl::WindowOp window, bool mayStretch) {
    Value step = window.getStep();
    if (mayStretch) {
      Value isUnit = arith::CmpIOp::create(
          builder, loc, arith::CmpIPredicate::eq, window.getSize(),
          arith::ConstantIndexOp::create(builder, loc, 1));
      step = arith::SelectOp::create(
          builder, loc, isUnit, arith::ConstantIndexOp::create(builder, loc, 0),
          step);
    }
    windows.push_back(builder.getAttr<cwl::WindowAttr>(
        std::ssize(inputs), int64_t(window.getAxis()), window.getBoundary()));
    windowBounds.append({window.getExtent(), window.getOffset(), step});
  }

  void addOutput(Value result, AffineMap map, Value dest) {
    replaced.push_back(result);
    maps.push_back(map);
    // This becomes an `alloc_tensor`, since CSE could merge two `tensor.empty`
    // ops into one buffer.
    if (auto empty = dest.getDefiningOp<tensor::EmptyOp>())
      dest = bufferization::AllocTensorOp::create(builder, loc, empty.getType(),
                                                  empty.getDynamicSizes());
    outputs.push_back(dest);
  }

  OpBuilder &builder;
  Location loc;
  SmallVector<Value> inputs, outputs, windowBounds;
  SmallVector<AffineMap> maps;
  SmallVector<Attribute> windows;
  SmallVector<int64_t> iotas;
  cwl::SweepAttr sweep;
  /// One for each value that the kernel yields.
  SmallVector<cwl::ReductionAttr> reductions;
  /// What each result of the launch replaces.
  SmallVector<Value> replaced;
};
} // namespace

/// A kernel sees a table as a buffer of any layout.
static Type getTypeInKernel(Value uniform) {
  auto table = dyn_cast<RankedTensorType>(uniform.getType());
  return table ? bufferization::getMemRefTypeWithFullyDynamicLayout(table)
               : uniform.getType();
}

static cwl::KernelOp createKernel(linalg::GenericOp map,
                                  ArrayRef<Value> uniforms,
                                  ArrayRef<cwl::ReductionAttr> reductions) {
  SmallVector<Value> arguments(
      map.getBody()->getArguments().take_front(map.getInputs().size()));
  OpBuilder builder(map.getContext());
  auto kernel = cwl::KernelOp::create(
      builder, map.getLoc(), "cwise_kernel", ValueRange(arguments).getTypes(),
      llvm::map_to_vector(uniforms, getTypeInKernel), reductions);
  llvm::append_range(arguments, uniforms);
  IRMapping mapping;
  mapping.map(arguments, kernel.getBody().getArguments());
  builder.setInsertionPointToEnd(&kernel.getBody().front());
  for (Operation &op : map.getBody()->without_terminator())
    builder.clone(op, mapping);
  cwl::YieldOp::create(
      builder, map.getLoc(),
      llvm::map_to_vector(map.getBody()->getTerminator()->getOperands(),
                          [&](Value value) { return mapping.lookup(value); }));
  return kernel;
}

static void outline(linalg::GenericOp map, SymbolTable &symbols) {
  IRRewriter rewriter(map);
  Location loc = map.getLoc();
  LaunchOperands operands(rewriter, map);
  SetVector<Value> uniforms;
  getUsedValuesDefinedAbove(map.getRegion(), map.getRegion(), uniforms);
  cwl::KernelOp kernel =
      createKernel(map, uniforms.getArrayRef(), operands.reductions);
  symbols.insert(kernel);

  auto launch = cwl::LaunchOp::create(
      rewriter, loc, kernel.getSymName(), operands.maps,
      getValueOrCreateConstantIndexOp(rewriter, loc, getMapSizes(map)),
      operands.inputs, uniforms.getArrayRef(), operands.outputs);
  if (!operands.windows.empty()) {
    launch.setWindowsAttr(rewriter.getArrayAttr(operands.windows));
    launch.getWindowBoundsMutable().assign(operands.windowBounds);
  }
  if (!operands.iotas.empty())
    launch.setIotas(ArrayRef(operands.iotas));
  launch.setSweepAttr(operands.sweep);
  launch.setChecks(!kernel.getChecks().empty());
  rewriter.replaceAllUsesWith(operands.replaced, launch.getResults());
}

namespace {

struct OutlineKernels : cwise::impl::OutlineKernelsPassBase<OutlineKernels> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SmallVector<linalg::GenericOp> maps;
    getOperation().walk([&](linalg::GenericOp op) {
      if (asMap(op))
        maps.push_back(op);
    });
    for (linalg::GenericOp map : maps)
      outline(map, symbols);
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (isOpTriviallyDead(op))
            op->erase();
        });
  }
};

} // namespace
