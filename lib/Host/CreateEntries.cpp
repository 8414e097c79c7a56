//===- CreateEntries.cpp - The calling convention of public functions -----===//

#include "ReuseBuffers.h"
#include "ShapeWork.h"
#include "cwise/Host/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"

namespace mlir::cwise {
#define GEN_PASS_DEF_CREATEENTRIESPASS
#include "cwise/Host/Passes.h.inc"
#include "mlir/IR/Matchers.h"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// A buffer of any layout for a tensor, or of rank 0 for a scalar.
static MemRefType getBufferType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  ArrayRef<int64_t> shape = tensor ? tensor.getShape() : ArrayRef<int64_t>();
  return MemRefType::get(
      shape, getElementTypeOrSelf(type),
      StridedLayoutAttr::get(
          type.getContext(), ShapedType::kDynamic,
          SmallVector<int64_t>(shape.size(), ShapedType::kDynamic)));
}

static LogicalResult checkType(Location loc, StringRef role, size_t index,
                               Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (isa<UnrankedTensorType>(type))
    return emitError(loc) << role << " " << index
                          << " of a public function needs a rank to be "
                             "compiled, but is "
                          << type;
  if (!getArrayElement(tensor ? tensor.getElementType() : type) ||
      (tensor && tensor.getRank() > CWISE_MAX_RANK))
    return emitError(loc) << role << " " << index
                          << " of a public function must be a scalar, or a "
                             "tensor of rank at most 64, of a cwise element "
                             "type or index, but is "
                          << type;
  return success();
}

static LogicalResult readArguments(func::FuncOp function) {
  Block &entry = function.front();
  SmallVector<Type> types;
  SmallVector<int32_t> scalars;
  for (BlockArgument argument : entry.getArguments()) {
    if (failed(checkType(argument.getLoc(), "argument", types.size(),
                         argument.getType())))
      return failure();
    if (!isa<TensorType>(argument.getType()))
      scalars.push_back(static_cast<int32_t>(types.size()));
    types.push_back(getBufferType(argument.getType()));
  }

  auto builder = OpBuilder::atBlockBegin(&entry);
  Location loc = function.getLoc();
  auto enter = cwl::EnterOp::create(builder, loc, types,
                                    function.getNumResults(), scalars);
  for (auto [argument, buffer] :
       llvm::zip(entry.getArguments(), enter.getBuffers())) {
    if (isa<TensorType>(argument.getType()))
      argument.replaceAllUsesWith(bufferization::ToTensorOp::create(
          builder, loc, argument.getType(), buffer, /*restrict=*/true));
    else
      argument.replaceAllUsesWith(memref::LoadOp::create(builder, loc, buffer));
  }
  entry.eraseArguments(0, entry.getNumArguments());
  return success();
}

/// The arguments that a caller may pass as the buffer that `output` writes.
static SmallVector<int32_t> findReplaceable(OpOperand &output,
                                            SymbolTableCollection &symbols) {
  SmallVector<int32_t> arguments;
  auto function = output.getOwner()->getParentOfType<func::FuncOp>();
  if (mayFailInLaunch(function))
    return arguments;
  auto enter = *function.front().getOps<cwl::EnterOp>().begin();
  for (OpResult buffer : enter.getBuffers())
    if (llvm::all_of(buffer.getUsers(), [&](Operation *user) {
          return isa<bufferization::ToTensorOp>(user) &&
                 mayOverwrite(output, user->getResult(0), symbols);
        }))
      arguments.push_back(static_cast<int32_t>(buffer.getResultNumber()));
  return arguments;
}

/// The buffer for a result with the shape of `value`. Its extents are traced
/// back past ops that compute elements, so that a query need not run those.
static Value createResultLike(OpBuilder &builder, Location loc, Value value,
                              unsigned index) {
  SmallVector<Value> extents =
      tensor::createDynamicDimValues(builder, loc, value);
  Value buffer = cwl::ResultOp::create(
      builder, loc, getBufferType(value.getType()), index, extents,
      /*replaces=*/ArrayRef<int32_t>());
  traceExtents(extents);
  return buffer;
}

static LogicalResult writeResult(func::ReturnOp exit, unsigned index,
                                 SymbolTableCollection &symbols) {
  OpBuilder builder(exit);
  Location loc = exit.getLoc();
  Value value = exit.getOperand(index);
  for (auto cast = value.getDefiningOp<tensor::CastOp>(); cast;
       cast = cast.getSource().getDefiningOp<tensor::CastOp>())
    if (cast.getSource().getType().hasRank())
      value = cast.getSource();
  if (failed(checkType(loc, "result", index, value.getType())))
    return failure();

  MemRefType type = getBufferType(value.getType());
  if (!isa<TensorType>(value.getType())) {
    Value buffer = cwl::ResultOp::create(
        builder, loc, type, index, ValueRange(),
        /*replaces=*/ArrayRef<int32_t>(), /*scalar=*/true);
    memref::StoreOp::create(builder, loc, value, buffer);
    return success();
  }

  Value buffer;
  if (OpOperand *first = getFirstWrite(value, exit->getBlock())) {
    auto fresh = first->get().getDefiningOp<bufferization::AllocTensorOp>();
    IRRewriter early(fresh);
    buffer =
        cwl::ResultOp::create(early, loc, type, index, fresh.getDynamicSizes(),
                              findReplaceable(*first, symbols));
    early.replaceOpWithNewOp<bufferization::ToTensorOp>(
        fresh, fresh.getType(), buffer, /*restrict=*/true, /*writable=*/true);
  } else {
    buffer = createResultLike(builder, loc, value, index);
  }
  // Where the value is already in the buffer this copies nothing, but it keeps
  // later ops from overwriting it.
  bufferization::MaterializeInDestinationOp::create(builder, loc, Type(), value,
                                                    buffer, /*restrict=*/false,
                                                    /*writable=*/true);
  return success();
}

/// A version does if it assumes extents that another op's shapes rule out.
static bool alwaysFails(func::FuncOp version) {
  return llvm::any_of(version.front().getOps<cwl::RequireOp>(),
                      [](cwl::RequireOp op) {
                        return matchPattern(op.getCondition(), m_Zero());
                      });
}

/// Gives the name of `general` to a function that calls either that or its
/// version in which nothing stretches.
static void chooseVersion(func::FuncOp general, func::FuncOp unstretched,
                          SymbolTable &symbols) {
  auto pairs =
      cast<DenseI64ArrayAttr>(unstretched->removeAttr(cwl::kEqualExtentsAttr));
  func::FuncOp entry = general.cloneWithoutRegions();
  (void)symbols.renameToUnique(general, {});
  symbols.insert(entry);

  Location loc = entry.getLoc();
  auto builder = OpBuilder::atBlockEnd(entry.addEntryBlock());
  auto branch = scf::IfOp::create(
      builder, loc, cwl::EqualExtentsOp::create(builder, loc, pairs),
      /*withElseRegion=*/true);
  func::ReturnOp::create(builder, loc);
  for (auto [callee, arm] : {std::pair(unstretched, branch.thenBlock()),
                             std::pair(general, branch.elseBlock())}) {
    callee.setPrivate();
    builder.setInsertionPointToStart(arm);
    func::CallOp::create(builder, loc, callee, ValueRange());
  }
}

namespace {
struct CreateEntries : cwise::impl::CreateEntriesPassBase<CreateEntries> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    SmallVector<std::pair<func::FuncOp, func::FuncOp>> versions;
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (auto name = dyn_cast_if_present<FlatSymbolRefAttr>(
              function->removeAttr(cwl::kUnstretchedAttr)))
        versions.emplace_back(function,
                              symbols.lookup<func::FuncOp>(name.getAttr()));
    llvm::erase_if(versions, [&](auto pair) {
      if (!alwaysFails(pair.second))
        return false;
      symbols.erase(pair.second);
      return true;
    });
    auto entries =
        llvm::filter_to_vector(module.getOps<func::FuncOp>(),
                               [](func::FuncOp op) { return op.isPublic(); });
    // Callers keep a copy with the plain signature.
    for (func::FuncOp function : entries) {
      if (SymbolTable::symbolKnownUseEmpty(function, module))
        continue;
      func::FuncOp callee = function.clone();
      callee.setPrivate();
      (void)SymbolTable::replaceAllSymbolUses(function, symbols.insert(callee),
                                              module);
    }
    for (func::FuncOp function : entries)
      if (failed(convert(function)))
        return signalPassFailure();
    for (auto [general, unstretched] : versions)
      chooseVersion(general, unstretched, symbols);
  }

  static LogicalResult convert(func::FuncOp function) {
    if (failed(readArguments(function)))
      return failure();
    SymbolTableCollection symbols;
    for (Block &block : function.getBody()) {
      auto exit = dyn_cast<func::ReturnOp>(block.getTerminator());
      if (!exit)
        continue;
      for (unsigned index : llvm::seq(exit.getNumOperands()))
        if (failed(writeResult(exit, index, symbols)))
          return failure();
      exit->setOperands({});
    }
    function.setType(FunctionType::get(function.getContext(), {}, {}));
    function.removeArgAttrsAttr();
    function.removeResAttrsAttr();
    hoistShapeWork(function.front());
    return success();
  }
};
} // namespace
