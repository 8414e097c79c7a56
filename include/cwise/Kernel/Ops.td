//===- Ops.td - The dialect of kernels and their launches --*- tablegen -*-===//

#ifndef CWISE_KERNEL_OPS_TD
#define CWISE_KERNEL_OPS_TD

include "cwise/IR/Enums.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_Dialect : Dialect {
  let name = "cwl";
  let cppNamespace = "::mlir::cwise::cwl";
  let summary = "cwise's lowering dialect: kernels, launches and the calls around them";
  let description = [{
    These ops stand between the passes of one pipeline. They are not an input
    format, and may change from release to release.

    Every affine map here is an axis map: see `cwise/IR/Views.h`.
  }];
  let dependentDialects = ["::mlir::cwise::CwiseDialect"];
  let useDefaultAttributePrinterParser = 1;
}

class Kernel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

def Kernel_ReductionAttr : AttrDef<Kernel_Dialect, "Reduction"> {
  let mnemonic = "reduction";
  let summary = "the name of a reduction, as in cwise.reduce_NAME";
  let parameters = (ins StringRefParameter<>:$name);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    const Reduction &getReduction() const;
  }];
}

def Kernel_ShuffleWindowAttr : AttrDef<Kernel_Dialect, "ShuffleWindow"> {
  let mnemonic = "shuffle_window";
  let summary = "a cwrt::ShuffleWindow";
  let parameters = (ins "int64_t":$bytes, "int64_t":$unit_bytes);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Kernel_WindowAttr : AttrDef<Kernel_Dialect, "Window"> {
  let mnemonic = "window";
  let summary = "which input of a launch is read through a window, along which axis";
  let parameters = (ins "int64_t":$input, "int64_t":$axis,
                        "::mlir::cwise::Boundary":$boundary);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Kernel_SweepAttr : AttrDef<Kernel_Dialect, "Sweep"> {
  let mnemonic = "sweep";
  let summary = "how terms are taken in order";
  let description = [{
    A scatter takes all loops in order, and ignores `loop`. Without a reduction
    it stores its terms.
  }];
  let parameters = (ins "SweepKind":$kind, "int64_t":$loop,
                        OptionalParameter<"ReductionAttr">:$reduction);
  let assemblyFormat = "`<` $kind (`of` $reduction^)? `along` $loop `>`";
}

def Kernel_GpuFunctionAttr : AttrDef<Kernel_Dialect, "GpuFunction"> {
  let mnemonic = "gpu_function";
  let summary = "a cwrt::GpuFunction";
  let parameters = (ins "SymbolRefAttr":$entry, "int64_t":$unroll,
                        DefaultValuedParameter<"bool", "false">:$synchronizes);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Kernel_SpirvTargetAttr : AttrDef<Kernel_Dialect, "SpirvTarget"> {
  let mnemonic = "spirv_target";
  let summary = "the target of a gpu.module that becomes SPIR-V for OpenCL";
}

// An array with one entry for each of some operands, `unit` where it has none.
class OptionalEach<Attr entry, string what>
    : TypedArrayAttrBase<AnyAttrOf<[entry, UnitAttr]>, what # " or unit for each">;

def Count : ConfinedAttr<I64Attr, [IntNonNegative]>;
def PowerOfTwo : ConfinedAttr<I64Attr, [IntPowerOf2]>;

//===----------------------------------------------------------------------===//
// Ops beside linalg.generic
//===----------------------------------------------------------------------===//

def Kernel_RequireOp : Kernel_Op<"require", [MemoryEffects<[MemWrite]>]> {
  let summary = "End the call with an error unless a condition holds";
  let description = "Each `{}` in the message stands for the next of `sizes`.";
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$sizes);
  let assemblyFormat = "$condition `,` $message `(` $sizes `)` attr-dict";
  let builders = [
    // Puts the name of `checked` before the message.
    OpBuilder<(ins "Operation *":$checked, "Value":$condition,
                   "const Twine &":$message, "ValueRange":$sizes)>];
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def Kernel_StretchOp : Kernel_Op<"stretch", [
    Pure, AllRanksMatch<["source", "result"]>,
    AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Broadcast some axes, if their extent turns out to be 1";
  let description = [{
    On each of `axes`, the source's extent is either 1 or the matching size. No
    affine map can say that, since it is known only at run time.
  }];
  let arguments = (ins AnyRankedTensor:$source, DenseI64ArrayAttr:$axes,
                       Variadic<Index>:$sizes);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $source `axes` $axes `to` `[` $sizes `]` attr-dict `:` type($source) `to`
    type($result)
  }];
  let builders = [OpBuilder<(ins "Value":$source, "ArrayRef<int64_t>":$axes,
                                 "ArrayRef<OpFoldResult>":$sizes)>];
  let hasVerifier = 1;
}

def Kernel_ReduceOp : Kernel_Op<"reduce", [
    Pure, AllTypesMatch<["like", "result"]>,
    AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Reduce a tensor to the shape of another";
  let description = [{
    `map` takes an index of the source to the index of the result that the
    element is combined into. The result has the shape of `like`. Where its
    extent turns out to be 1, that axis is reduced too, which makes this op the
    dual of `stretch`.

    ```mlir
    %sums = cwl.reduce <sum> %terms by affine_map<(i, j) -> (i)> like %empty
        : tensor<?x8xf32> to tensor<?xf32>
    ```
  }];
  let arguments = (ins Kernel_ReductionAttr:$reduction, AnyRankedTensor:$source,
                       AffineMapAttr:$map, AnyRankedTensor:$like);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $reduction $source `by` $map `like` $like attr-dict `:` type($source) `to`
    type($result)
  }];
  let hasVerifier = 1;
}

def Kernel_SweepOp : Kernel_Op<"sweep", [Pure, AllTypesMatch<["dest", "result"]>]> {
  let summary = "Take the terms of one map in order";
  let description = [{
    `map` takes an index of the terms to one of the result, which has the shape
    of `dest`. Only a scatter reads the elements of `dest`, and its map is all 0.
    `cwrt::Sweep` says what the terms are for each kind.

    ```mlir
    %sums = cwl.sweep <scan of <sum> along 1> %terms by #identity into %empty
        : tensor<?x8xf32> to tensor<?x8xf32>
    ```
  }];
  let arguments = (ins Kernel_SweepAttr:$sweep, AnyRankedTensor:$dest,
                       Variadic<AnyRankedTensor>:$terms, AffineMapAttr:$map);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $sweep $terms `by` $map `into` $dest attr-dict `:` type($terms) `to` type($result)
  }];
  let hasVerifier = 1;
}

def Kernel_WindowOp : Kernel_Op<"window", [
    Pure, AllRanksMatch<["source", "result"]>,
    AllElementTypesMatch<["source", "result"]>]> {
  let summary = "A slice of one axis that may reach past its ends";
  let description = [{
    Element i of the result is element `offset + i * step` of the source, whose
    axis has `extent` elements and is continued by `boundary`. Only the launch of
    a map can read a window. It must not sweep, nor reduce the window's axis.

    ```mlir
    %padded = cwl.window edge %x axis 0 of %n [%minusOne] [%size] [%one]
        : tensor<?xf32> to tensor<?xf32>
    ```
  }];
  let arguments = (ins Cwise_Boundary:$boundary, AnyRankedTensor:$source, Count:$axis,
                       Index:$extent, Index:$offset, Index:$size, Index:$step);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $boundary $source `axis` $axis `of` $extent ` ` `[` $offset `]` ` ` `[` $size `]` ` `
    `[` $step `]` attr-dict `:` type($source) `to` type($result)
  }];
  let builders = [OpBuilder<(ins "Boundary":$boundary, "Value":$source, "int64_t":$axis,
      "Value":$extent, "Value":$offset, "Value":$size, "Value":$step)>];
  let hasVerifier = 1;
}

def RankedTensorOrMemRef : AnyTypeOf<[AnyRankedTensor, AnyMemRef]>;

def Kernel_IotaOp : Kernel_Op<"iota", [Pure]> {
  let summary = "The integers from 0, which take no memory";
  let description = "Only a launch can read them, through slices and windows.";
  let arguments = (ins Index:$size);
  let results = (outs RankedTensorOrMemRef:$result);
  let assemblyFormat = "$size attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Kernel_CollapseOp : Kernel_Op<"collapse", [
    Pure, AllElementTypesMatch<["source", "result"]>]> {
  let summary = "A tensor.collapse_shape that copies only if the strides turn out to need it";
  let arguments = (ins AnyRankedTensor:$source, ArrayAttr:$reassociation);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $source $reassociation attr-dict `:` type($source) `into` type($result)
  }];
}

//===----------------------------------------------------------------------===//
// Ops in the body of a map
//===----------------------------------------------------------------------===//

def Kernel_LoadOp : Kernel_Op<"load", [
    Pure, TypesMatchWith<"the result is an element of the table", "table", "result",
                         "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "An element of a table, at indices that must be in bounds";
  let description = [{
    Indices that are all 0 are safe in any case, if the kernel has a `cwl.check`.
  }];
  let arguments = (ins RankedTensorOrMemRef:$table, Variadic<I64>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$table `[` $indices `]` attr-dict `:` type($table)";
  let hasVerifier = 1;
}

def Kernel_CheckOp : Kernel_Op<"check", [Pure]> {
  let summary = "End the call with an error after the launch, unless a condition holds";
  let description = [{
    Returns the condition, by which the body must make its later ops safe. Like
    the checks of a cwise op, it goes if its result is not used. Each `{}` in the
    message stands for the next of `fields`. `status` is a `CwiseStatus`.
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<I64>:$fields,
                       Count:$status);
  let results = (outs I1:$result);
  let assemblyFormat = "$condition `,` $message `(` $fields `)` attr-dict";
  let hasVerifier = 1;
}

def Kernel_ReduceRowOp : Kernel_Op<"reduce_row", [
    HasParent<"KernelOp">, Pure, SameOperandsAndResultType]> {
  let summary = "Reduce a value over all points of the current point's row";
  let description = [{
    It makes its kernel a row kernel. The launch says which loops a row runs along.

    ```mlir
    cwl.kernel @share ins(%x: f32) outs(store) {
      %sum = cwl.reduce_row <sum> %x : f32
      %y = arith.divf %x, %sum : f32
      cwl.yield %y : f32
    }
    ```
  }];
  let arguments = (ins Kernel_ReductionAttr:$reduction, AnyType:$term);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$reduction $term attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def F32OrF64Like : TypeOrValueSemanticsContainer<AnyTypeOf<[F32, F64]>,
                                                 "f32 or f64, or a vector of them">;

def Kernel_LibmOp : Kernel_Op<"libm", [Pure, SameOperandsAndResultType]> {
  let summary = "A function of the math library, by its C name";
  let description = [{
    Unlike an op of the math dialect, it is never folded with the compiler's own
    libm, or rewritten into a function that gives other bits.
  }];
  let arguments = (ins StrAttr:$function, Variadic<F32OrF64Like>:$inputs);
  let results = (outs F32OrF64Like:$result);
  let assemblyFormat = "$function `(` $inputs `)` attr-dict `:` type($result)";
}

def Kernel_GcdOp : Kernel_Op<"gcd", [Pure, SameOperandsAndResultType]> {
  let summary = "The greatest common divisor of unsigned integers";
  let description = "It becomes a loop once the number of lanes is known.";
  let arguments = (ins SignlessIntegerLike:$lhs, SignlessIntegerLike:$rhs);
  let results = (outs SignlessIntegerLike:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def Kernel_KernelOp : Kernel_Op<"kernel", [IsolatedFromAbove, Symbol]> {
  let summary = "What is computed at one point, for any target";
  let description = [{
    The body takes one element of each input, and then the uniforms, which are
    the same at every point: scalars, and tables for `cwl.load`. It yields one
    element for each output, which is either stored or given to a reduction.

    ```mlir
    cwl.kernel @scale ins(%x: f32) uniforms(%gain: f32) outs(store, sum) {
      %y = arith.mulf %x, %gain : f32
      cwl.yield %y, %y : f32, f32
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Count:$uniforms,
      OptionalEach<Kernel_ReductionAttr, "a reduction">:$reductions);
  let regions = (region SizedRegion<1>:$body);
  let builders = [
    // Gives the body its arguments. A null reduction stands for a store.
    OpBuilder<(ins "StringRef":$name, "TypeRange":$inputs, "TypeRange":$uniforms,
                   "ArrayRef<ReductionAttr>":$reductions)>];
  let skipDefaultBuilders = 1;
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    Block::BlockArgListType getInputArguments() {
      return getBody().getArguments().drop_back(getUniforms());
    }
    Block::BlockArgListType getUniformArguments() {
      return getBody().getArguments().take_back(getUniforms());
    }
    ValueRange getYielded() {
      return getBody().front().getTerminator()->getOperands();
    }
    /// Null for an output that is stored.
    ReductionAttr getReduction(unsigned output) {
      return dyn_cast<ReductionAttr>(getReductions()[output]);
    }
    /// The element types of the inputs, and then of the outputs.
    SmallVector<Type> getElementTypes();
    int64_t countReductions();
    SmallVector<CheckOp> getChecks();
    /// Whether an output is reduced.
    bool reduces() { return countReductions() > 0; }
  }];
}

def Kernel_YieldOp : Kernel_Op<"yield", [HasParent<"KernelOp">, Pure, Terminator]> {
  let summary = "The elements of a kernel's outputs";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Kernel_LaunchOp : Kernel_Op<"launch", [
    AttrSizedOperandSegments, DestinationStyleOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Run a kernel at every point of a nest of loops";
  let description = [{
    As in `linalg.generic`, there is an indexing map for each input and then each
    output. Unlike there, an extent of 1 needs no map of its own: such an input is
    broadcast, and such an output is reduced. The runtime chooses the order of
    the loops. An output may be an input that has the same map.

    `iotas` lists the inputs that are views of a `cwl.iota`. Each of `windows` has
    three `window_bounds`: the extent, offset and step of a `cwl.window`. With a
    `sweep`, the kernel yields its terms, and the one output is its result.
    `checks` says that the kernel has a `cwl.check`. If it has a `cwl.reduce_row`,
    `row_loops` lists the loops that a row runs along. A stored output whose map
    lacks those then has one element for each row.

    ```mlir
    cwl.launch @scale[%m, %n] ins(%x : memref<?x?xf32>) uniforms(%gain : f32)
        outs(%y, %sums : memref<?x?xf32>, memref<?xf32>)
        maps [#identity, #identity, affine_map<(i, j) -> (i)>]
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, AffineMapArrayAttr:$maps,
                       Variadic<Index>:$extents,
                       Variadic<RankedTensorOrMemRef>:$inputs,
                       Variadic<AnyTypeOf<[AnyInteger, Index, AnyFloat,
                                           RankedTensorOrMemRef]>>:$uniforms,
                       Variadic<RankedTensorOrMemRef>:$outputs,
                       Variadic<Index>:$window_bounds,
                       OptionalAttr<TypedArrayAttrBase<Kernel_WindowAttr, "windows">>:$windows,
                       OptionalAttr<DenseI64ArrayAttr>:$iotas,
                       OptionalAttr<Kernel_SweepAttr>:$sweep,
                       OptionalAttr<DenseI64ArrayAttr>:$row_loops,
                       UnitAttr:$checks);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    $kernel `[` $extents `]`
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`uniforms` `(` $uniforms^ `:` type($uniforms) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)` `maps` $maps
    (`window_bounds` `(` $window_bounds^ `)`)? attr-dict
    (`->` type($results)^)?
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputsMutable(); }
    /// The indexing map of an input or output.
    AffineMap getMap(OpOperand &operand);
    SmallVector<WindowAttr> getWindowList();
    bool isIota(int64_t input) {
      return getIotas() && llvm::is_contained(*getIotas(), input);
    }
    bool scatters() {
      return getSweep() && getSweep()->getKind() == SweepKind::Scatter;
    }
    /// Whether each point touches only the element of `operand` that its map
    /// names.
    bool isElementwise(OpOperand &operand);
  }];
  let builders = [
    // With no windows, iotas, sweep, rows or checks.
    OpBuilder<(ins "StringRef":$kernel, "ArrayRef<AffineMap>":$maps,
                   "ValueRange":$extents, "ValueRange":$inputs,
                   "ValueRange":$uniforms, "ValueRange":$outputs)>];
}

def Kernel_CodeOp : Kernel_Op<"code", [
    Symbol, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A kernel that has been compiled for a target";
  let description = [{
    It takes the place of a `cwl.kernel`, and becomes a `cwrt::Kernel`, whose
    fields explain the attributes. `elements` has the types of the inputs and the
    outputs, and `reducers` names a `cwl.reducer` for each reduced output.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
      TypeAttrOf<FunctionType>:$elements,
      OptionalEach<FlatSymbolRefAttr, "a reducer">:$reducers,
      Count:$rank, Count:$uniforms, Count:$cost, PowerOfTwo:$lanes,
      DefaultValuedOptionalAttr<Count, "0">:$pointers,
      OptionalAttr<DenseI64ArrayAttr>:$iotas,
      OptionalAttr<StrArrayAttr>:$checks,
      OptionalAttr<Kernel_SweepAttr>:$sweep,
      OptionalAttr<TypeArrayAttr>:$terms,
      UnitAttr:$copies,
      // Only for a row kernel or a stage.
      OptionalAttr<FlatSymbolRefArrayAttr>:$stages,
      OptionalAttr<TypeArrayAttr>:$temporaries,
      DefaultValuedOptionalAttr<I64Attr, "0">:$row_loops,
      OptionalAttr<DenseI64ArrayAttr>:$per_row,
      OptionalAttr<DenseI64ArrayAttr>:$slots,
      // Only on a CPU.
      OptionalAttr<FlatSymbolRefAttr>:$entry,
      OptionalAttr<FlatSymbolRefAttr>:$sweep_entry,
      OptionalAttr<PowerOfTwo>:$tail_lanes,
      OptionalAttr<PowerOfTwo>:$rows_per_iteration,
      UnitAttr:$joins_layers,
      OptionalAttr<OptionalEach<Kernel_ShuffleWindowAttr, "a window">>:$shuffle_windows,
      // Only on a GPU.
      OptionalAttr<OptionalEach<Kernel_GpuFunctionAttr, "a function">>:$gpu_functions,
      OptionalAttr<DenseI64ArrayAttr>:$gathered,
      OptionalAttr<FlatSymbolRefAttr>:$finisher,
      UnitAttr:$parameters_in_memory);
  let assemblyFormat = "$sym_name `:` $elements attr-dict";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    cwrt::KernelHeader getHeader();
  }];
}

def Kernel_ReducerOp : Kernel_Op<"reducer", [
    Symbol, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "What the runtime needs of one reduction on one type";
  let description = [{
    It becomes a `cwrt::Reducer`, whose fields explain the functions.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Kernel_ReductionAttr:$reduction,
      TypeAttr:$element,
      OptionalAttr<FlatSymbolRefAttr>:$combine,
      OptionalAttr<FlatSymbolRefAttr>:$accumulate,
      OptionalAttr<FlatSymbolRefAttr>:$merge,
      OptionalAttr<FlatSymbolRefAttr>:$finish);
  let assemblyFormat = "$sym_name $reduction `of` $element attr-dict";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// The calling convention
//===----------------------------------------------------------------------===//

def Kernel_EqualExtentsOp : Kernel_Op<"equal_extents", [MemoryEffects<[MemRead]>]> {
  let summary = "Whether some extents of the current call's arguments are equal";
  let description = [{
    `pairs` has four numbers for each comparison: an argument and its axis, twice.
    The argument -1 makes the number after it a constant extent.
  }];
  let arguments = (ins DenseI64ArrayAttr:$pairs);
  let results = (outs I1:$result);
  let assemblyFormat = "$pairs attr-dict";
  let hasVerifier = 1;
}

def Kernel_EnterOp : Kernel_Op<"enter", [MemoryEffects<[MemWrite]>]> {
  let summary = "Check the current call's arguments, and view them as buffers";
  let description = [{
    The arguments listed in `scalars` have rank 0, and stay in host memory on
    every target.
  }];
  let arguments = (ins I32Attr:$result_count, DenseI32ArrayAttr:$scalars);
  let results = (outs Variadic<AnyMemRef>:$buffers);
  let assemblyFormat = "attr-dict (`:` type($buffers)^)?";
  let hasVerifier = 1;
}

def Kernel_ResultOp : Kernel_Op<"result", [MemoryEffects<[MemWrite]>]> {
  let summary = "The caller's buffer for a result of the given extents";
  let description = [{
    A call that only asks for shapes ends once it has run this op for every
    result. The buffer may be the very memory of an argument listed in `replaces`.
  }];
  let arguments = (ins I32Attr:$index, Variadic<Index>:$extents,
                       DenseI32ArrayAttr:$replaces, UnitAttr:$scalar);
  let results = (outs AnyMemRef:$buffer);
  let assemblyFormat = "$index `[` $extents `]` attr-dict `:` type($buffer)";
  let hasVerifier = 1;
}

def Kernel_UploadOp : Kernel_Op<"upload", [
    MemoryEffects<[MemWrite]>, SameOperandsAndResultType]> {
  let summary = "A device copy of a constant, which lasts until the call ends";
  let arguments = (ins AnyStaticShapeMemRef:$source);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` type($result)";
}

def Kernel_DownloadOp : Kernel_Op<"download", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    TypesMatchWith<"result is an element of the source", "source", "result",
                   "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let summary = "One element of device memory, for the host";
  let description = [{
    It waits for the kernels before it. The indices must be in bounds.
  }];
  let arguments = (ins RankedTensorOrMemRef:$source, Variadic<Index>:$indices);
  let results = (outs AnyTypeOf<[AnyInteger, Index, AnyFloat, AnyComplex]>:$result);
  let assemblyFormat = "$source `[` $indices `]` attr-dict `:` type($source)";
  let hasVerifier = 1;
}

#endif // CWISE_KERNEL_OPS_TD
