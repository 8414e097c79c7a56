//===- Interfaces.td - What passes may ask of an op --------*- tablegen -*-===//

#ifndef CWISE_IR_INTERFACES_TD
#define CWISE_IR_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Cwise_BroadcastMode : AttrInterface<"BroadcastMode"> {
  let cppNamespace = "::mlir::cwise";
  let description = "A rule that lays the axes of operands side by side.";
  let methods = [
    InterfaceMethod<"Aligns operands of the given ranks, or says why it cannot.",
      "::mlir::FailureOr<::mlir::cwise::Alignment>", "align",
      (ins "::llvm::ArrayRef<int64_t>":$ranks,
           "::mlir::cwise::ErrorEmitter":$emitError)>,
  ];
}

def Cwise_AlignedOp : OpInterface<"AlignedOp"> {
  let cppNamespace = "::mlir::cwise";
  let description = [{
    An op whose result's shape follows from an `Alignment` of its operands.
  }];
  let methods = [
    InterfaceMethod<"Aligns operands of the given ranks, or says why it cannot.",
      "::mlir::FailureOr<::mlir::cwise::Alignment>", "align",
      (ins "::llvm::ArrayRef<int64_t>":$ranks,
           "::mlir::cwise::ErrorEmitter":$emitError)>,
    InterfaceMethod<"The element type of the result.",
      "::mlir::Type", "inferElementType">,
  ];
  let verify = [{ return ::mlir::cwise::verifyAlignedOp($_op); }];
  let verifyWithRegions = 1;
}

def Cwise_ElementwiseOp : OpInterface<"ElementwiseOp", [Cwise_AlignedOp]> {
  let cppNamespace = "::mlir::cwise";
  let description = [{
    An op that applies one scalar function at every position of its result.
  }];
  let methods = [
    InterfaceMethod<"How the operands are aligned; `none` on a pairwise op.",
      "::mlir::cwise::BroadcastMode", "getBroadcastMode">,
    StaticInterfaceMethod<"The name of the op's pairwise form.",
      "::llvm::StringRef", "getPairwiseName">,
    InterfaceMethod<"The scalar function.",
      "::mlir::cwise::Expr", "evaluate",
      (ins "::llvm::ArrayRef<::mlir::cwise::Expr>":$in)>,
    InterfaceMethod<[{
        The function's partial derivatives at `in`, where its value is `out`.
        Empty if it has none.
      }], "::mlir::cwise::Partials", "differentiate",
      (ins "::llvm::ArrayRef<::mlir::cwise::Expr>":$in,
           "::mlir::cwise::Expr":$out)>,
  ];
}

def Cwise_ReductionOp : OpInterface<"ReductionOp", [Cwise_AlignedOp]> {
  let cppNamespace = "::mlir::cwise";
  let description = [{
    An op that combines the elements of its first operand along some axes.
  }];
  let methods = [
    StaticInterfaceMethod<"The name by which `Reduction::lookup` finds it.",
      "::llvm::StringRef", "getReductionName">,
    StaticInterfaceMethod<"Its mathematics.",
      "const ::mlir::cwise::Reduction *", "getReduction">,
  ];
}

def Cwise_ScanOp : OpInterface<"ScanOp", [Cwise_AlignedOp]> {
  let cppNamespace = "::mlir::cwise";
  let description = [{
    An op that gives each element's reduction with all before it on one axis.
  }];
  let methods = [
    StaticInterfaceMethod<"The name by which `Reduction::lookup` finds it.",
      "::llvm::StringRef", "getReductionName">,
    InterfaceMethod<"The axis.", "uint64_t", "getAxis">,
    InterfaceMethod<"Whether it starts at the axis's end.", "bool", "getReverse">,
  ];
}

def Cwise_ViewOp : OpInterface<"ViewOp"> {
  let cppNamespace = "::mlir::cwise";
  let description = [{
    An op whose result holds elements of its first operand, the source, and
    nothing else. It may copy them. Fusion reads through it only if it has a
    source index map. Upstream's ops get this interface by external models.
  }];
  let methods = [
    InterfaceMethod<[{
        Maps an index of the result to one of the source, if each axis of the
        source either is an axis of the result or has extent 1. The result's
        other axes then have extent 1.
      }], "std::optional<::mlir::AffineMap>", "getSourceIndexMap">,
    InterfaceMethod<[{
        Whether upstream bufferizes it to new sizes and strides alone, without
        touching an element.
      }], "bool", "isMetadataOnly">,
    InterfaceMethod<[{
        The cotangent of the source, or null if it has none. `getZeros` makes
        zeros in the shape of the source.
      }], "::mlir::Value", "pullBack",
      (ins "::mlir::OpBuilder &":$builder, "::mlir::Value":$cotangent,
           "::llvm::function_ref<::mlir::Value()>":$getZeros)>,
  ];
  let extraClassDeclaration = [{
    ::mlir::Value getSource() { return getOperation()->getOperand(0); }
  }];
}

#endif // CWISE_IR_INTERFACES_TD
