//===- Ops.cpp - The dialect of kernels and their launches ----------------===//

#include "cwise/Kernel/Ops.h"
#include "cwise/Kernel/Kernels.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::cwl;

#include "cwise/Kernel/Dialect.cpp.inc"
#include "cwise/Kernel/Enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "cwise/Kernel/Attributes.cpp.inc"

#define GET_OP_CLASSES
#include "cwise/Kernel/Ops.cpp.inc"

void KernelDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "cwise/Kernel/Attributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "cwise/Kernel/Ops.cpp.inc"
      >();
}

bool cwl::isInKernelFunction(Operation *op) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  return function && function->hasAttr(kKernelFunctionAttr);
}

const Reduction &ReductionAttr::getReduction() const {
  return *Reduction::lookup(getContext(), getName());
}

std::string cwl::describe(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "<unknown>";
  auto named = dyn_cast<NameLoc>(loc);
  return llvm::formatv("{0}:{1}:{2}{3}{4}", place.getFilename().getValue(),
                       place.getLine(), place.getColumn(), named ? ": " : "",
                       named ? named.getName().getValue() : "");
}

void RequireOp::build(OpBuilder &builder, OperationState &state,
                      Operation *checked, Value condition, const Twine &message,
                      ValueRange sizes) {
  build(builder, state, condition,
        ("'" + checked->getName().getStringRef() + "' op " + message).str(),
        sizes);
}

LogicalResult RequireOp::canonicalize(RequireOp op, PatternRewriter &rewriter) {
  auto isEarlierCheck = [&](Operation *user) {
    return isa<RequireOp>(user) && user->getBlock() == op->getBlock() &&
           user->isBeforeInBlock(op);
  };
  if (!matchPattern(op.getCondition(), m_One()) &&
      llvm::none_of(op.getCondition().getUsers(), isEarlierCheck))
    return rewriter.notifyMatchFailure(op, "the condition may not hold");
  rewriter.eraseOp(op);
  return success();
}

void StretchOp::build(OpBuilder &builder, OperationState &state, Value source,
                      ArrayRef<int64_t> axes, ArrayRef<OpFoldResult> sizes) {
  auto type = cast<RankedTensorType>(source.getType());
  SmallVector<int64_t> shape(type.getShape());
  for (auto [axis, size] : llvm::zip_equal(axes, sizes))
    shape[axis] = getConstantIntValue(size).value_or(ShapedType::kDynamic);
  build(builder, state, type.clone(shape), source, axes,
        getValueOrCreateConstantIndexOp(builder, state.location, sizes));
}

void WindowOp::build(OpBuilder &builder, OperationState &state,
                     Boundary boundary, Value source, int64_t axis,
                     Value extent, Value offset, Value size, Value step) {
  auto type = cast<RankedTensorType>(source.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[axis] = ShapedType::kDynamic;
  build(builder, state, type.clone(shape), boundary, source, axis, extent,
        offset, size, step);
}

void KernelOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     TypeRange inputs, TypeRange uniforms,
                     ArrayRef<ReductionAttr> reductions) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.uniforms = builder.getI64IntegerAttr(std::ssize(uniforms));
  properties.reductions = builder.getArrayAttr(
      llvm::map_to_vector(reductions, [&](Attribute reduction) {
        return reduction ? reduction : builder.getUnitAttr();
      }));
  Block &body = state.addRegion()->emplaceBlock();
  for (TypeRange types : {inputs, uniforms})
    for (Type type : types)
      body.addArgument(type, state.location);
}

SmallVector<Type> KernelOp::getElementTypes() {
  SmallVector<Type> types(ValueRange(getInputArguments()).getTypes());
  llvm::append_range(types, getYielded().getTypes());
  return types;
}

int64_t KernelOp::countReductions() {
  return llvm::count_if(getReductions(), llvm::IsaPred<ReductionAttr>);
}

SmallVector<CheckOp> KernelOp::getChecks() {
  SmallVector<CheckOp> checks;
  walk([&](CheckOp check) { checks.push_back(check); });
  return checks;
}

void LaunchOp::build(OpBuilder &builder, OperationState &state,
                     StringRef kernel, ArrayRef<AffineMap> maps,
                     ValueRange extents, ValueRange inputs, ValueRange uniforms,
                     ValueRange outputs) {
  build(builder, state,
        llvm::filter_to_vector(outputs.getTypes(), llvm::IsaPred<TensorType>),
        kernel, builder.getAffineMapArrayAttr(maps), extents, inputs, uniforms,
        outputs, ValueRange(), nullptr, nullptr, nullptr, nullptr);
}

SmallVector<WindowAttr> LaunchOp::getWindowList() {
  if (!getWindows())
    return {};
  return llvm::to_vector(getWindows()->getAsRange<WindowAttr>());
}

bool LaunchOp::isElementwise(OpOperand &operand) {
  // On a GPU, all threads of a row read what is the same along it.
  if (getSweep() || (getRowLoops() && !usesEveryLoop(getMap(operand))))
    return false;
  auto input = int64_t(operand.getOperandNumber() - getExtents().size());
  return isDpsInit(&operand) ||
         (input < std::ssize(getInputs()) &&
          llvm::none_of(
              getWindowList(),
              [&](WindowAttr window) { return window.getInput() == input; }));
}

AffineMap LaunchOp::getMap(OpOperand &operand) {
  size_t index = operand.getOperandNumber() - getExtents().size();
  if (isDpsInit(&operand))
    index -= getUniforms().size();
  return cast<AffineMapAttr>(getMaps()[index]).getValue();
}

void LaunchOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : getOperation()->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
    if (!isDpsInit(&operand) || scatters())
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
}

void DownloadOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (isa<MemRefType>(getSource().getType()))
    effects.emplace_back(MemoryEffects::Read::get(), &getSourceMutable());
}

cwrt::KernelHeader CodeOp::getHeader() {
  auto count = [](ArrayAttr list) { return list ? std::ssize(list) : 0; };
  SweepAttr sweep = getSweepAttr();
  return {.rank = int64_t(getRank()),
          .inputs = getElements().getNumInputs(),
          .outputs = getElements().getNumResults(),
          .reductions =
              llvm::count_if(getReducers(), llvm::IsaPred<SymbolRefAttr>),
          .uniforms = int64_t(getUniforms()),
          .cost = int64_t(getCost()),
          .lanes = int64_t(getLanes()),
          .tailLanes = int64_t(getTailLanes().value_or(getLanes())),
          .rowsPerIteration = int64_t(getRowsPerIteration().value_or(1)),
          .joinsLayers = getJoinsLayers(),
          .hasParametersInMemory = getParametersInMemory(),
          .pointers = int64_t(getPointers()),
          .checks = count(getChecksAttr()),
          .copies = getCopies(),
          .sweep = sweep ? cwrt::Sweep(sweep.getKind()) : cwrt::Sweep::None,
          .sweptLoop = sweep ? sweep.getLoop() : 0,
          .terms = count(getTermsAttr()),
          .rowLoops = int64_t(getRowLoops()),
          .stages = count(getStagesAttr()),
          .temporaries = count(getTemporariesAttr())};
}
