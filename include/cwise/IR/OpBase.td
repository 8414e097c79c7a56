//===- OpBase.td - Signatures that the rows share ----------*- tablegen -*-===//

#ifndef CWISE_IR_OPBASE_TD
#define CWISE_IR_OPBASE_TD

include "cwise/IR/Attributes.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Cwise_Trait<string name, code methods = ""> : NativeOpTrait<name, [], methods> {
  let cppNamespace = "::mlir::cwise::trait";
}

def InferringBuilder : OpBuilder<(ins "::mlir::ValueRange":$operands,
    CArg<"::llvm::ArrayRef<::mlir::NamedAttribute>", "{}">:$attributes), [{
  ::mlir::cwise::buildAlignedOp($_builder, $_state, operands, attributes);
}]>;

// The interfaces for the shape of a result. lib/IR/ResultShapes.cpp has the rules.
def InfersShape : TraitList<[
  InferShapedTypeOpInterface, ReifyRankedShapedTypeOpInterface,
  Cwise_Trait<"InfersShape", [{
    static ::mlir::LogicalResult inferReturnTypeComponents(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> loc,
        ::mlir::ValueShapeRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange,
        ::llvm::SmallVectorImpl<::mlir::ShapedTypeComponents> &shapes) {
      return inferShape({getOperationName(), context}, loc, operands, attributes,
                        properties, shapes);
    }
    ::mlir::LogicalResult reifyResultShapes(
        ::mlir::OpBuilder &builder, ::mlir::ReifiedRankedShapedTypeDims &shapes) {
      return reifySizes(builder, *this, shapes);
    }
    ::mlir::LogicalResult reifyReturnTypeShapes(
        ::mlir::OpBuilder &builder, ::mlir::ValueRange operands,
        ::llvm::SmallVectorImpl<::mlir::Value> &shapes) {
      return reifyShapeTensor(builder, *this, operands, shapes);
    }
  }]>]>;

// The same, and the whole type. The written type may say more or less of the shape.
def InfersType : TraitList<[
  InfersShape, InferTypeOpInterface,
  Cwise_Trait<"InfersType", [{
    static ::mlir::LogicalResult inferReturnTypes(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> loc,
        ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange,
        ::llvm::SmallVectorImpl<::mlir::Type> &types) {
      return inferType({getOperationName(), context}, loc, operands, attributes,
                       properties, types);
    }
    static bool isCompatibleReturnTypes(::mlir::TypeRange lhs, ::mlir::TypeRange rhs) {
      return areCompatibleResults(lhs, rhs);
    }
  }]>]>;

// Not `Pure`: an op may fail on its shapes, so it must not leave a loop that
// never runs unless they are proven.
class Cwise_Op<string mnemonic, list<Trait> traits, Trait inference = InfersType>
    : Op<Cwise_Dialect, mnemonic,
         traits # [NoMemoryEffect, ConditionallySpeculatable,
                   Cwise_Trait<"ShapeChecked">, inference]> {
  let builders = [InferringBuilder];
}

// An op that may also fail on its elements, and so is never speculated.
class Cwise_FallibleOp<string mnemonic, list<Trait> traits>
    : Op<Cwise_Dialect, mnemonic, traits # [NoMemoryEffect, InfersType]> {
  let builders = [InferringBuilder];
}

// A summary is what the verifier tells a user, so it shows how to write one.
let summary = "an axis counted from 0, written like 1 or 1 : i64" in
def Axis : ConfinedAttr<I64Attr, [IntNonNegative]>;
class Flag<string name> : ConfinedAttr<UnitAttr, []> {
  let summary = "a name with no value; write `" # name # "` alone, or leave it out";
}

// The methods of `AlignedOp`, for a result with the element type of `model`.
class AlignedMethods<string model> {
  code text = [{
    ::mlir::FailureOr<Alignment> align(::llvm::ArrayRef<int64_t> ranks,
                                       ErrorEmitter emitError);
    ::mlir::Type inferElementType() {
      return ::mlir::getElementTypeOrSelf(}] # model # [{);
    }
  }];
}

//===----------------------------------------------------------------------===//
// Laws, which folding and canonicalization apply
//===----------------------------------------------------------------------===//

class LawOf<string name, string constant>
    : ParamNativeOpTrait<name, "::mlir::cwise::Special::" # constant> {
  let cppNamespace = "::mlir::cwise::trait";
}
// f(x, value) = x
class RightNeutral<string value> : LawOf<"RightNeutral", value>;
// f(x, value) = f(value, x) = x
class Identity<string value>
    : TraitList<[LawOf<"LeftNeutral", value>, RightNeutral<value>]>;
// On integers, f(value, x) does not depend on x
class LeftAbsorbing<string value> : LawOf<"LeftAbsorbing", value>;
// On integers, f(x, value) does not depend on x
class RightAbsorbing<string value> : LawOf<"RightAbsorbing", value>;
class Absorbing<string value> : TraitList<[LeftAbsorbing<value>, RightAbsorbing<value>]>;
// On integers, f(x, x) does not depend on x
def Cancels : Cwise_Trait<"Cancels">;
// On integers, f is associative and commutative
def Reorders : Cwise_Trait<"Reorders">;
// f(x, x) = x, or unless x is complex f(f(x)) = f(x)
def Idempotence : Cwise_Trait<"Idempotence">;
// f(x, x) = x on integers only: a NaN takes no gradient from f, but would from x
def IntegerIdempotence : Cwise_Trait<"IntegerIdempotence">;
// f(f(x)) = x
def SelfInverse : Cwise_Trait<"SelfInverse">;
// f(-x) = f(x), unless x is unsigned
def Even : Cwise_Trait<"Even">;
// f(x) is a whole number, and is x if x is one
def Rounding : Cwise_Trait<"Rounding">;
// Beside a complex operand, the other may be a float of the type of its parts
def TakesRealOperand : Cwise_Trait<"TakesRealOperand">;

//===----------------------------------------------------------------------===//
// Kinds of function
//===----------------------------------------------------------------------===//

class Kind<Type operandElement, Type resultElement, bit hasPartials,
           code resultRule = "element", string operandRule = ""> {
  Type operand = TensorOf<[operandElement]>;
  Type result = TensorOf<[resultElement]>;
  bit differentiable = hasPartials;
  // The result's element type, in terms of the operands' `element`.
  code infer = resultRule;
  // A function that each operand goes through first.
  string prepare = operandRule;
  Trait inference = InfersType;
  // Whether a complex operand goes to `complexScalar` in place of `scalar`.
  bit hasComplexScalar = 0;
}

class Predicate<Type element> : Kind<element, Cwise_Bool, 0,
    "::mlir::IntegerType::get(element.getContext(), 1)">;

def OnAny : Kind<Cwise_Any, Cwise_Any, 1>;
def OnNumbers : Kind<Cwise_Number, Cwise_Number, 1>;
def OnReals : Kind<Cwise_Real, Cwise_Real, 1>;
def OnInexact : Kind<Cwise_Inexact, Cwise_Inexact, 1>;
def OnFloats : Kind<Cwise_Float, Cwise_Float, 1>;
def OnIntegers : Kind<Cwise_Int, Cwise_Int, 0>;
def OnBits : Kind<Cwise_Bits, Cwise_Bits, 0>;
// These two convert integers to f64.
def RealFunction : Kind<Cwise_Real, Cwise_Float, 1, "inexactType(element)", "inexact">;
let hasComplexScalar = 1 in
def ComplexFunction : Kind<Cwise_Number, Cwise_Inexact, 1, "inexactType(element)", "inexact">;
def ToMagnitude : Kind<Cwise_Number, Cwise_Real, 1, "getPartType(element)">;
def ToPart : Kind<Cwise_Inexact, Cwise_Float, 1, "getPartType(element)">;
def FromParts : Kind<Cwise_Part, Cwise_Complex, 1, "complexType(element)">;
// Only the written type tells the element type of the result.
let inference = InfersShape in
def Converts : Kind<Cwise_Any, Cwise_Any, 1>;
def TestOnAny : Predicate<Cwise_Any>;
def TestOnOrdered : Predicate<Cwise_Ordered>;
def TestOnInexact : Predicate<Cwise_Inexact>;
def TestOnFloats : Predicate<Cwise_Float>;

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

// `function` names the pairwise op, whose `scalar` and `partials` hold the
// mathematics of both forms.
class ElementwiseOp<string mnemonic, string function, Kind kind, int arity,
                    string doc, list<Trait> traits>
    : Cwise_Op<mnemonic,
               traits # [DeclareOpInterfaceMethods<Cwise_ElementwiseOp>,
                         Cwise_Trait<"Elementwise">],
               kind.inference> {
  let summary = doc;
  let results = (outs kind.result:$result);

  string mode = "NoneModeAttr::get(getContext())";
  // What `scalar` takes after the operands.
  string extraParameter = "";
  string extraArgument = "";

  defvar parameters = !interleave(!listsplat("Expr", arity), ", ");
  defvar operands = !interleave(
      !foreach(i, !range(arity), kind.prepare # "(in[" # i # "])"), ", ");
  code mathematics =
      "static Expr scalar(" # parameters # extraParameter # ");\n" #
      !if(kind.hasComplexScalar, "static Expr complexScalar(Complex z);\n", "") #
      !if(kind.differentiable,
          "static Partials partials(" # parameters # ", Expr out);\n", "");

  let extraClassDeclaration = mathematics # [{
    static ::mlir::Type resultElement(::mlir::Type element) {
      return }] # kind.infer # [{;
    }
  }];
  code definitions = [{
    BroadcastMode $cppClass::getBroadcastMode() { return }] # mode # [{; }
    ::llvm::StringRef $cppClass::getPairwiseName() {
      return }] # function # [{::getOperationName();
    }
    Expr $cppClass::evaluate(::llvm::ArrayRef<Expr> in) {
      }] # !if(kind.hasComplexScalar, [{if (in[0].isComplex())
        return complexScalar(Complex(in[0]));}], "") # [{
      return }] # function # "::scalar(" # operands # extraArgument # [{);
    }
    Partials $cppClass::differentiate(::llvm::ArrayRef<Expr> in, Expr out) {
      return }] # !if(kind.differentiable,
                      function # "::partials(" # operands # ", out)", "{}") # [{;
    }
  }];
  let extraClassDefinition = definitions;
}

class Unary<string mnemonic, Kind kind, string doc, list<Trait> laws = []>
    : ElementwiseOp<mnemonic, "$cppClass", kind, 1, doc, laws> {
  let arguments = (ins kind.operand:$operand);
  let assemblyFormat = [{
    $operand attr-dict `:` custom<Signature>(type($operand), type($result))
  }];
}

class BinaryForm<string mnemonic, string function, Kind kind, string doc,
                 list<Trait> traits, dag attributes>
    : ElementwiseOp<mnemonic, function, kind, 2, doc, traits> {
  let arguments = !con((ins kind.operand:$lhs, kind.operand:$rhs), attributes);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:`
    custom<Signature>(type($lhs), type($rhs), type($result))
  }];
  // The second leaves the attributes at their defaults.
  let builders = [InferringBuilder] # !if(!empty(attributes), []<OpBuilder>, [
    OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs),
              "build($_builder, $_state, ::mlir::ValueRange{lhs, rhs});">]);
}

// `Commutative` stays off the broadcast form, whose mode tells lhs from rhs.
multiclass Binary<string name, Kind kind, string doc, list<Trait> laws = [],
                  dag attributes = (ins)> {
  defvar function = !subst("Cwise_", "", NAME) # "Op";
  def NAME # Op : BinaryForm<name, function, kind, doc, laws, attributes>;
  let mode = "getMode().value_or(NumpyModeAttr::get(getContext()))",
      mathematics = "" in
  def Cwise_Broadcast # function
      : BinaryForm<"broadcast_" # name, function, kind, doc # ", broadcasting",
                   !listremove(laws, [Commutative]),
                   !con((ins OptionalAttr<Cwise_AnyMode>:$mode), attributes)>;
}

#endif // CWISE_IR_OPBASE_TD
