//===- Accumulator.cpp - A reduction's terms, joined in registers ---------===//

#include "Accumulator.h"
#include "../Kernels.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// The conversion that makes a scalar of a narrower integer, or null.
static Operation *findWidening(Value term) {
  while (auto cast = term.getDefiningOp<UnrealizedConversionCastOp>())
    term = cast.getOperand(0);
  Operation *op = term.getDefiningOp();
  return isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::SIToFPOp,
                         arith::UIToFPOp>(op)
             ? op
             : nullptr;
}

static_assert(cwrt::kMaxReducedVectors * cwrt::kMaxStepBytes / sizeof(int64_t) *
                      UINT16_MAX <=
                  INT32_MAX,
              "a narrow sum must hold a whole row");

Accumulator::Accumulator(FlowBuilder &builder, low::KernelOp kernel,
                         unsigned output, const CpuTarget &target)
    : builder(builder), element(kernel.getYielded()[output].getType()),
      held(element), combiner(kernel.getCombine(output)),
      heldCombiner(combiner) {
  Operation *widening = findWidening(kernel.getYielded()[output]);
  if (combiner == low::Combine::Sum) {
    if (widening && getStorageBytes(element) == 8 &&
        getStorageBytes(widening->getOperand(0).getType()) <= 2) {
      form = Form::Narrow;
      held = builder.getI32Type();
    }
  } else if (isa_and_present<arith::ExtUIOp>(widening) &&
             widening->getOperand(0).getType().isInteger(1)) {
    form = Form::Truth;
  } else if (combiner == low::Combine::Max && isa<FloatType>(element) &&
             llvm::Triple(target.triple).isX86()) {
    form = Form::Negated;
    heldCombiner = low::Combine::Min;
  }
}

Value Accumulator::join(low::Combine how, Type type, Value x, Value y) const {
  ArithEmitter arith(builder, builder.getLoc(), x.getType());
  return combine(how, arith.wrap(x, type), arith.wrap(y, type)).getValue();
}

Value Accumulator::start(int64_t lanes) const {
  ArithEmitter arith(builder, builder.getLoc(),
                     VectorType::get(lanes, getLaneType(held)));
  return arith.identity(heldCombiner, held).getValue();
}

Value Accumulator::add(Value running, Value terms) const {
  ArithEmitter arith(builder, builder.getLoc(), running.getType());
  Expr term = arith.wrap(terms, element);
  // LLVM merges this conversion with the body's own.
  term = form == Form::Negated ? -term : term.to(held);
  return join(heldCombiner, held, running, term.getValue());
}

Value Accumulator::isSettled(Value running) const {
  if (form != Form::Truth || rows > 1)
    return nullptr;
  ArithEmitter arith(builder, builder.getLoc(), running.getType());
  return arith.anyLane(arith.wrap(running, held) ==
                       (combiner == low::Combine::Max ? 1 : 0));
}

Value Accumulator::finish(Value running) const {
  ArithEmitter arith(builder, builder.getLoc(), running.getType());
  Expr joined = arith.wrap(running, held);
  return (form == Form::Negated ? -joined : joined.to(element)).getValue();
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
    running = join(heldCombiner, held, low, takeHalves(half));
  }
  return running;
}

Value Accumulator::getTotals(Value running) const {
  return finish(shorten(running, 1));
}

Value Accumulator::joinInto(Value partial, Value running) const {
  return join(combiner, element, partial, finish(running));
}

Value Accumulator::skipRepeated(Value repeated, Value before,
                                Value after) const {
  // An extremum is the same with a term twice.
  if (!repeated || combiner != low::Combine::Sum)
    return after;
  auto merge = [&]() -> Value {
    auto type = cast<VectorType>(after.getType());
    IntegerType number = builder.getIntegerType(type.getElementTypeBitWidth());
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
  Value isAllNew =
      LLVM::ExpectOp::create(builder, builder.isZero(repeated),
                             arith::ConstantIntOp::create(builder, 1, 1));
  return builder.choose(isAllNew, [&] { return after; }, merge);
}
