//===- NestBuilder.cpp - The loops around a CPU kernel's body -------------===//

#include "NestBuilder.h"
#include "Tuning.h"
#include "cwise/Kernel/Kernels.h"
#include "cwise/Vectorize/Widen.h"

using namespace mlir;
using namespace mlir::cwise;

using Values = ControlFlowBuilder::Values;

NestBuilder::NestBuilder(WordBuilder &builder, cwl::KernelOp kernel,
                         const LoopOptions &options,
                         const Parameters &parameters)
    : builder(builder), kernel(kernel), options(options),
      parameters(parameters), scalar(builder, kernel.getLoc()) {
  Value list = parameters.pointers;
  size_t next = 0;
  for (Value input : kernel.getInputArguments())
    inputs.emplace_back(builder, options, list, next++, input.getType());
  for (Value output : kernel.getYielded())
    outputs.emplace_back(builder, options, list, next++, output.getType());
  for (auto [output, value] : llvm::enumerate(kernel.getYielded()))
    if (!kernel.getReduction(output))
      outputs[output].assumeDense();
    else
      reductions.push_back(
          {output, Accumulator(builder, kernel, output, options.processor),
           OperandEmitter(builder, options, list, next++, value.getType())});
  if (inputs.size() > 1 && reductions.empty())
    ahead.emplace(builder, options, parameters.ahead, 0,
                  kernel.getInputArguments().front().getType());
  SmallVector<Type> types(ValueRange(kernel.getUniformArguments()).getTypes());
  hasChecks = !kernel.getChecks().empty();
  for (int64_t word : llvm::seq(cwl::countWords(types, hasChecks)))
    uniforms.push_back(LLVM::LoadOp::create(
        builder,
        word < cwl::countPointers(types, hasChecks) ? list.getType()
                                                    : builder.getI64Type(),
        advance(builder, parameters.uniforms,
                int32_t(word * sizeof(int64_t)))));
}

Expr NestBuilder::hasCommonLayout() {
  Expr isCommon = scalar.constant(builder.getBoolAttr(true));
  for (const InputEmitter &input : inputs)
    isCommon = isCommon & ~scalar.wrap(input.hasUncommonLayout());
  return isCommon;
}

Expr NestBuilder::reducesAlongRows() {
  return scalar.wrap(outputs[reductions.front().output].hasZeroStride());
}

Expr NestBuilder::hasRows() { return scalar.wrap(parameters.rows) != 0; }

void NestBuilder::forEachOperand(function_ref<void(OperandEmitter &)> visit) {
  llvm::for_each(inputs, visit);
  llvm::for_each(outputs, visit);
  for (ReducedOutput &reduction : reductions)
    visit(reduction.initialValue);
}

void NestBuilder::emit(Version version) const {
  // The version's assumptions change the emitters, so it works on a copy.
  NestBuilder nest(*this);
  nest.version = version;
  nest.emitNest();
}

Expr NestBuilder::canPackRows(Version version) {
  auto isUpTo = [&](int64_t tails) {
    return hasCommonLayout() & (scalar.wrap(parameters.length) <=
                                double(tails * options.tailLanes));
  };
  // A total makes the end of a row costly, unless short loads set the pace
  // anyway.
  if (version == Version::AlongRows)
    return reducesAlongRows() &
           isUpTo(options.hasSmallTerms ? tuning::kMaxPackedTails
                                        : tuning::kMaxPackedTailsWithTotal);
  if (version == Version::AcrossRows) {
    // Rows that are combined into the same row must run one after another.
    Value areCombined = outputs[reductions.front().output].hasZeroRowStride();
    return ~(reducesAlongRows() | scalar.wrap(areCombined)) &
           isUpTo(tuning::kMaxPackedTailsInLayers);
  }
  return isUpTo(tuning::kMaxPackedTails);
}

void NestBuilder::emitPackedRows(Version version) {
  int64_t count = options.rowsPerIteration;
  if (count == 1)
    return;
  Expr rows = scalar.wrap(parameters.rows).asUnsigned();
  Expr isFit = canPackRows(version);
  if (version == Version::AlongRows &&
      llvm::any_of(reductions, [](const ReducedOutput &reduction) {
        return reduction.accumulator.dependsOnOrder();
      }))
    usesOnlyTailVectors = isFit;
  Expr packs = select(isFit & (scalar.wrap(parameters.nonTemporal) == 0),
                      rows / double(count), 0);
  builder.flow.when(packs != 0, [&] {
    NestBuilder nest(*this);
    nest.parameters.rows = packs.getValue();
    nest.rowsPerIteration = count;
    nest.forEachOperand(
        [&](OperandEmitter &operand) { operand.packRows(count); });
    for (ReducedOutput &reduction : nest.reductions)
      reduction.accumulator.packRows(count);
    nest.emit(version);
  });
  Expr done = packs * double(count);
  forEachOperand(
      [&](OperandEmitter &operand) { operand.skipRows(done.getValue()); });
  parameters.rows = (rows - done).getValue();
}

void NestBuilder::emitNest() {
  if (version == Version::CommonLayout || rowsPerIteration > 1)
    for (InputEmitter &input : inputs)
      input.assumeCommonLayout();
  if (version == Version::AcrossRows)
    for (const ReducedOutput &reduction : reductions)
      outputs[reduction.output].assumeDense();
  auto emitRows = [&](Value layer) {
    builder.flow.repeat(parameters.rows, [&](Value row) {
      for (InputEmitter &input : inputs)
        input.startRow(layer, row);
      for (OperandEmitter &output : outputs)
        output.startRow(layer, row);
      for (ReducedOutput &reduction : reductions)
        reduction.initialValue.startRow(layer, row);
      if (ahead)
        ahead->startRow(layer, row);
      emitRow();
    });
  };
  if (options.rank > 2 && reductions.empty())
    builder.flow.repeat(parameters.layers, emitRows);
  else
    emitRows(nullptr);
}

/// The first element of the current row to run, and the end.
std::pair<Expr, Expr> NestBuilder::getRowBounds() {
  Expr length = scalar.wrap(parameters.length).asUnsigned();
  if (!reductions.empty() || rowsPerIteration > 1)
    return {length.like(0), length};
  Expr isNonTemporal = scalar.wrap(parameters.nonTemporal) != 0;
  Expr first =
      select(isNonTemporal,
             scalar.wrap(outputs.front().countUnaligned()).asUnsigned(), 0);
  return {first,
          length - select(isNonTemporal,
                          (length - first) & double(options.lanes - 1), 0)};
}

/// A result that is reduced along the row stays in registers until its end,
/// since a trip through memory for every vector would set the loop's pace.
void NestBuilder::emitRow() {
  auto [first, end] = getRowBounds();
  Values running = options.tailLanes < options.lanes && rowsPerIteration == 1
                       ? emitVectorsAndTail(first, end)
                       : emitOverlappingVectors(options.lanes, first, end,
                                                start(options.lanes));
  if (version == Version::AcrossRows)
    return;
  for (auto [reduction, value] : llvm::zip_equal(reductions, running)) {
    const OperandEmitter &output = outputs[reduction.output];
    auto store = [&] {
      output.storeElements(reduction.accumulator.toRowPartials(value));
    };
    if (version == Version::General)
      builder.flow.when(output.hasZeroStride(), store);
    else
      store();
  }
}

Values NestBuilder::start(int64_t lanes) const {
  Values identities;
  for (const ReducedOutput &reduction : reductions)
    identities.push_back(reduction.accumulator.start(lanes));
  return identities;
}

Values NestBuilder::emitVectorsAndTail(Expr first, Expr end) {
  auto width = double(options.lanes);
  Expr vectors = (end - first) / width;
  if (usesOnlyTailVectors && version == Version::AlongRows)
    vectors = select(usesOnlyTailVectors, 0, vectors);
  auto emitWide = [&] {
    Values wide = emitLoop(vectors, start(options.lanes), [&](Expr index) {
      return VectorPlace{options.lanes, index.getValue(),
                         (first + index * width).getValue()};
    });
    for (auto [reduction, value] : llvm::zip_equal(reductions, wide))
      value = reduction.accumulator.shorten(value, options.tailLanes);
    return wide;
  };
  Values running = builder.flow.chooseAll(
      vectors != 0, emitWide, [&] { return start(options.tailLanes); });
  Expr done = first + vectors * width;
  auto emitTail = [&] {
    return emitOverlappingVectors(options.tailLanes, done, end, running);
  };
  return builder.flow.chooseAll(done != end, emitTail, [&] { return running; });
}

/// Emits the vectors from `first` to `end`, of which the last may overlap the
/// one before.
Values NestBuilder::emitOverlappingVectors(int64_t lanes, Expr first, Expr end,
                                           ValueRange running) {
  int64_t share = lanes / rowsPerIteration;
  auto width = double(share);
  return emitLoop(
      (end - first + (width - 1)) / width, running, [&](Expr index) {
        Expr next = first + index * width;
        Expr element = min(next, end - width);
        return VectorPlace{lanes, index.getValue(), element.getValue(),
                           (next - element).getValue()};
      });
}

Values NestBuilder::emitLoop(Expr count, ValueRange initial,
                             function_ref<VectorPlace(Expr)> getPlace) {
  auto body = [&](Value index, ValueRange running) {
    return emitVector(getPlace(scalar.wrap(index).asUnsigned()), running);
  };
  auto isSettled = [&](ValueRange running) {
    return !hasChecks && outputs.size() == 1 && reductions.size() == 1
               ? reductions.front().accumulator.isSettled(running.front())
               : nullptr;
  };
  return builder.flow.repeat(count.getValue(), initial, body, isSettled);
}

/// Returns the next `running` values.
Values NestBuilder::emitVector(const VectorPlace &place, ValueRange running) {
  auto inLayer = [&](Value layer, ValueRange before) {
    VectorPlace layered = place;
    layered.layer = layer;
    return emitBody(layered, before);
  };
  bool joinsLayers = options.hasVersions && !reductions.empty() &&
                     version != Version::AlongRows;
  Values next = joinsLayers
                    ? builder.flow.repeat(parameters.layers, running, inLayer)
                    : emitBody(place, running);
  for (auto [reduction, before, after] :
       llvm::zip_equal(reductions, running, next))
    after = endVector(reduction, place, before, after);
  return next;
}

/// Stores the plain outputs, and returns `running` with the others added.
Values NestBuilder::emitBody(const VectorPlace &place, ValueRange running) {
  Location loc = kernel.getLoc();
  Values loaded;
  for (auto [input, argument] :
       llvm::zip_equal(inputs, kernel.getInputArguments()))
    loaded.push_back(
        fromStorage(builder, loc, input.load(place), argument.getType()));

  Values results = widen(builder, kernel, place.lanes, loaded, uniforms);
  for (auto [output, result] : llvm::enumerate(results))
    if (!kernel.getReduction(output))
      store(output, place, toStorage(builder, loc, result));
  Values next;
  for (auto [reduction, value] : llvm::zip_equal(reductions, running))
    next.push_back(reduction.accumulator.add(value, results[reduction.output]));
  return next;
}

void NestBuilder::store(size_t output, const VectorPlace &place, Value vector) {
  auto emit = [&](bool isNonTemporal) {
    outputs[output].store(place, vector, isNonTemporal);
    if (isNonTemporal && output == 0 && ahead)
      ahead->prefetch(place);
  };
  if (rowsPerIteration > 1)
    return emit(/*isNonTemporal=*/false);
  Expr isNonTemporal =
      (scalar.wrap(parameters.nonTemporal) & double(1ULL << output)) != 0;
  builder.flow.when(isNonTemporal, [&] { emit(true); }, [&] { emit(false); });
}

/// Returns the running value after a vector. If the output moves along the row,
/// the value is stored instead, and a new one starts.
Value NestBuilder::endVector(const ReducedOutput &reduction,
                             const VectorPlace &place, Value before,
                             Value after) {
  const Accumulator &accumulator = reduction.accumulator;
  auto alongRow = [&] {
    return accumulator.skipRepeated(place.repeated, before, after);
  };
  auto withInitialValue = [&] {
    OperandEmitter initialValue = reduction.initialValue;
    initialValue.assumeDense();
    Value partial = initialValue.load(place);
    return accumulator.skipRepeated(place.repeated, partial,
                                    accumulator.combineInto(partial, after));
  };
  auto acrossRows = [&] {
    store(reduction.output, place,
          builder.flow.choose(
              reduction.initialValue.hasZeroStride(),
              [&] { return accumulator.toPartials(after); }, withInitialValue));
    return accumulator.start(place.lanes);
  };
  if (version == Version::General)
    return builder.flow.choose(outputs[reduction.output].hasZeroStride(),
                               alongRow, acrossRows);
  return version == Version::AcrossRows ? acrossRows() : alongRow();
}
