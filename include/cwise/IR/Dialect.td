//===- Dialect.td - The cwise dialect and its types --------*- tablegen -*-===//

#ifndef CWISE_IR_DIALECT_TD
#define CWISE_IR_DIALECT_TD

include "mlir/IR/OpBase.td"

def Cwise_Dialect : Dialect {
  let name = "cwise";
  let cppNamespace = "::mlir::cwise";
  let summary = "Broadcast and pairwise elementwise tensor ops";
  let description = [{
    Every binary op has two forms. `cwise.NAME` is pairwise: its operands have
    one shape. `cwise.broadcast_NAME` aligns them by its `mode` first.

    A program with `?` extents means what it would mean with the actual extents
    written in, and no input is undefined behaviour.
  }];
  let dependentDialects = ["::mlir::complex::ComplexDialect",
                           "::mlir::tensor::TensorDialect"];
  let hasCanonicalizer = 1;
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
  private:
    void addBytecodeInterface();
    void attachViewModels();
    void registerAttributes();
    void registerElementwiseOps();
    void registerMovementOps();
    void registerTensorOps();
  }];
}

// The types themselves are listed in cwise/Abi/ElementTypes.h.
def IsElementType : CPred<"::mlir::cwise::isElementType($_self)">;
def Cwise_Bool : Type<I1.predicate, "bool">;
def Cwise_Int : Type<And<[AnyInteger.predicate, Neg<I1.predicate>, IsElementType]>,
                     "8, 16, 32 or 64-bit integer">;
def Cwise_Float : Type<And<[AnyFloat.predicate, IsElementType]>,
                       "f8E4M3FN, f8E5M2, f16, bf16, f32 or f64">;
def Cwise_Complex : Type<And<[AnyComplex.predicate, IsElementType]>,
                         "complex<f32> or complex<f64>">;
def Cwise_Part : AnyTypeOf<[F32, F64], "f32 or f64">;
def Cwise_Real : AnyTypeOf<[Cwise_Int, Cwise_Float]>;
def Cwise_Inexact : AnyTypeOf<[Cwise_Float, Cwise_Complex]>;
def Cwise_Number : AnyTypeOf<[Cwise_Int, Cwise_Float, Cwise_Complex]>;
def Cwise_Bits : AnyTypeOf<[Cwise_Bool, Cwise_Int]>;
def Cwise_Ordered : AnyTypeOf<[Cwise_Bool, Cwise_Int, Cwise_Float]>;
def Cwise_Any : AnyTypeOf<[Cwise_Bool, Cwise_Int, Cwise_Float, Cwise_Complex]>;

#endif // CWISE_IR_DIALECT_TD
