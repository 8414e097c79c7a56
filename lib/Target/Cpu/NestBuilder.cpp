//===- NestBuilder.cpp - The loops around a CPU kernel's body -------------===//

#include "NestBuilder.h"
#include "Tuning.h"
#include "cwise/Abi/CpuKernel.h"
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
  if (options.prefetchesTiles)
    for (int stream : llvm::seq(cwrt::kPrefetchedStreams))
      ahead.emplace_back(builder, options, parameters.ahead, stream,
                         builder.getIntegerType(8 * getWidestStored(kernel)));
  else if (inputs.size() > 1 && reductions.empty())
    ahead.emplace_back(builder, options, parameters.ahead, 0,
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

Expr NestBuilder::hasMovingOutputs() {
  Expr allMove = scalar.constant(builder.getBoolAttr(true));
  for (const ReducedOutput &reduction : reductions)
    allMove = allMove & ~scalar.wrap(outputs[reduction.output].hasZeroStride());
  return allMove;
}

Expr NestBuilder::hasRows() { return scalar.wrap(parameters.rows) != 0; }

void NestBuilder::forEachOperand(function_ref<void(OperandEmitter &)> visit) {
  llvm::for_each(inputs, visit);
  llvm::for_each(outputs, visit);
  llvm::for_each(ahead, visit);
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
  else if (version == Version::AlongRows)
    for (InputEmitter &input : inputs)
      input.assumeReducedRows();
  if (assumesMovingOutputs())
    for (const ReducedOutput &reduction : reductions)
      outputs[reduction.output].assumeDense();
  auto emitRows = [&] {
    builder.flow.repeat(parameters.rows, [&](Value index) {
      row = index;
      for (InputEmitter &input : inputs)
        input.startRow(row);
      for (OperandEmitter &output : outputs)
        output.startRow(row);
      for (ReducedOutput &reduction : reductions)
        reduction.initialValue.startRow(row);
      for (OperandEmitter &stream : ahead)
        stream.startRow(row);
      emitRow();
    });
  };
  if (options.rank <= 2 || !reductions.empty())
    return emitRows();
  builder.flow.repeat(parameters.layers, [&](Value layer) {
    forEachOperand([&](OperandEmitter &operand) { operand.skipLayers(layer); });
    emitRows();
  });
}

/// Whether this nest can start a row's vectors where its stores are aligned.
bool NestBuilder::alignsStores() const {
  return reductions.empty() && rowsPerIteration == 1;
}

/// A result that is reduced along the row stays in registers until its end,
/// since a trip through memory for every vector would set the loop's pace.
void NestBuilder::emitRow() {
  Expr head = scalar.wrap(builder.constant(0)).asUnsigned();
  if (alignsStores())
    head =
        select(scalar.wrap(parameters.nonTemporal) != 0,
               scalar.wrap(outputs.front().countUnaligned()).asUnsigned(), 0);
  Values running = options.tailLanes < options.lanes && rowsPerIteration == 1
                       ? emitVectorsAndTail(head)
                       : emitOverlappingVectors(options.lanes, head, head,
                                                start(options.lanes));
  if (assumesMovingOutputs())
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

Values NestBuilder::emitVectorsAndTail(Expr head) {
  auto width = double(options.lanes);
  Expr length = scalar.wrap(parameters.length).asUnsigned();
  Expr vectors = (length - head) / width;
  if (usesOnlyTailVectors && version == Version::AlongRows)
    vectors = select(usesOnlyTailVectors, 0, vectors);
  auto emitWide = [&] {
    Values wide = emitLoop(vectors, start(options.lanes), [&](Expr index) {
      return VectorPlace{options.lanes, index.getValue(),
                         (head + index * width).getValue()};
    });
    for (auto [reduction, value] : llvm::zip_equal(reductions, wide))
      value = reduction.accumulator.shorten(value, options.tailLanes);
    return wide;
  };
  Values running = builder.flow.chooseAll(
      vectors != 0, emitWide, [&] { return start(options.tailLanes); });
  Expr done = head + vectors * width;
  auto emitTail = [&] {
    return emitOverlappingVectors(options.tailLanes, head, done, running);
  };
  return builder.flow.chooseAll(done - head != length, emitTail,
                                [&] { return running; });
}

/// Emits the vectors from `first` to the row's end, of which the last may
/// overlap the one before. Further trips of the same loop cover the row's
/// first `head` elements, since another copy of the body is slow to compile.
Values NestBuilder::emitOverlappingVectors(int64_t lanes, Expr head, Expr first,
                                           ValueRange running) {
  int64_t share = lanes / rowsPerIteration;
  auto width = double(share);
  auto countVectors = [&](Expr elements) {
    return (elements + (width - 1)) / width;
  };
  Expr length = scalar.wrap(parameters.length).asUnsigned();
  Expr count = countVectors(length - first);
  return emitLoop(count + countVectors(head), running, [&](Expr index) {
    Expr next = first + index * width;
    Expr element = min(next, length - width);
    VectorPlace place{lanes, index.getValue(), element.getValue(),
                      (next - element).getValue()};
    if (alignsStores()) {
      // Before the head's turn, this wraps round to a huge number.
      Expr inHead = next - (first + count * width);
      place.firstElement = min(inHead, element).getValue();
      place.isHead = (index >= count).getValue();
      place.isEnd = (next != element).getValue();
    }
    return place;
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
  if (options.prefetchesTiles && place.lanes == options.lanes)
    for (const OperandEmitter &stream : ahead)
      stream.prefetch(place);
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

/// Places the row so that its head starts its slot, or its tail ends it.
Value NestBuilder::locateInEnds(size_t output, const VectorPlace &place) {
  auto bytes = double(getStorageBytes(kernel.getYielded()[output].getType()));
  Expr slot = scalar.wrap(parameters.rows) * double(output) + scalar.wrap(row);
  Expr rowStart = select(scalar.wrap(place.isHead), 0,
                         double(cwrt::kRowEndsBytes) -
                             scalar.wrap(parameters.length) * bytes);
  Expr offset = slot * double(cwrt::kRowEndsBytes) + rowStart +
                scalar.wrap(place.firstElement) * bytes;
  return advance(builder, parameters.ends, offset.getValue());
}

void NestBuilder::store(size_t output, const VectorPlace &place, Value vector) {
  const OperandEmitter &operand = outputs[output];
  Value address = operand.locate(place);
  if (rowsPerIteration > 1)
    return operand.store(address, vector, /*isNonTemporal=*/false);
  Expr isNonTemporal =
      (scalar.wrap(parameters.nonTemporal) & double(1ULL << output)) != 0;
  auto storeInCache = [&](Value to) {
    operand.store(to, vector, /*isNonTemporal=*/false);
  };
  auto storeWhole = [&] {
    operand.store(address, vector, /*isNonTemporal=*/true);
  };
  auto storeEnd = [&] { storeInCache(locateInEnds(output, place)); };
  auto storePastCaches = [&] {
    if (!place.isEnd)
      storeWhole();
    else if (place.lanes < options.lanes)
      storeEnd();
    else
      builder.flow.when(place.isEnd, storeEnd, storeWhole);
    if (output == 0 && !ahead.empty() && !options.prefetchesTiles)
      ahead.front().prefetch(place);
  };
  builder.flow.when(isNonTemporal, storePastCaches,
                    [&] { storeInCache(address); });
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
  return assumesMovingOutputs() ? acrossRows() : alongRow();
}
