//===- TensorOps.td - Constants, reductions, scans ---------*- tablegen -*-===//

#ifndef CWISE_IR_TENSOROPS_TD
#define CWISE_IR_TENSOROPS_TD

include "cwise/IR/OpBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"

def Cwise_ConstantOp : Op<Cwise_Dialect, "constant",
    [ConstantLike, Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "A constant tensor";
  let description = [{
    Unlike `arith.constant`, it takes signed and unsigned element types.

    ```mlir
    %0 = cwise.constant dense<[1, 2]> : tensor<2xui8>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs StaticShapeTensorOf<[Cwise_Any]>:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

// `getReduction` holds the mathematics, in lib/IR/Math/Reductions.cpp.
class ReductionOp<string mnemonic, string reduction, Type tensor, string doc>
    : Cwise_Op<mnemonic, [Cwise_ReductionOp]> {
  let summary = doc;
  let results = (outs tensor:$result);
  let extraClassDeclaration = AlignedMethods<"getInput()">.text # [{
    static ::llvm::StringRef getReductionName() { return "}] # reduction # [{"; }
    static const Reduction *getReduction();
  }];
  let hasFolder = 1;
}

let summary = "axes counted from 0, in increasing order, written like array<i64: 0, 2>" in
def Axes : ConfinedAttr<DenseI64ArrayAttr, [DenseArrayNonNegative<DenseI64ArrayAttr>,
                                            DenseArrayStrictlySorted<DenseI64ArrayAttr>]>;

class Reduce<string name, string doc, string reduction = name,
             Type tensor = OnNumbers.operand>
    : ReductionOp<"reduce_" # name, reduction, tensor, doc> {
  let description = [{
    The listed axes, which increase, are dropped, or with `keepdims` kept as 1s.
  }];
  let arguments = (ins tensor:$input, Axes:$axes, Flag<"keepdims">:$keepdims);
  let assemblyFormat = [{
    $input attr-dict `:` custom<Signature>(type($input), type($result))
  }];
  let extraClassDefinition = [{
    ::mlir::FailureOr<Alignment> $cppClass::align(
        ::llvm::ArrayRef<int64_t> ranks, ErrorEmitter emitError) {
      return alignReduction(ranks[0], getAxes(), getKeepdims(), emitError);
    }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return foldReduction(*this, adaptor.getInput());
    }
  }];
}

def Cwise_ReduceSumOp : Reduce<"sum", "Sum along axes; 0 over no elements">;
def Cwise_ReduceProdOp : Reduce<"prod", "Product along axes; 1 over no elements">;
def Cwise_ReduceMinOp : Reduce<"min", "Minimum along axes; the type's highest value over no elements", "min", OnReals.operand>;
def Cwise_ReduceMaxOp : Reduce<"max", "Maximum along axes; the type's lowest value over no elements", "max", OnReals.operand>;
def Cwise_ReduceAnyOp : Reduce<"any", "Whether any element along axes is true", "max", TensorOf<[Cwise_Bool]>>;
def Cwise_ReduceAllOp : Reduce<"all", "Whether all elements along axes are true", "min", TensorOf<[Cwise_Bool]>>;

class ReduceToPosition<string name, string doc>
    : Cwise_FallibleOp<"reduce_arg" # name, [Cwise_AlignedOp]> {
  let summary = doc;
  let description = [{
    The first position wins a tie, and the first NaN wins over any number. An
    axis with no elements is an error. The axis is dropped, or with `keepdims`
    kept as a 1.
  }];
  let arguments = (ins TestOnOrdered.operand:$input, Axis:$axis, Flag<"keepdims">:$keepdims);
  let results = (outs TensorOf<[I64]>:$result);
  let assemblyFormat = [{
    $input attr-dict `:` custom<Signature>(type($input), type($result))
  }];
  let extraClassDeclaration = AlignedMethods<"::mlir::IntegerType::get(getContext(), 64)">.text;
  let extraClassDefinition = [{
    ::mlir::FailureOr<Alignment> $cppClass::align(
        ::llvm::ArrayRef<int64_t> ranks, ErrorEmitter emitError) {
      return alignReduction(ranks[0], int64_t(getAxis()), getKeepdims(), emitError);
    }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor) {
      return foldPosition(*this, getAxis());
    }
  }];
  let hasFolder = 1;
}

def Cwise_ReduceArgminOp : ReduceToPosition<"min", "Position of the minimum along an axis">;
def Cwise_ReduceArgmaxOp : ReduceToPosition<"max", "Position of the maximum along an axis">;

class Scan<string name, Kind kind, string doc> : Cwise_Op<"scan_" # name, [Cwise_ScanOp]> {
  let summary = doc;
  let description = [{
    Each element is combined with all before it or, with `reverse`, all after
    it. They are taken one after another, as by NumPy's `accumulate`. Floats of
    8 or 16 bits are combined in `f32`.
  }];
  let arguments = (ins kind.operand:$input, Axis:$axis, Flag<"reverse">:$reverse);
  let results = (outs kind.result:$result);
  let assemblyFormat = [{
    $input attr-dict `:` custom<Signature>(type($input), type($result))
  }];
  let extraClassDeclaration = AlignedMethods<"getInput()">.text # [{
    static ::llvm::StringRef getReductionName() { return "}] # name # [{"; }
  }];
  let extraClassDefinition = [{
    ::mlir::FailureOr<Alignment> $cppClass::align(
        ::llvm::ArrayRef<int64_t> ranks, ErrorEmitter emitError) {
      return alignAlongAxis(ranks[0], int64_t(getAxis()), emitError);
    }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor) { return foldScan(*this); }
  }];
  let hasFolder = 1;
}

def Cwise_ScanSumOp : Scan<"sum", OnNumbers, "Running sum along an axis">;
def Cwise_ScanProdOp : Scan<"prod", OnNumbers, "Running product along an axis">;
def Cwise_ScanMinOp : Scan<"min", OnReals, "Running minimum along an axis">;
def Cwise_ScanMaxOp : Scan<"max", OnReals, "Running maximum along an axis">;

def Cwise_SumToOp : ReductionOp<"sum_to", "sum", OnNumbers.operand, "Sum down to another tensor's shape"> {
  let description = [{
    Sums `input` over the axes along which NumPy's rule would stretch `like` to
    the shape of `input`. Only the shape of `like` is read, and the result has it.
  }];
  let arguments = (ins OnNumbers.operand:$input, OnAny.operand:$like);
  let assemblyFormat = [{
    $input `,` $like attr-dict `:`
    custom<Signature>(type($input), type($like), type($result))
  }];
}

#endif // CWISE_IR_TENSOROPS_TD
