//===- MovementOps.td - Ops that move elements -------------*- tablegen -*-===//

#ifndef CWISE_IR_MOVEMENTOPS_TD
#define CWISE_IR_MOVEMENTOPS_TD

include "cwise/IR/Enums.td"
include "cwise/IR/OpBase.td"

def Elements : RankedTensorOf<[Cwise_Any]>;
def Indices : RankedTensorOf<[Cwise_Int]>;

//===----------------------------------------------------------------------===//
// Sources
//===----------------------------------------------------------------------===//

def Cwise_IotaOp : Cwise_Op<"iota", [Cwise_AlignedOp]> {
  let summary = "Each element's index along one axis";
  let description = [{
    The result has the shape and the element type of `like`, whose elements are
    not read. Each index is converted as by `cwise.cast`.

    ```mlir
    %like = tensor.empty(%n) : tensor<?x4xf32>
    %0 = cwise.iota %like {axis = 0} : tensor<?x4xf32>
    ```
  }];
  let arguments = (ins RankedTensorOf<[Cwise_Number]>:$like, Axis:$axis);
  let results = (outs OnNumbers.result:$result);
  let assemblyFormat = [{
    $like attr-dict `:` custom<Signature>(type($like), type($result))
  }];
  let extraClassDeclaration = AlignedMethods<"getLike()">.text;
}

def Cwise_BroadcastToOp : Cwise_Op<"broadcast_to", [Cwise_AlignedOp]> {
  let summary = "Stretch a tensor to another's shape";
  let description = [{
    `input` is aligned with `like` as the rhs of a binary op is with its lhs, but
    `like` never stretches. Only its shape is read, and the result has it.

    ```mlir
    %0 = cwise.broadcast_to %like, %x {mode = #cwise.dims<[0]>}
        : (tensor<?x4xi1>, tensor<?xf32>) -> tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Elements:$like, Elements:$input, OptionalAttr<Cwise_AnyMode>:$mode);
  let results = (outs OnAny.result:$result);
  let assemblyFormat = [{
    $like `,` $input attr-dict `:`
    custom<Signature>(type($like), type($input), type($result))
  }];
  let extraClassDeclaration = AlignedMethods<"getInput()">.text;
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Views that upstream lacks
//===----------------------------------------------------------------------===//

def Cwise_RollOp : Op<Cwise_Dialect, "roll", [
    Pure, AllTypesMatch<["input", "result"]>, InfersShape]> {
  let summary = "Shift along an axis, wrapping around";
  let description = [{
    Element i of the axis moves to i + `shift`, modulo the extent, as by NumPy's
    `roll`.

    ```mlir
    %0 = cwise.roll %x by %shift {axis = 0} : tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Elements:$input, Index:$shift, Axis:$axis);
  let results = (outs Elements:$result);
  let assemblyFormat = "$input `by` $shift attr-dict `:` type($result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Cwise_PadOp : Op<Cwise_Dialect, "pad", [
    NoMemoryEffect, AllRanksMatch<["input", "result"]>,
    AllElementTypesMatch<["input", "result"]>, InfersType]> {
  let summary = "Extend an axis with its own elements";
  let description = [{
    Adds `low` elements before the axis and `high` after it, as NumPy's `pad` does
    in the mode `edge`, `reflect`, `symmetric` or `wrap`. It is an error if
    either count is negative, or if there is no element to extend the axis with.
    `tensor.pad` pads with a constant.

    ```mlir
    %0 = cwise.pad reflect %x by %low, %high {axis = 0}
        : tensor<?x4xf32> to tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Cwise_Boundary:$boundary, Elements:$input, Index:$low,
                       Index:$high, Axis:$axis);
  let results = (outs Elements:$result);
  let assemblyFormat = [{
    $boundary $input `by` $low `,` $high attr-dict `:` type($input) `to` type($result)
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Indexing
//===----------------------------------------------------------------------===//

def Cwise_GatherOp : Cwise_FallibleOp<"gather", [Cwise_AlignedOp]> {
  let summary = "Index consecutive axes by tensors of integers";
  let description = [{
    NumPy's `source[:, ..., i, j]`, where `axis` is the one that the first index
    stands for. The indices are broadcast together, and their shape takes the
    place of the axes that they index. A negative index counts from the end, and
    one that is out of bounds is an error.

    ```mlir
    %0 = cwise.gather %table[%rows] {axis = 0}
        : (tensor<?x8xf32>, tensor<?xi32>) -> tensor<?x8xf32>
    ```
  }];
  let arguments = (ins Elements:$source, Variadic<Indices>:$indices, Axis:$axis);
  let results = (outs OnAny.result:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = AlignedMethods<"getSource()">.text;
}

class Scatter<string mnemonic, Type tensor, string doc, string ofEqualIndices>
    : Cwise_FallibleOp<mnemonic, [Cwise_AlignedOp]> {
  let summary = doc;
  let description = [{
    The result is `dest`, with the elements changed that `cwise.gather` would
    read. `updates` is stretched to their shape. }] # ofEqualIndices # [{

    ```mlir
    %0 = cwise.}] # mnemonic # [{ %dest[%rows], %updates {axis = 0}
        : (tensor<?x8xf32>, tensor<?xi32>, tensor<?x8xf32>) -> tensor<?x8xf32>
    ```
  }];
  let arguments = (ins tensor:$dest, Variadic<Indices>:$indices, tensor:$updates,
                       Axis:$axis);
  let results = (outs tensor:$result);
  let assemblyFormat = [{
    $dest `[` $indices `]` `,` $updates attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = AlignedMethods<"getDest()">.text;
  let extraClassDefinition = [{
    ::mlir::FailureOr<Alignment> $cppClass::align(
        ::llvm::ArrayRef<int64_t> ranks, ErrorEmitter emitError) {
      return alignScatter(ranks, int64_t(getAxis()), emitError);
    }
    ::mlir::LogicalResult $cppClass::verify() {
      return verifyUpdates(*this, getDest(), getUpdates());
    }
  }];
  let hasVerifier = 1;
}

def Cwise_ScatterOp : Scatter<"scatter", Elements, "Store at the indexed elements",
    "Of equal indices, the last one's store stays.">;
def Cwise_ScatterAddOp : Scatter<"scatter_add", RankedTensorOf<[Cwise_Number]>,
    "Add to the indexed elements",
    "Updates with equal indices are added in order, as by NumPy's `add.at`. Floats of 8 or 16 bits are added in `f32`.">;

#endif // CWISE_IR_MOVEMENTOPS_TD
