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
defm Cwise_Mul : Binary<"mul", OnNumbers, "x * y; a real factor scales both parts of a complex one", [Commutative, Identity<"One">, Reorders, Absorbing<"Zero">, TakesRealOperand]>;
defm Cwise_ReverseSub : Binary<"reverse_sub", OnNumbers, "y - x", [Cancels]>;
defm Cwise_SquaredDiff : Binary<"squared_diff", OnNumbers, "The square of the rounded x - y", [Cancels]>;
defm Cwise_Pow : Binary<"pow", OnNumbers, "x to the power y; exact and wrapping on integers", [RightAbsorbing<"Zero">]>;
defm Cwise_Copy : Binary<"copy", OnAny, "y">;

def Cwise_NegOp : Unary<"neg", OnNumbers, "-x", [SelfInverse]>;
def Cwise_SquareOp : Unary<"square", OnNumbers, "x * x", [Even]>;

//===----------------------------------------------------------------------===//
// Division. An integer divisor of zero gives 0.
//===----------------------------------------------------------------------===//

defm Cwise_Div : Binary<"div", OnNumbers, "x / y; integers truncate; a real divisor scales both parts of a complex x", [RightNeutral<"One">, Absorbing<"Zero">, TakesRealOperand]>;
defm Cwise_FloorDiv : Binary<"floor_div", OnReals, "NumPy's floor_divide", [Absorbing<"Zero">]>;
defm Cwise_TruncDiv : Binary<"trunc_div", OnReals, "The rounded x / y, truncated", [Absorbing<"Zero">]>;
defm Cwise_SafeDiv : Binary<"safe_div", OnNumbers, "x / y, or +0 where y is zero", [RightNeutral<"One">, Absorbing<"Zero">]>;
defm Cwise_Mod : Binary<"mod", OnReals, "The exact remainder with the sign of x", [Cancels, Absorbing<"Zero">, RightAbsorbing<"One">]>;
defm Cwise_FloorMod : Binary<"floor_mod", OnReals, "NumPy's remainder, with the sign of y", [Cancels, Absorbing<"Zero">, RightAbsorbing<"One">]>;
defm Cwise_ReverseDiv : Binary<"reverse_div", OnNumbers, "div of y and x", [Absorbing<"Zero">]>;
defm Cwise_ReverseMod : Binary<"reverse_mod", OnReals, "mod of y and x">;
defm Cwise_Gcd : Binary<"gcd", OnIntegers, "The greatest common divisor of the magnitudes, wrapping; 0 of two zeros", [Commutative]>;
defm Cwise_Lcm : Binary<"lcm", OnIntegers, "The least common multiple of the magnitudes, wrapping; 0 if either is", [Commutative, Absorbing<"Zero">]>;

//===----------------------------------------------------------------------===//
// Extrema. Ties route the gradient, so none of them is `Commutative`.
//===----------------------------------------------------------------------===//

defm Cwise_Minimum : Binary<"minimum", OnReals, "The lesser, with -0 below +0; NaN if either is", [IntegerIdempotence, Reorders]>;
defm Cwise_Maximum : Binary<"maximum", OnReals, "The greater, with -0 below +0; NaN if either is", [IntegerIdempotence, Reorders]>;
defm Cwise_AbsMin : Binary<"abs_min", OnReals, "The operand of lesser magnitude, y on a tie; NaN if either is", [IntegerIdempotence]>;
defm Cwise_AbsMax : Binary<"abs_max", OnReals, "The operand of greater magnitude, y on a tie; NaN if either is", [IntegerIdempotence]>;

//===----------------------------------------------------------------------===//
// Signs, roundings and the representation of floats
//===----------------------------------------------------------------------===//

def Cwise_AbsOp : Unary<"abs", ToMagnitude, "The magnitude of x", [Idempotence, Even]>;
def Cwise_SignOp : Unary<"sign", OnNumbers, "x / abs(x), but +0 of a zero; NaN of NaN", [Idempotence]>;
def Cwise_FloorOp : Unary<"floor", OnReals, "Round down", [Rounding]>;
def Cwise_CeilOp : Unary<"ceil", OnReals, "Round up", [Rounding]>;
def Cwise_TruncOp : Unary<"trunc", OnReals, "Round towards zero", [Rounding]>;
def Cwise_RoundOp : Unary<"round", OnReals, "Round to nearest, ties away from zero", [Rounding]>;
def Cwise_RoundEvenOp : Unary<"round_even", OnReals, "Round to nearest, ties to even", [Rounding]>;

def Cwise_IsNanOp : Unary<"is_nan", TestOnInexact, "Whether x, or a part of it, is NaN", [Even]>;
def Cwise_IsInfOp : Unary<"is_inf", TestOnInexact, "Whether x, or a part of it, is infinite", [Even]>;
def Cwise_IsFiniteOp : Unary<"is_finite", TestOnInexact, "Whether x is neither infinite nor NaN", [Even]>;
def Cwise_SignbitOp : Unary<"signbit", TestOnFloats, "Whether the sign bit of x is set">;
defm Cwise_Copysign : Binary<"copysign", OnFloats, "The magnitude of x with the sign of y">;
defm Cwise_Nextafter : Binary<"nextafter", OnFloats, "The neighbour of x in the direction of y">;
def Cwise_LogbOp : Unary<"logb", OnFloats, "floor(log2(abs(x))), exactly">;
defm Cwise_Scalb : Binary<"scalb", OnFloats, "x times 2 to the power trunc(y), rounded once; an infinite y counts as a huge one">;

//===----------------------------------------------------------------------===//
// The parts of complex numbers. A float has an imaginary part of +0.
//===----------------------------------------------------------------------===//

defm Cwise_Complex : Binary<"complex", FromParts, "x + y i">;
def Cwise_RealOp : Unary<"real", ToPart, "The real part">;
def Cwise_ImagOp : Unary<"imag", ToPart, "The imaginary part">;
def Cwise_ConjOp : Unary<"conj", OnInexact, "The conjugate", [SelfInverse]>;
def Cwise_AngleOp : Unary<"angle", ToPart, "atan2(imag(x), real(x))">;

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
defm Cwise_Less : Binary<"less", TestOnOrdered, "x < y", [Cancels]>;
defm Cwise_LessEqual : Binary<"less_equal", TestOnOrdered, "x <= y", [Cancels]>;
defm Cwise_Greater : Binary<"greater", TestOnOrdered, "x > y", [Cancels]>;
defm Cwise_GreaterEqual : Binary<"greater_equal", TestOnOrdered, "x >= y", [Cancels]>;

def Tolerance : ConfinedAttr<F64Attr, [AttrConstraint<
    CPred<"::llvm::cast<::mlir::FloatAttr>($_self).getValueAsDouble() >= 0">,
    "that is neither negative nor NaN, written like 1.0e-3">]>;
let extraParameter = ", double tolerance",
    extraArgument = ", getTolerance().convertToDouble()" in
defm Cwise_ApproxEqual : Binary<"approx_equal", TestOnInexact, "abs(x - y) <= tolerance", [],
    (ins DefaultValuedAttr<Tolerance, "1e-5">:$tolerance)>;

defm Cwise_LogicalAnd : Binary<"logical_and", TestOnAny, "Whether both are true", [Commutative, Idempotence, Identity<"One">, Absorbing<"Zero">]>;
defm Cwise_LogicalOr : Binary<"logical_or", TestOnAny, "Whether either is true", [Commutative, Idempotence, Identity<"Zero">, Absorbing<"One">]>;
defm Cwise_LogicalXor : Binary<"logical_xor", TestOnAny, "Whether exactly one is true", [Commutative, Identity<"Zero">, Cancels]>;
defm Cwise_LogicalNand : Binary<"logical_nand", TestOnAny, "Whether either is false", [Commutative, Absorbing<"Zero">]>;
def Cwise_LogicalNotOp : Unary<"logical_not", TestOnAny, "Whether x is zero", [SelfInverse]>;

//===----------------------------------------------------------------------===//
// Transcendental functions and roots. Integers are converted to f64.
//===----------------------------------------------------------------------===//

def Cwise_ExpOp : Unary<"exp", ComplexFunction, "e to the power x">;
def Cwise_Expm1Op : Unary<"expm1", ComplexFunction, "exp(x) - 1, accurate near 0">;
def Cwise_LogOp : Unary<"log", ComplexFunction, "Natural logarithm">;
def Cwise_Log1pOp : Unary<"log1p", ComplexFunction, "log(1 + x), accurate near 0">;
def Cwise_Log2Op : Unary<"log2", ComplexFunction, "Logarithm to base 2">;
def Cwise_Log10Op : Unary<"log10", ComplexFunction, "Logarithm to base 10">;
def Cwise_RsqrtOp : Unary<"rsqrt", ComplexFunction, "1 / sqrt(x), with both roundings">;
def Cwise_SqrtOp : Unary<"sqrt", ComplexFunction, "Square root, correctly rounded if x is real">;
def Cwise_CbrtOp : Unary<"cbrt", RealFunction, "Cube root">;
defm Cwise_Hypot : Binary<"hypot", RealFunction, "Length of the vector (x, y)">;
defm Cwise_Logaddexp : Binary<"logaddexp", RealFunction, "log(exp(x) + exp(y)), without overflow">;

def Cwise_SinOp : Unary<"sin", ComplexFunction, "Sine">;
def Cwise_CosOp : Unary<"cos", ComplexFunction, "Cosine">;
def Cwise_TanOp : Unary<"tan", ComplexFunction, "Tangent">;
def Cwise_AsinOp : Unary<"asin", ComplexFunction, "Inverse sine">;
def Cwise_AcosOp : Unary<"acos", ComplexFunction, "Inverse cosine">;
def Cwise_AtanOp : Unary<"atan", ComplexFunction, "Inverse tangent">;
defm Cwise_Atan2 : Binary<"atan2", RealFunction, "The angle whose tangent is x / y, in its quadrant">;
def Cwise_SinhOp : Unary<"sinh", ComplexFunction, "Hyperbolic sine">;
def Cwise_CoshOp : Unary<"cosh", ComplexFunction, "Hyperbolic cosine">;
def Cwise_TanhOp : Unary<"tanh", ComplexFunction, "Hyperbolic tangent">;
def Cwise_AsinhOp : Unary<"asinh", ComplexFunction, "Inverse hyperbolic sine">;
def Cwise_AcoshOp : Unary<"acosh", ComplexFunction, "Inverse hyperbolic cosine">;
def Cwise_AtanhOp : Unary<"atanh", ComplexFunction, "Inverse hyperbolic tangent">;

def Cwise_ErfOp : Unary<"erf", RealFunction, "Error function">;
def Cwise_ErfcOp : Unary<"erfc", RealFunction, "1 - erf(x), accurate for large x">;
def Cwise_TgammaOp : Unary<"tgamma", RealFunction, "Gamma function">;
def Cwise_LgammaOp : Unary<"lgamma", RealFunction, "Logarithm of the gamma function's magnitude">;
def Cwise_DigammaOp : Unary<"digamma", RealFunction, "Derivative of lgamma">;
def Cwise_TrigammaOp : Unary<"trigamma", RealFunction, "Derivative of digamma">;

//===----------------------------------------------------------------------===//
// Conversion and selection
//===----------------------------------------------------------------------===//

def Cwise_CastOp : Unary<"cast", Converts, "Convert to the result's element type"> {
  let description = [{
    To a float, the value is rounded once, to nearest even. A float becomes an
    integer by truncating and saturating, with NaN giving 0. An integer wraps.
    Non-zero is true, and true is 1. A complex number converts part by part, and
    to an integer or a float by its real part.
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
