//===- NestBuilder.cpp - One nest of loops around a kernel ----------------===//

#include "NestBuilder.h"
#include "../Kernels.h"

using namespace mlir;
using namespace mlir::cwise;

using Values = FlowBuilder::Values;

NestBuilder::NestBuilder(FlowBuilder &builder, low::KernelOp kernel,
                         const LoopShape &shape, const Parameters &parameters)
    : builder(builder), kernel(kernel), shape(shape), parameters(parameters),
      scalar(builder, kernel.getLoc()) {
  Value list = parameters.streams;
  size_t next = 0;
  for (Value input : kernel.getInputArguments())
    inputs.emplace_back(builder, shape, list, next++, input.getType());
  for (Value output : kernel.getYielded())
    outputs.emplace_back(builder, shape, list, next++, output.getType());
  for (auto [output, value] : llvm::enumerate(kernel.getYielded()))
    if (kernel.getCombine(output) == low::Combine::None)
      outputs[output].assumeDense();
    else
      reductions.push_back(
          {output, Accumulator(builder, kernel, output, shape.target),
           Stream(builder, shape, list, next++, value.getType())});
  for (unsigned uniform : llvm::seq(kernel.getUniforms()))
    uniforms.push_back(
        LLVM::LoadOp::create(builder, builder.getI64Type(),
                             advance(builder, parameters.uniforms,
                                     int32_t(uniform * sizeof(int64_t)))));
}

Expr NestBuilder::isUsual() {
  Expr usual = scalar.constant(builder.getBoolAttr(true));
  for (const InputStream &input : inputs)
    usual = usual & ~scalar.wrap(input.isUnusual());
  return usual;
}

Expr NestBuilder::reducesAlongRows() {
  return scalar.wrap(outputs[reductions.front().output].standsStill());
}

Expr NestBuilder::hasRows() { return scalar.wrap(parameters.rows) != 0; }

void NestBuilder::forEachStream(function_ref<void(Stream &)> visit) {
  llvm::for_each(inputs, visit);
  llvm::for_each(outputs, visit);
  for (Reduction &reduction : reductions)
    visit(reduction.source);
}

void NestBuilder::emit(Variant variant) const {
  // A copy, since a variant's assumptions change the streams.
  NestBuilder nest(*this);
  nest.variant = variant;
  nest.emitNest();
}

Expr NestBuilder::canGoAbreast(Variant variant) {
  // The longest rows that gain, in tails. A total makes a row's end costly,
  // unless narrow loads set the pace anyway.
  constexpr int64_t kTails = 5;
  constexpr int64_t kTailsWithTotal = 16;
  constexpr int64_t kTailsInLayers = 4;
  auto isUpTo = [&](int64_t tails) {
    return isUsual() &
           (scalar.wrap(parameters.length) <= double(tails * shape.tailLanes));
  };
  if (variant == Variant::AlongRows)
    return reducesAlongRows() &
           isUpTo(shape.hasNarrowTerms ? kTails : kTailsWithTotal);
  if (variant == Variant::AcrossRows) {
    // Rows that are joined into one must take turns.
    Value areJoined = outputs[reductions.front().output].repeatsRow();
    return ~(reducesAlongRows() | scalar.wrap(areJoined)) &
           isUpTo(kTailsInLayers);
  }
  return isUpTo(kTails);
}

void NestBuilder::emitAbreast(Variant variant) {
  int64_t count = shape.rowsAbreast;
  if (count == 1)
    return;
  Expr rows = scalar.wrap(parameters.rows).asUnsigned();
  Expr isFit = canGoAbreast(variant);
  if (variant == Variant::AlongRows && reductions.front().accumulator.rounds())
    takesOnlyTails = isFit;
  Expr groups = select(isFit & (scalar.wrap(parameters.uncached) == 0),
                       rows / double(count), 0);
  builder.onlyIf((groups != 0).getValue(), [&] {
    NestBuilder nest(*this);
    nest.parameters.rows = groups.getValue();
    nest.rowsAbreast = count;
    nest.forEachStream([&](Stream &stream) { stream.goAbreast(count); });
    for (Reduction &reduction : nest.reductions)
      reduction.accumulator.goAbreast(count);
    nest.emit(variant);
  });
  Expr done = groups * double(count);
  forEachStream([&](Stream &stream) { stream.skipRows(done.getValue()); });
  parameters.rows = (rows - done).getValue();
}

void NestBuilder::emitNest() {
  if (variant == Variant::Usual || rowsAbreast > 1)
    for (InputStream &input : inputs)
      input.assumeUsual();
  if (variant == Variant::AcrossRows)
    outputs[reductions.front().output].assumeDense();
  auto emitRows = [&](Value layer) {
    builder.repeat(parameters.rows, [&](Value row) {
      for (InputStream &input : inputs)
        input.startRow(layer, row);
      for (Stream &output : outputs)
        output.startRow(layer, row);
      for (Reduction &reduction : reductions)
        reduction.source.startRow(layer, row);
      emitRow();
    });
  };
  if (shape.rank > 2 && reductions.empty())
    builder.repeat(parameters.layers, emitRows);
  else
    emitRows(nullptr);
}

/// A result that is reduced along the row stays in registers until its end,
/// since a trip through memory at every step would set the loop's pace.
void NestBuilder::emitRow() {
  Expr length = scalar.wrap(parameters.length).asUnsigned();
  Values running =
      shape.tailLanes < shape.lanes && rowsAbreast == 1
          ? emitStepsAndTail(length)
          : emitCover(shape.lanes, length.like(0), length, start(shape.lanes));
  if (variant == Variant::AcrossRows)
    return;
  for (auto [reduction, value] : llvm::zip_equal(reductions, running)) {
    const Stream &output = outputs[reduction.output];
    auto store = [&] {
      output.storeElements(reduction.accumulator.getTotals(value));
    };
    if (variant == Variant::General)
      builder.onlyIf(output.standsStill(), store);
    else
      store();
  }
}

Values NestBuilder::start(int64_t lanes) const {
  Values identities;
  for (const Reduction &reduction : reductions)
    identities.push_back(reduction.accumulator.start(lanes));
  return identities;
}

Values NestBuilder::emitStepsAndTail(Expr length) {
  auto width = double(shape.lanes);
  Expr steps = length / width;
  if (takesOnlyTails && variant == Variant::AlongRows)
    steps = select(takesOnlyTails, 0, steps);
  auto emitSteps = [&] {
    Values wide = emitLoop(steps, start(shape.lanes), [&](Expr index) {
      return Step{shape.lanes, index.getValue(), (index * width).getValue()};
    });
    for (auto [reduction, value] : llvm::zip_equal(reductions, wide))
      value = reduction.accumulator.shorten(value, shape.tailLanes);
    return wide;
  };
  Values running = builder.updateIf((steps != 0).getValue(),
                                    start(shape.tailLanes), emitSteps);
  Expr done = steps * width;
  return builder.updateIf((done != length).getValue(), running, [&] {
    return emitCover(shape.tailLanes, done, length, running);
  });
}

/// The steps from `first` to `end`. The last may overlap the one before.
Values NestBuilder::emitCover(int64_t lanes, Expr first, Expr end,
                              ValueRange running) {
  int64_t share = lanes / rowsAbreast;
  auto width = double(share);
  return emitLoop((end - first + (width - 1)) / width, running,
                  [&](Expr index) {
                    Expr next = first + index * width;
                    Expr element = min(next, end - width);
                    return Step{lanes, index.getValue(), element.getValue(),
                                (next - element).getValue()};
                  });
}

Values NestBuilder::emitLoop(Expr count, ValueRange initial,
                             function_ref<Step(Expr)> makeStep) {
  auto body = [&](Value index, ValueRange running) {
    return emitStep(makeStep(scalar.wrap(index).asUnsigned()), running);
  };
  auto isSettled = [&](ValueRange running) {
    return outputs.size() == 1 && reductions.size() == 1
               ? reductions.front().accumulator.isSettled(running.front())
               : nullptr;
  };
  return builder.repeat(count.getValue(), initial, body, isSettled);
}

/// Returns the next `running` values.
Values NestBuilder::emitStep(const Step &step, ValueRange running) {
  auto inLayer = [&](Value layer, ValueRange before) {
    Step layered = step;
    layered.layer = layer;
    return emitBody(layered, before);
  };
  bool joinsLayers =
      shape.hasVariants && !reductions.empty() && variant != Variant::AlongRows;
  Values next = joinsLayers
                    ? builder.repeat(parameters.layers, running, inLayer)
                    : emitBody(step, running);
  for (auto [reduction, before, after] :
       llvm::zip_equal(reductions, running, next))
    after = endStep(reduction, step, before, after);
  return next;
}

/// Stores the plain outputs, and returns `running` with the others added.
Values NestBuilder::emitBody(const Step &step, ValueRange running) {
  Location loc = kernel.getLoc();
  Values loaded;
  for (auto [input, argument] :
       llvm::zip_equal(inputs, kernel.getInputArguments()))
    loaded.push_back(
        fromStorage(builder, loc, input.load(step), argument.getType()));

  Values results = widen(builder, kernel, step.lanes, loaded, uniforms);
  for (auto [output, result] : llvm::enumerate(results))
    if (kernel.getCombine(output) == low::Combine::None)
      store(output, step, toStorage(builder, loc, result));
  Values next;
  for (auto [reduction, value] : llvm::zip_equal(reductions, running))
    next.push_back(reduction.accumulator.add(value, results[reduction.output]));
  return next;
}

void NestBuilder::store(size_t output, const Step &step, Value vector) {
  auto emit = [&](bool isUncached) {
    // A cached store reads its line first.
    if (!isUncached)
      outputs[output].prefetch(step);
    outputs[output].store(step, vector, isUncached);
  };
  if (rowsAbreast > 1)
    return emit(/*isUncached=*/false);
  Expr isUncached =
      (scalar.wrap(parameters.uncached) & double(1ULL << output)) != 0;
  builder.branch(isUncached.getValue(), emit);
}

/// The running value after a step. If the output moves along the row, that is
/// stored and starts afresh.
Value NestBuilder::endStep(const Reduction &reduction, const Step &step,
                           Value before, Value after) {
  const Accumulator &accumulator = reduction.accumulator;
  auto alongRow = [&] {
    return accumulator.skipRepeated(step.repeated, before, after);
  };
  auto joinSource = [&] {
    Stream source = reduction.source;
    source.assumeDense();
    Value partial = source.load(step);
    return accumulator.skipRepeated(step.repeated, partial,
                                    accumulator.joinInto(partial, after));
  };
  auto acrossRows = [&] {
    store(reduction.output, step,
          builder.choose(
              reduction.source.standsStill(),
              [&] { return accumulator.finish(after); }, joinSource));
    return accumulator.start(step.lanes);
  };
  if (variant == Variant::General)
    return builder.choose(outputs[reduction.output].standsStill(), alongRow,
                          acrossRows);
  return variant == Variant::AcrossRows ? acrossRows() : alongRow();
}
