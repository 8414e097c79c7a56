//===- TensorEmitter.h - Expressions as cwise ops ---------------*- C++ -*-===//

#ifndef CWISE_TRANSFORMS_TENSOREMITTER_H
#define CWISE_TRANSFORMS_TENSOREMITTER_H

#include "cwise/IR/Expr.h"
#include "mlir/IR/Builders.h"

namespace mlir::cwise {

/// Represents an expression by a tensor. Operands broadcast by NumPy's rule,
/// and constants have rank 0.
class TensorEmitter final : public ExprBuilder {
public:
  TensorEmitter(OpBuilder &builder, Location loc)
      : builder(builder), loc(loc) {}

  Expr wrap(Value tensor);
  /// Creates the op of exactly this mnemonic.
  Expr create(const Twine &mnemonic, ArrayRef<Expr> in,
              ArrayRef<NamedAttribute> attributes = {});
  /// `x`, stretched to the shape of `model`.
  Expr stretch(Expr x, Value model);
  /// Zeros in the type and the shape of `tensor`.
  Value createZerosLike(Value tensor);
  /// Each element's index along `axis`, as an i64.
  Expr createIota(Value model, int64_t axis);
  /// The sum of all elements, as a scalar.
  Value sumToScalar(Value tensor);

  Expr constant(TypedAttr value) override;
  Expr apply(Primitive primitive, Type result, ArrayRef<Expr> in) override;
  Expr call(StringRef function, ArrayRef<Expr> in,
            ArrayRef<SpecialValue> specialValues) override;

  OpBuilder &builder;
  Location loc;
};

} // namespace mlir::cwise

#endif // CWISE_TRANSFORMS_TENSOREMITTER_H
