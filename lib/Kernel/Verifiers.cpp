//===- Verifiers.cpp - The rules of the cwl dialect -----------------------===//

#include "cwise/Abi/Kernel.h"
#include "cwise/IR/Views.h"
#include "cwise/Kernel/Kernels.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::cwl;

using EmitError = function_ref<InFlightDiagnostic()>;

static LogicalResult verifyElements(Operation *op, TypeRange types) {
  for (Type type : types)
    if (!getArrayElement(type))
      return op->emitOpError() << "has the element type " << type
                               << ", which the runtime does not know";
  return success();
}

/// Kernels keep partial results in the element type, so narrow floats must have
/// been widened.
static LogicalResult verifyReducedType(Operation *op, Type type) {
  if (!isElementType(type) || type.isInteger(1) || isNarrowFloat(type))
    return op->emitOpError()
           << "can reduce no bools or narrow floats, but reduces " << type;
  return success();
}

static LogicalResult verifyMap(Operation *op, AffineMap map, int64_t loops,
                               ShapedType indexed) {
  if (map.getNumDims() != loops || map.getNumResults() != indexed.getRank())
    return op->emitOpError() << "needs a map from " << loops << " to "
                             << indexed.getRank() << " indices for " << indexed
                             << ", but has " << AffineMapAttr::get(map);
  if (!isAxisMap(map))
    return op->emitOpError()
           << "needs each index to be 0 or a dimension of its own, but has "
           << AffineMapAttr::get(map);
  return success();
}

/// Whether `list` increases strictly, from 0 or more to below `end`.
template <typename Integer>
static bool isSortedSubset(ArrayRef<Integer> list, int64_t end) {
  return std::ranges::adjacent_find(list, std::greater_equal()) == list.end() &&
         (list.empty() || (list.front() >= 0 && list.back() < end));
}

/// A null `symbol` passes.
template <typename Op>
static LogicalResult verifySymbol(Operation *user,
                                  SymbolTableCollection &symbols,
                                  SymbolRefAttr symbol, StringRef kind) {
  if (symbol && !symbols.lookupNearestSymbolFrom<Op>(user, symbol))
    return user->emitOpError()
           << "names " << symbol << ", which is not a " << kind;
  return success();
}

LogicalResult ShuffleWindowAttr::verify(EmitError emitError, int64_t bytes,
                                        int64_t unitBytes) {
  if (bytes < unitBytes || unitBytes <= 0 || !llvm::isPowerOf2_64(bytes) ||
      !llvm::isPowerOf2_64(unitBytes))
    return emitError() << "a window of " << bytes
                       << " bytes cannot have units of " << unitBytes
                       << "; both must be powers of two";
  return success();
}

static LogicalResult verifyReduction(Operation *op, ReductionAttr reduction,
                                     Type element) {
  if (!Reduction::lookup(op->getContext(), reduction.getName()))
    return op->emitOpError()
           << "names the reduction '" << reduction.getName()
           << "', but there is no cwise.reduce_" << reduction.getName();
  return verifyReducedType(op, element);
}

LogicalResult RequireOp::verify() {
  if (getMessage().count("{}") != getSizes().size())
    return emitOpError() << "needs one size for each field of its message";
  return success();
}

LogicalResult StretchOp::verify() {
  int64_t rank = getType().getRank();
  if (!isSortedSubset(getAxes(), rank))
    return emitOpError() << "needs increasing axes below " << rank
                         << ", but has " << getAxesAttr();
  if (getAxes().size() != getSizes().size())
    return emitOpError() << "has " << getAxes().size() << " axes, but "
                         << getSizes().size() << " sizes";
  for (int64_t axis : llvm::seq(rank))
    if (!llvm::is_contained(getAxes(), axis) &&
        getType().getDimSize(axis) != getSource().getType().getDimSize(axis))
      return emitOpError() << "changes axis " << axis
                           << ", which it does not list";
  return success();
}

LogicalResult ReduceOp::verify() {
  if (failed(
          verifyReduction(*this, getReduction(), getType().getElementType())))
    return failure();
  return verifyMap(*this, getMap(), getSource().getType().getRank(), getType());
}

static LogicalResult verifySweep(Operation *op, SweepAttr sweep, int64_t loops,
                                 Type element) {
  bool scatters = sweep.getKind() == SweepKind::Scatter;
  if (!scatters && (sweep.getLoop() < 0 || sweep.getLoop() >= loops))
    return op->emitOpError()
           << "sweeps loop " << sweep.getLoop() << " of " << loops;
  if (sweep.getReduction())
    return verifyReduction(op, sweep.getReduction(), element);
  if (!scatters && sweep.getKind() != SweepKind::Argmax)
    return op->emitOpError() << "needs a reduction to scan with";
  return success();
}

LogicalResult SweepOp::verify() {
  size_t wanted = getSweep().getKind() == SweepKind::Scatter ? 2 : 1;
  if (getTerms().size() != wanted)
    return emitOpError() << "needs " << wanted << " tensors of terms, but has "
                         << getTerms().size();
  int64_t loops = cast<ShapedType>(getTerms().front().getType()).getRank();
  if (failed(verifySweep(*this, getSweep(), loops, getType().getElementType())))
    return failure();
  return verifyMap(*this, getMap(), loops, getType());
}

LogicalResult WindowOp::verify() {
  if (int64_t(getAxis()) >= getType().getRank())
    return emitOpError() << "has no axis " << getAxis() << " in " << getType();
  return success();
}

LogicalResult IotaOp::verify() {
  auto type = cast<ShapedType>(getType());
  if (type.getRank() != 1 || !type.getElementType().isSignlessInteger(64))
    return emitOpError() << "gives one axis of i64, but has " << type;
  return success();
}

LogicalResult LoadOp::verify() {
  if (cast<ShapedType>(getTable().getType()).getRank() !=
      std::ssize(getIndices()))
    return emitOpError() << "needs an index for each axis of "
                         << getTable().getType();
  return success();
}

LogicalResult CheckOp::verify() {
  if (getMessage().count("{}") != getFields().size() ||
      getFields().size() > cwrt::kMaxCheckFields)
    return emitOpError()
           << "needs a value for each field of its message, and at most "
           << cwrt::kMaxCheckFields;
  return success();
}

LogicalResult ReduceRowOp::verify() {
  return verifyReduction(*this, getReduction(), getType());
}

LogicalResult KernelOp::verifyRegions() {
  if (!isa<YieldOp>(getBody().front().back()))
    return emitOpError() << "must end with a cwl.yield";
  if (getUniforms() > getBody().getNumArguments())
    return emitOpError() << "has " << getUniforms() << " uniforms, but only "
                         << getBody().getNumArguments() << " arguments";
  if (getYielded().empty() || getYielded().size() != getReductions().size())
    return emitOpError()
           << "must yield a value for each of its outputs, and have "
              "one at least, but yields "
           << getYielded().size() << " for " << getReductions().size();
  for (auto [output, type] : llvm::enumerate(getYielded().getTypes()))
    if (ReductionAttr reduction = getReduction(output);
        reduction && failed(verifyReduction(*this, reduction, type)))
      return failure();
  return verifyElements(*this, getElementTypes());
}

LogicalResult LaunchOp::verify() {
  SmallVector<Type> types(getInputs().getTypes());
  llvm::append_range(types, getOutputs().getTypes());
  if (getMaps().size() != types.size())
    return emitOpError() << "has " << types.size()
                         << " inputs and outputs, but " << getMaps().size()
                         << " maps";
  for (auto [map, type] :
       llvm::zip(getMaps().getAsValueRange<AffineMapAttr>(), types))
    if (failed(verifyMap(*this, map, std::ssize(getExtents()),
                         cast<ShapedType>(type))))
      return failure();

  SmallVector<WindowAttr> windows = getWindowList();
  if (getWindowBounds().size() != 3 * windows.size())
    return emitOpError() << "needs three bounds for each window";
  for (WindowAttr window : windows)
    if (size_t(window.getInput()) >= getInputs().size() ||
        uint64_t(window.getAxis()) >=
            uint64_t(cast<ShapedType>(types[window.getInput()]).getRank()))
      return emitOpError() << "lacks the input or the axis of " << window;
  if (getIotas() && !isSortedSubset(*getIotas(), std::ssize(getInputs())))
    return emitOpError() << "needs increasing inputs in iotas, but has "
                         << getIotasAttr();
  if (getRowLoops() &&
      (getRowLoops()->empty() ||
       !isSortedSubset(*getRowLoops(), std::ssize(getExtents()))))
    return emitOpError() << "needs increasing loops in row_loops, but has "
                         << getRowLoopsAttr();
  if (getRowLoops() && (getWindows() || getSweep() || getChecks()))
    return emitOpError()
           << "cannot reduce rows beside a window, a sweep or a check";
  if (!getSweep())
    return success();
  if (getOutputs().size() != 1 || !windows.empty())
    return emitOpError() << "needs one output and no window in order to sweep";
  return verifySweep(*this, *getSweep(), std::ssize(getExtents()),
                     getElementTypeOrSelf(getOutputs().front()));
}

static bool hasOneElementForEachRow(LaunchOp launch, AffineMap map) {
  return launch.getRowLoops() &&
         llvm::all_of(llvm::seq(map.getNumDims()), [&](unsigned loop) {
           return map.isFunctionOfDim(loop) !=
                  llvm::is_contained(*launch.getRowLoops(), loop);
         });
}

static bool reducesAlongWindow(LaunchOp launch, KernelOp kernel) {
  for (WindowAttr window : launch.getWindowList()) {
    OpOperand &input = launch.getInputsMutable()[window.getInput()];
    int64_t loop = getAxes(launch.getMap(input))[window.getAxis()];
    for (auto [index, output] : llvm::enumerate(launch.getOutputsMutable()))
      if (kernel.getReduction(index) && loop != kUnitAxis &&
          !launch.getMap(output).isFunctionOfDim(loop))
        return true;
  }
  return false;
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Operation *callee = symbols.lookupNearestSymbolFrom(*this, getKernelAttr());
  auto kernel = dyn_cast_if_present<KernelOp>(callee);
  auto code = dyn_cast_if_present<CodeOp>(callee);
  if (!kernel && !code)
    return emitOpError() << "names " << getKernelAttr()
                         << ", which is neither a cwl.kernel nor a cwl.code";

  auto getElements = [](ValueRange values) {
    return llvm::map_to_vector(values,
                               [](Value v) { return getElementTypeOrSelf(v); });
  };
  FunctionType given = FunctionType::get(getContext(), getElements(getInputs()),
                                         getElements(getOutputs()));
  FunctionType wanted =
      code ? code.getElements()
           : FunctionType::get(
                 getContext(), getElements(kernel.getInputArguments()),
                 getElements(getSweep() ? getOutputs() : kernel.getYielded()));
  if (given != wanted)
    return emitOpError() << "has the elements " << given << ", but "
                         << getKernelAttr() << " has " << wanted;
  if (code ? int64_t(code.getUniforms()) !=
                 countWords(getUniforms().getTypes(), getChecks())
           : getElements(kernel.getUniformArguments()) !=
                 getElements(getUniforms()))
    return emitOpError() << "has other uniforms than " << getKernelAttr();
  if (code && code.getRank() != getExtents().size())
    return emitOpError() << "has " << getExtents().size() << " loops, but "
                         << getKernelAttr() << " is compiled for "
                         << code.getRank();

  if (kernel && getChecks() == kernel.getChecks().empty())
    return emitOpError() << "must be marked `checks` exactly if "
                         << getKernelAttr() << " has one";
  if (kernel && kernel.reduces() && getSweep())
    return emitOpError() << "cannot reduce beside a sweep";
  if (kernel && reducesAlongWindow(*this, kernel))
    return emitOpError() << "cannot reduce along the loop of a window";
  if (kernel &&
      getRowLoops().has_value() == kernel.getOps<ReduceRowOp>().empty())
    return emitOpError() << "must have row_loops exactly if " << getKernelAttr()
                         << " has a cwl.reduce_row";
  if (getSweep())
    return success();
  for (auto [index, output] : llvm::enumerate(getOutputsMutable())) {
    Attribute reduction =
        (code ? code.getReducers() : kernel.getReductions())[index];
    if (isa<UnitAttr>(reduction) && !usesEveryLoop(getMap(output)) &&
        !hasOneElementForEachRow(*this, getMap(output)))
      return emitOpError() << "stores output " << index
                           << ", whose map must then use each loop once";
  }
  return success();
}

LogicalResult CodeOp::verify() {
  FunctionType elements = getElements();
  if (getReducers().size() != elements.getNumResults())
    return emitOpError() << "has " << elements.getNumResults()
                         << " outputs, but " << getReducers().size()
                         << " entries in reducers";
  if (ArrayAttr windows = getShuffleWindowsAttr();
      windows && windows.size() != elements.getNumInputs())
    return emitOpError() << "has " << elements.getNumInputs() << " inputs, but "
                         << windows.size() << " entries in shuffle_windows";
  if (getGpuFunctions() && getGpuFunctions()->size() != cwrt::kGpuVersions)
    return emitOpError() << "needs " << cwrt::kGpuVersions
                         << " entries in gpu_functions";
  if (getSlots() &&
      getSlots()->size() != elements.getNumInputs() + elements.getNumResults())
    return emitOpError() << "needs a slot for each input and output";
  if (getTailLanes().value_or(1) * getRowsPerIteration().value_or(1) >
      getLanes())
    return emitOpError()
           << "has too few lanes for a tail of each row of an iteration";
  return success(succeeded(verifyElements(*this, elements.getInputs())) &&
                 succeeded(verifyElements(*this, elements.getResults())));
}

LogicalResult CodeOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (Attribute reducer : getReducers())
    if (failed(verifySymbol<ReducerOp>(
            *this, symbols, dyn_cast<SymbolRefAttr>(reducer), "cwl.reducer")))
      return failure();
  if (ArrayAttr stages = getStagesAttr())
    for (auto stage : stages.getAsRange<SymbolRefAttr>())
      if (failed(verifySymbol<CodeOp>(*this, symbols, stage, "cwl.code")))
        return failure();
  // The entries go unchecked, since those in a `gpu.binary` are no longer
  // symbols.
  return verifySymbol<CodeOp>(*this, symbols, getFinisherAttr(), "cwl.code");
}

LogicalResult ReducerOp::verify() {
  return verifyReduction(*this, getReduction(), getElement());
}

LogicalResult ReducerOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (FlatSymbolRefAttr function :
       {getCombineAttr(), getAccumulateAttr(), getMergeAttr(), getFinishAttr()})
    if (failed(verifySymbol<FunctionOpInterface>(*this, symbols, function,
                                                 "function")))
      return failure();
  return success();
}

LogicalResult EqualExtentsOp::verify() {
  if (getPairs().size() % 4 != 0)
    return emitOpError() << "needs four numbers for each comparison, but has "
                         << getPairs().size();
  return success();
}

LogicalResult EnterOp::verify() {
  if (!isSortedSubset(getScalars(), getNumResults()))
    return emitOpError() << "needs increasing scalars below " << getNumResults()
                         << ", but has " << getScalarsAttr();
  for (auto [index, buffer] : llvm::enumerate(getResultTypes())) {
    auto type = cast<MemRefType>(buffer);
    if (type.getRank() > 0 && llvm::is_contained(getScalars(), int32_t(index)))
      return emitOpError() << "lists argument " << index
                           << " as a scalar, but it is " << type;
    if (failed(verifyElements(*this, type.getElementType())))
      return failure();
  }
  return success();
}

LogicalResult ResultOp::verify() {
  if (getExtents().size() != getType().getNumDynamicDims())
    return emitOpError() << "needs an extent for each `?` of " << getType()
                         << ", but has " << getExtents().size();
  if (getScalar() && getType().getRank() > 0)
    return emitOpError() << "is marked as a scalar, but is " << getType();
  if (!isSortedSubset(getReplaces(), INT32_MAX))
    return emitOpError() << "needs increasing arguments in replaces, but has "
                         << getReplacesAttr();
  return verifyElements(*this, getType().getElementType());
}

LogicalResult DownloadOp::verify() {
  if (std::ssize(getIndices()) !=
      cast<ShapedType>(getSource().getType()).getRank())
    return emitOpError() << "needs one index for each axis";
  return success();
}
