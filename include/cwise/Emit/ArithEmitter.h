//===- ArithEmitter.h - Expressions as arith and math ops -------*- C++ -*-===//

#ifndef CWISE_EMIT_ARITHEMITTER_H
#define CWISE_EMIT_ARITHEMITTER_H

#include "cwise/Emit/ControlFlowBuilder.h"
#include "cwise/Kernel/Ops.h"

namespace mlir::cwise {

/// The type that `arith` holds an element of `type` in.
Type signless(Type type);

/// The integer that holds the bits of a complex type, or else `signless(type)`.
Type packed(Type type);

/// Represents an expression by a signless SSA value: a scalar, or a vector of
/// as many lanes as `model` has. Given any model, it holds complex numbers as
/// memory does, each packed in one integer, since no vector has complex lanes.
class ArithEmitter final : public ExprBuilder {
public:
  ArithEmitter(OpBuilder &builder, Location loc, Type model = {})
      : builder(builder), loc(loc), flow(builder, loc),
        model(dyn_cast_if_present<VectorType>(model)), packs(model) {}

  /// Reads a value whose type may be signed or unsigned.
  Expr wrap(Value value);
  /// Reads a signless value as holding elements of type `element`.
  Expr wrap(Value value, Type element) { return {*this, element, value}; }
  /// The value of `x` in its own type, signedness included.
  Value unwrap(Expr x);

  Expr constant(TypedAttr value) override;
  Expr apply(Primitive primitive, Type result, ArrayRef<Expr> in) override;
  Expr call(StringRef function, ArrayRef<Expr> in,
            ArrayRef<SpecialValue> specialValues) override;

  /// Whether a condition holds in any lane, as an i1.
  Value anyLane(Expr condition);
  using State = SmallVector<Expr, 3>;
  /// Repeats `step` while `isActive` holds in any lane. The step must leave the
  /// answers of finished lanes as they are.
  State repeat(const State &initial, function_ref<Expr(const State &)> isActive,
               function_ref<State(const State &)> step);

  OpBuilder &builder;
  Location loc;
  ControlFlowBuilder flow;

private:
  Type shaped(Type element) const;
  Value convert(Expr x, Type to);
  Value getPart(Expr z, int64_t index);
  Value joinParts(Type result, Value re, Value im);
  Value emit(Primitive primitive, Type result, ArrayRef<Expr> in);

  VectorType model;
  bool packs;
};

/// Rewrites each library call of digamma under `root` into `log`, `tan` and
/// arithmetic in f64, good to a few ULP.
void expandDigammas(Operation *root);

/// Rewrites each `cwl.gcd` under `root` into a loop.
void expandGcds(Operation *root);

} // namespace mlir::cwise

#endif // CWISE_EMIT_ARITHEMITTER_H
