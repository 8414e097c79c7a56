//===- VersionShapes.cpp - A copy of a function in which no ? stretches ---===//

#include "cwise/Conversion/Passes.h"
#include "cwise/IR/ShapeAnalysis.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_VERSIONSHAPESPASS
#include "cwise/Conversion/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Names an extent as `cwl.equal_extents` does, if it can.
static std::optional<std::array<int64_t, 2>>
getArgumentAndAxis(const ExtentTable &extents, Extent extent) {
  if (int64_t size = extents.getSize(extent); ShapedType::isStatic(size))
    return {{-1, size}};
  ExtentTable::Origin origin = extents.getOrigin(extent);
  auto argument = dyn_cast_if_present<BlockArgument>(origin.value);
  if (argument && isa<TensorType>(argument.getType()))
    return {{argument.getArgNumber(), origin.axis}};
  return std::nullopt;
}

/// Lists the extents of arguments that meet in a broadcast.
static SmallVector<int64_t> findMeetingExtents(Block &body) {
  ShapeAnalysis analysis(/*budget=*/std::numeric_limits<unsigned>::max());
  SmallVector<int64_t> pairs;
  for (auto op : body.getOps<AlignedOp>()) {
    FailureOr<Alignment> alignment = getAlignment(op);
    if (failed(alignment))
      return {};
    for (const ExtentCheck &check : analysis.solve(op, *alignment).checks) {
      auto own = getArgumentAndAxis(analysis.extents, check.own);
      auto other = getArgumentAndAxis(analysis.extents, check.other);
      if (check.fit == Fit::Exact || !own || !other ||
          (own->front() < 0 && other->front() < 0) || own == other)
        continue;
      llvm::append_range(pairs, llvm::concat<int64_t>(*own, *other));
      analysis.extents.unify(check.own, check.other);
    }
  }
  return pairs;
}

static bool usesReductions(Block &body) {
  return llvm::any_of(body.getOps<ReductionOp>(), [](ReductionOp op) {
    return !isa<SumToOp>(op) &&
           !llvm::all_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>);
  });
}

namespace {
struct VersionShapes : cwise::impl::VersionShapesPassBase<VersionShapes> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!function.isPublic() || !function.getBody().hasOneBlock() ||
          !usesReductions(function.front()))
        continue;
      SmallVector<int64_t> pairs = findMeetingExtents(function.front());
      if (pairs.empty())
        continue;
      func::FuncOp copy = function.clone();
      copy.setName((function.getName() + ".unstretched").str());
      copy->setAttr(cwl::kEqualExtentsAttr,
                    DenseI64ArrayAttr::get(&getContext(), pairs));
      function->setAttr(cwl::kUnstretchedAttr,
                        FlatSymbolRefAttr::get(symbols.insert(copy)));
    }
  }
};
} // namespace
