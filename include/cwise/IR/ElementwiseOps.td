//===- ElementwiseOps.td - One row per function ------------*- tablegen -*-===//
//
// The mathematics of each row is in lib/IR/Math. `x` is the first operand and
// `y` the second.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_IR_ELEMENTWISEOPS_TD
#define CWISE_IR_ELEMENTWISEOPS_TD

include "cwise/IR/OpBase.td"

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

defm Cwise_Add : Binary<"add", OnNumbers, "x + y", [Commutative, Identity<"NegativeZero">, Reorders]>;
defm Cwise_Sub : Binary<"sub", OnNumbers, "x - y", [RightNeutral<"Zero">, Cancels]>;
defm Cwise_Mul : Binary<"mul", OnNumbers, "x * y", [Commutative, Identity<"One">, Reorders, Absorbing<"Zero">]>;
defm Cwise_ReverseSub : Binary<"reverse_sub", OnNumbers, "y - x", [Cancels]>;
defm Cwise_SquaredDiff : Binary<"squared_diff", OnNumbers, "The square of the rounded x - y", [Cancels]>;
defm Cwise_Pow : Binary<"pow", OnNumbers, "x to the power y; exact and wrapping on integers", [RightAbsorbing<"Zero">]>;
defm Cwise_Copy : Binary<"copy", OnAny, "y">;

def Cwise_NegOp : Unary<"neg", OnNumbers, "-x", [SelfInverse]>;
def Cwise_SquareOp : Unary<"square", OnNumbers, "x * x", [Even]>;

//===----------------------------------------------------------------------===//
// Division. An integer divisor of zero gives 0.
//===----------------------------------------------------------------------===//

defm Cwise_Div : Binary<"div", OnNumbers, "x / y; integers truncate", [RightNeutral<"One">, Absorbing<"Zero">]>;
defm Cwise_FloorDiv : Binary<"floor_div", OnNumbers, "NumPy's floor_divide", [Absorbing<"Zero">]>;
defm Cwise_TruncDiv : Binary<"trunc_div", OnNumbers, "The rounded x / y, truncated", [Absorbing<"Zero">]>;
defm Cwise_SafeDiv : Binary<"safe_div", OnNumbers, "x / y, or +0 where y is zero", [RightNeutral<"One">, Absorbing<"Zero">]>;
defm Cwise_Mod : Binary<"mod", OnNumbers, "The exact remainder with the sign of x", [Cancels, Absorbing<"Zero">, RightAbsorbing<"One">]>;
defm Cwise_FloorMod : Binary<"floor_mod", OnNumbers, "NumPy's remainder, with the sign of y", [Cancels, Absorbing<"Zero">, RightAbsorbing<"One">]>;
defm Cwise_ReverseDiv : Binary<"reverse_div", OnNumbers, "div of y and x", [Absorbing<"Zero">]>;
defm Cwise_ReverseMod : Binary<"reverse_mod", OnNumbers, "mod of y and x">;
defm Cwise_Gcd : Binary<"gcd", OnIntegers, "The greatest common divisor of the magnitudes, wrapping; 0 of two zeros", [Commutative]>;
defm Cwise_Lcm : Binary<"lcm", OnIntegers, "The least common multiple of the magnitudes, wrapping; 0 if either is", [Commutative, Absorbing<"Zero">]>;

//===----------------------------------------------------------------------===//
// Extrema. Ties route the gradient, so none of them is `Commutative`.
//===----------------------------------------------------------------------===//

defm Cwise_Minimum : Binary<"minimum", OnNumbers, "The lesser, with -0 below +0; NaN if either is", [IntegerIdempotence, Reorders]>;
defm Cwise_Maximum : Binary<"maximum", OnNumbers, "The greater, with -0 below +0; NaN if either is", [IntegerIdempotence, Reorders]>;
defm Cwise_AbsMin : Binary<"abs_min", OnNumbers, "The operand of lesser magnitude, y on a tie; NaN if either is", [IntegerIdempotence]>;
defm Cwise_AbsMax : Binary<"abs_max", OnNumbers, "The operand of greater magnitude, y on a tie; NaN if either is", [IntegerIdempotence]>;

//===----------------------------------------------------------------------===//
// Signs, roundings and the representation of floats
//===----------------------------------------------------------------------===//

def Cwise_AbsOp : Unary<"abs", OnNumbers, "The magnitude of x", [Idempotence, Even]>;
def Cwise_SignOp : Unary<"sign", OnNumbers, "-1, +0 or 1; NaN of NaN", [Idempotence]>;
def Cwise_FloorOp : Unary<"floor", OnNumbers, "Round down", [Rounding]>;
def Cwise_CeilOp : Unary<"ceil", OnNumbers, "Round up", [Rounding]>;
def Cwise_TruncOp : Unary<"trunc", OnNumbers, "Round towards zero", [Rounding]>;
def Cwise_RoundOp : Unary<"round", OnNumbers, "Round to nearest, ties away from zero", [Rounding]>;
def Cwise_RoundEvenOp : Unary<"round_even", OnNumbers, "Round to nearest, ties to even", [Rounding]>;

def Cwise_IsNanOp : Unary<"is_nan", TestOnFloats, "Whether x is NaN", [Even]>;
def Cwise_IsInfOp : Unary<"is_inf", TestOnFloats, "Whether x is infinite", [Even]>;
def Cwise_IsFiniteOp : Unary<"is_finite", TestOnFloats, "Whether x is neither infinite nor NaN", [Even]>;
def Cwise_SignbitOp : Unary<"signbit", TestOnFloats, "Whether the sign bit of x is set">;
defm Cwise_Copysign : Binary<"copysign", OnFloats, "The magnitude of x with the sign of y">;
defm Cwise_Nextafter : Binary<"nextafter", OnFloats, "The neighbour of x in the direction of y">;
def Cwise_LogbOp : Unary<"logb", OnFloats, "floor(log2(abs(x))), exactly">;
defm Cwise_Scalb : Binary<"scalb", OnFloats, "x times 2 to the power trunc(y), rounded once; an infinite y counts as a huge one">;

//===----------------------------------------------------------------------===//
// Bits
//===----------------------------------------------------------------------===//

defm Cwise_BitwiseAnd : Binary<"bitwise_and", OnBits, "x & y", [Commutative, Idempotence, Identity<"AllOnes">, Reorders, Absorbing<"Zero">]>;
defm Cwise_BitwiseOr : Binary<"bitwise_or", OnBits, "x | y", [Commutative, Idempotence, Identity<"Zero">, Reorders, Absorbing<"AllOnes">]>;
defm Cwise_BitwiseXor : Binary<"bitwise_xor", OnBits, "x ^ y", [Commutative, Identity<"Zero">, Reorders, Cancels]>;
defm Cwise_ShiftLeft : Binary<"shift_left", OnIntegers, "x << y; a count out of range shifts everything out", [RightNeutral<"Zero">, LeftAbsorbing<"Zero">]>;
defm Cwise_ShiftRight : Binary<"shift_right", OnIntegers, "x >> y; a count out of range shifts everything out", [RightNeutral<"Zero">, LeftAbsorbing<"Zero">]>;
def Cwise_BitwiseNotOp : Unary<"bitwise_not", OnBits, "~x", [SelfInverse]>;

//===----------------------------------------------------------------------===//
// Comparison and logic. Any non-zero value, NaN included, is true. A law that
// gives back an operand holds where that operand is a bool.
//===----------------------------------------------------------------------===//

defm Cwise_Equal : Binary<"equal", TestOnAny, "x == y", [Commutative, Cancels]>;
defm Cwise_NotEqual : Binary<"not_equal", TestOnAny, "x != y, which holds with a NaN", [Commutative, Cancels]>;
defm Cwise_Less : Binary<"less", TestOnAny, "x < y", [Cancels]>;
defm Cwise_LessEqual : Binary<"less_equal", TestOnAny, "x <= y", [Cancels]>;
defm Cwise_Greater : Binary<"greater", TestOnAny, "x > y", [Cancels]>;
defm Cwise_GreaterEqual : Binary<"greater_equal", TestOnAny, "x >= y", [Cancels]>;

def Tolerance : ConfinedAttr<F64Attr, [AttrConstraint<
    CPred<"::llvm::cast<::mlir::FloatAttr>($_self).getValueAsDouble() >= 0">,
    "that is neither negative nor NaN, written like 1.0e-3">]>;
let extraParameter = ", double tolerance",
    extraArgument = ", getTolerance().convertToDouble()" in
defm Cwise_ApproxEqual : Binary<"approx_equal", TestOnFloats, "abs(x - y) <= tolerance", [],
    (ins DefaultValuedAttr<Tolerance, "1e-5">:$tolerance)>;

defm Cwise_LogicalAnd : Binary<"logical_and", TestOnAny, "Whether both are true", [Commutative, Idempotence, Identity<"One">, Absorbing<"Zero">]>;
defm Cwise_LogicalOr : Binary<"logical_or", TestOnAny, "Whether either is true", [Commutative, Idempotence, Identity<"Zero">, Absorbing<"One">]>;
defm Cwise_LogicalXor : Binary<"logical_xor", TestOnAny, "Whether exactly one is true", [Commutative, Identity<"Zero">, Cancels]>;
defm Cwise_LogicalNand : Binary<"logical_nand", TestOnAny, "Whether either is false", [Commutative, Absorbing<"Zero">]>;
def Cwise_LogicalNotOp : Unary<"logical_not", TestOnAny, "Whether x is zero", [SelfInverse]>;

//===----------------------------------------------------------------------===//
// Real functions. Integers are converted to f64.
//===----------------------------------------------------------------------===//

def Cwise_ExpOp : Unary<"exp", OnReals, "e to the power x">;
def Cwise_Expm1Op : Unary<"expm1", OnReals, "exp(x) - 1, accurate near 0">;
def Cwise_LogOp : Unary<"log", OnReals, "Natural logarithm">;
def Cwise_Log1pOp : Unary<"log1p", OnReals, "log(1 + x), accurate near 0">;
def Cwise_Log2Op : Unary<"log2", OnReals, "Logarithm to base 2">;
def Cwise_Log10Op : Unary<"log10", OnReals, "Logarithm to base 10">;
def Cwise_RsqrtOp : Unary<"rsqrt", OnReals, "1 / sqrt(x), with both roundings">;
def Cwise_SqrtOp : Unary<"sqrt", OnReals, "Correctly rounded square root">;
def Cwise_CbrtOp : Unary<"cbrt", OnReals, "Cube root">;
defm Cwise_Hypot : Binary<"hypot", OnReals, "Length of the vector (x, y)">;
defm Cwise_Logaddexp : Binary<"logaddexp", OnReals, "log(exp(x) + exp(y)), without overflow">;

def Cwise_SinOp : Unary<"sin", OnReals, "Sine">;
def Cwise_CosOp : Unary<"cos", OnReals, "Cosine">;
def Cwise_TanOp : Unary<"tan", OnReals, "Tangent">;
def Cwise_AsinOp : Unary<"asin", OnReals, "Inverse sine">;
def Cwise_AcosOp : Unary<"acos", OnReals, "Inverse cosine">;
def Cwise_AtanOp : Unary<"atan", OnReals, "Inverse tangent">;
defm Cwise_Atan2 : Binary<"atan2", OnReals, "The angle whose tangent is x / y, in its quadrant">;
def Cwise_SinhOp : Unary<"sinh", OnReals, "Hyperbolic sine">;
def Cwise_CoshOp : Unary<"cosh", OnReals, "Hyperbolic cosine">;
def Cwise_TanhOp : Unary<"tanh", OnReals, "Hyperbolic tangent">;
def Cwise_AsinhOp : Unary<"asinh", OnReals, "Inverse hyperbolic sine">;
def Cwise_AcoshOp : Unary<"acosh", OnReals, "Inverse hyperbolic cosine">;
def Cwise_AtanhOp : Unary<"atanh", OnReals, "Inverse hyperbolic tangent">;

def Cwise_ErfOp : Unary<"erf", OnReals, "Error function">;
def Cwise_ErfcOp : Unary<"erfc", OnReals, "1 - erf(x), accurate for large x">;
def Cwise_TgammaOp : Unary<"tgamma", OnReals, "Gamma function">;
def Cwise_LgammaOp : Unary<"lgamma", OnReals, "Logarithm of the gamma function's magnitude">;
def Cwise_DigammaOp : Unary<"digamma", OnReals, "Derivative of lgamma">;
def Cwise_TrigammaOp : Unary<"trigamma", OnReals, "Derivative of digamma">;

//===----------------------------------------------------------------------===//
// Conversion and selection
//===----------------------------------------------------------------------===//

def Cwise_CastOp : Unary<"cast", Converts, "Convert to the result's element type"> {
  let description = [{
    To a float, the value is rounded once, to nearest even. A float becomes an
    integer by truncating and saturating, with NaN giving 0. An integer wraps.
    Non-zero is true, and true is 1.
  }];
  let extraParameter = ", ::mlir::Type to";
  let extraArgument = ", inferElementType()";
  let extraClassDeclaration = mathematics # [{
    ::mlir::Type inferElementType() { return getType().getElementType(); }
  }];
  let builders = [
    OpBuilder<(ins "::mlir::Value":$operand, "::mlir::FloatType":$to), [{
      build($_builder, $_state,
            ::llvm::cast<::mlir::ShapedType>(operand.getType()).clone(to),
            operand);
    }]>
  ];
  let hasFolder = 1;
}

class SelectForm<string mnemonic, string doc>
    : ElementwiseOp<mnemonic, "SelectOp", OnAny, 3, doc, []> {
  let arguments = (ins TensorOf<[Cwise_Bool]>:$condition,
                       OnAny.operand:$on_true, OnAny.operand:$on_false);
  let assemblyFormat = [{
    $condition `,` $on_true `,` $on_false attr-dict `:`
    custom<SelectSignature>(type($condition), type($on_true), type($on_false),
                            type($result))
  }];
  let hasFolder = 1;
}

def Cwise_SelectOp : SelectForm<"select", "on_true where the condition holds, else on_false">;
let mode = "NumpyModeAttr::get(getContext())", mathematics = "" in
def Cwise_BroadcastSelectOp : SelectForm<"broadcast_select", "select, broadcasting all three by NumPy's rule">;

//===----------------------------------------------------------------------===//
// Fused multiply-add
//===----------------------------------------------------------------------===//

class FmaForm<string mnemonic, string doc>
    : ElementwiseOp<mnemonic, "FmaOp", OnFloats, 3, doc, []> {
  let arguments = (ins OnFloats.operand:$x, OnFloats.operand:$y, OnFloats.operand:$z);
  let assemblyFormat = [{
    $x `,` $y `,` $z attr-dict `:`
    custom<Signature>(type($x), type($y), type($z), type($result))
  }];
}

def Cwise_FmaOp : FmaForm<"fma", "x * y + z, rounded once">;
let mode = "NumpyModeAttr::get(getContext())", mathematics = "" in
def Cwise_BroadcastFmaOp : FmaForm<"broadcast_fma", "fma, broadcasting all three by NumPy's rule">;

#endif // CWISE_IR_ELEMENTWISEOPS_TD
