//===- TensorEmitter.cpp - Expressions as cwise ops -----------------------===//

#include "cwise/Transforms/TensorEmitter.h"
#include "cwise/IR/ElementwiseOps.h"
#include "cwise/IR/TensorOps.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::cwise;

Expr TensorEmitter::wrap(Value tensor) {
  return {*this, getElementTypeOrSelf(tensor), tensor};
}

Expr TensorEmitter::create(const Twine &mnemonic, ArrayRef<Expr> in,
                           ArrayRef<NamedAttribute> attributes) {
  auto operands =
      llvm::map_to_vector<3>(in, [](Expr x) { return x.getValue(); });
  return wrap(createAlignedOp(builder, loc, ("cwise." + mnemonic).str(),
                              operands, attributes));
}

Expr TensorEmitter::stretch(Expr x, Value model) {
  return create("broadcast_copy", {wrap(model).to(x.getType()), x});
}

Value TensorEmitter::createZerosLike(Value tensor) {
  return castShape(builder, stretch(wrap(tensor).like(0), tensor).getValue(),
                   tensor.getType());
}

Expr TensorEmitter::createIota(Value model, int64_t axis) {
  Value like = tensor::EmptyOp::create(
      builder, loc, tensor::getMixedSizes(builder, loc, model),
      builder.getI64Type());
  return create("iota", wrap(like),
                {{"axis", builder.getI64IntegerAttr(axis)}});
}

Value TensorEmitter::sumToScalar(Value tensor) {
  Expr terms = wrap(tensor);
  Expr total = create("sum_to", {terms, terms.like(0)});
  return tensor::ExtractOp::create(builder, loc, total.getValue(),
                                   ValueRange());
}

Expr TensorEmitter::constant(TypedAttr value) {
  return wrap(ConstantOp::create(
      builder, loc,
      getElements(RankedTensorType::get({}, value.getType()), value)));
}

static StringRef getMnemonic(Primitive primitive) {
  // clang-format off
  switch (primitive) {
  case Primitive::Add: return "add";
  case Primitive::Sub: return "sub";
  case Primitive::Mul: return "mul";
  case Primitive::Div: return "div";
  case Primitive::Min: return "minimum";
  case Primitive::Max: return "maximum";
  case Primitive::Neg: return "neg";
  case Primitive::Abs: return "abs";
  case Primitive::Sqrt: return "sqrt";
  case Primitive::And: return "bitwise_and";
  case Primitive::Or: return "bitwise_or";
  case Primitive::Xor: return "bitwise_xor";
  case Primitive::Equal: return "equal";
  case Primitive::NotEqual: return "not_equal";
  case Primitive::Less: return "less";
  case Primitive::LessEqual: return "less_equal";
  case Primitive::Select: return "select";
  case Primitive::Real: return "real";
  case Primitive::Imag: return "imag";
  case Primitive::Complex: return "complex";
  default: llvm_unreachable("a derivative reaches other ops through `call`");
  }
  // clang-format on
}

Expr TensorEmitter::apply(Primitive primitive, Type result, ArrayRef<Expr> in) {
  if (primitive == Primitive::Convert)
    return wrap(CastOp::create(
        builder, loc,
        cast<ShapedType>(in[0].getValue().getType()).clone(result),
        in[0].getValue()));
  return call(getMnemonic(primitive), in, {});
}

Expr TensorEmitter::call(StringRef function, ArrayRef<Expr> in,
                         ArrayRef<SpecialValue>) {
  return create(Twine(in.size() > 1 ? "broadcast_" : "") + function, in);
}
