//===- Accumulator.cpp - Combining terms in registers ---------------------===//

#include "Accumulator.h"
#include "cwise/Abi/CpuKernel.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// Returns the op that converts a narrower integer to `term`, or null.
static Operation *findWidening(Value term) {
  while (auto cast = term.getDefiningOp<UnrealizedConversionCastOp>())
    term = cast.getOperand(0);
  Operation *op = term.getDefiningOp();
  return isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::SIToFPOp,
                         arith::UIToFPOp>(op)
             ? op
             : nullptr;
}

static_assert(cwrt::kMaxReducedVectors * cwrt::kMaxVectorBytes /
                      sizeof(int64_t) * UINT16_MAX <=
                  INT32_MAX,
              "a short sum must hold a whole row");

Accumulator::Accumulator(WordBuilder &builder, cwl::KernelOp kernel,
                         unsigned output, const CpuArch &processor)
    : builder(builder), element(kernel.getYielded()[output].getType()),
      runningType(element),
      reduction(&kernel.getReduction(output).getReduction()),
      runningReduction(reduction) {
  StringRef name = kernel.getReduction(output).getName();
  Operation *widening = findWidening(kernel.getYielded()[output]);
  Type source = widening ? widening->getOperand(0).getType() : element;
  bool areBools =
      isa_and_present<arith::ExtUIOp>(widening) && source.isInteger(1);
  if (name == "sum" && getStorageBytes(element) == 8 &&
      getStorageBytes(source) <= 2) {
    form = Form::Short;
    runningType = builder.getI32Type();
  } else if (name == "min" && areBools) {
    form = Form::AllTrue;
  } else if (name == "max" && areBools) {
    form = Form::AnyTrue;
  } else if (name == "max" && isa<FloatType>(element) &&
             llvm::Triple(processor.triple).isX86()) {
    form = Form::Negated;
    runningReduction = Reduction::lookup(builder.getContext(), "min");
  }
}

Value Accumulator::combine(const Reduction &how, Type type, Value x,
                           Value y) const {
  ArithEmitter arith(builder, builder.getLoc(), x.getType());
  return how.combinePartials(arith.wrap(x, type), arith.wrap(y, type))
      .getValue();
}

Value Accumulator::start(int64_t lanes) const {
  ArithEmitter arith(builder, builder.getLoc(),
                     VectorType::get(lanes, getLaneType(runningType)));
  return arith.constant(runningReduction->getInitialPartial(runningType))
      .getValue();
}

Value Accumulator::add(Value running, Value terms) const {
  ArithEmitter arith(builder, builder.getLoc(), running.getType());
  Expr term = arith.wrap(terms, element);
  // LLVM merges this conversion with the body's own.
  term = form == Form::Negated ? -term : term.to(runningType);
  return combine(*runningReduction, runningType, running, term.getValue());
}

Value Accumulator::isSettled(Value running) const {
  if ((form != Form::AllTrue && form != Form::AnyTrue) || rows > 1)
    return nullptr;
  ArithEmitter arith(builder, builder.getLoc(), running.getType());
  return arith.anyLane(arith.wrap(running, runningType) ==
                       (form == Form::AnyTrue ? 1 : 0));
}

Value Accumulator::toPartials(Value running) const {
  ArithEmitter arith(builder, builder.getLoc(), running.getType());
  Expr partials = arith.wrap(running, runningType);
  return (form == Form::Negated ? -partials : partials.to(element)).getValue();
}

Value Accumulator::shorten(Value running, int64_t lanes) const {
  for (int64_t half = countLanes(running) / rows / 2; half >= lanes;
       half /= 2) {
    auto takeHalves = [&](int64_t first) -> Value {
      auto mask = llvm::map_to_vector(llvm::seq(rows * half), [&](int64_t at) {
        return at / half * 2 * half + first + at % half;
      });
      return vector::ShuffleOp::create(builder, running, running, mask);
    };
    Value low = takeHalves(0);
    running = combine(*runningReduction, runningType, low, takeHalves(half));
  }
  return running;
}

Value Accumulator::toRowPartials(Value running) const {
  return toPartials(shorten(running, 1));
}

Value Accumulator::combineInto(Value partials, Value running) const {
  return combine(*reduction, element, partials, toPartials(running));
}

Value Accumulator::skipRepeated(Value repeated, Value before,
                                Value after) const {
  if (!repeated || reduction->isIdempotent())
    return after;
  auto merge = [&]() -> Value {
    auto type = cast<VectorType>(after.getType());
    IntegerType number =
        builder.getIntegerType(std::min(type.getElementTypeBitWidth(), 64U));
    auto numbers = llvm::map_to_vector(
        llvm::seq(type.getNumElements()), [&](int64_t lane) {
          return APInt(number.getWidth(),
                       lane % (type.getNumElements() / rows));
        });
    Value lane = arith::ConstantOp::create(
        builder, DenseElementsAttr::get(type.clone(number), numbers));
    Value first = vector::BroadcastOp::create(
        builder, lane.getType(),
        builder.createOrFold<arith::TruncIOp>(number, repeated));
    Value isNew =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::sge, lane, first);
    return arith::SelectOp::create(builder, isNew, after, before);
  };
  Value isAllNew = builder.flow.expect(builder.isZero(repeated), true);
  return builder.flow.choose(isAllNew, [&] { return after; }, merge);
}
