// RUN: ./test-dialect 2>&1 | FileCheck %s

#include "cwise-c/Dialect.h"
#include "mlir-c/Pass.h"

#include <stdio.h>

static void print(MlirStringRef text, void *unused) {
  fwrite(text.data, 1, text.length, stderr);
}

static MlirModule parse(MlirContext context) {
  return mlirModuleCreateParse(
      context, mlirStringRefCreateFromCString(
                   "%0 = cwise.constant dense<[1, 2]> : tensor<2xi32>\n"
                   "func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
                   "  %1 = cwise.exp %x : tensor<?xf32>\n"
                   "  return %1 : tensor<?xf32>\n"
                   "}"));
}

/* Upstream asks `InferTypeOpInterface` for the type of the result. */
static void printInferredComparison(MlirContext context) {
  MlirLocation nowhere = mlirLocationUnknownGet(context);
  MlirType types[] = {
      mlirTypeParseGet(context,
                       mlirStringRefCreateFromCString("tensor<?x1xf32>")),
      mlirTypeParseGet(context,
                       mlirStringRefCreateFromCString("tensor<4xf32>"))};
  MlirBlock block =
      mlirBlockCreate(2, types, (MlirLocation[]){nowhere, nowhere});
  MlirOperationState state = mlirOperationStateGet(
      mlirStringRefCreateFromCString("cwise.broadcast_less"), nowhere);
  mlirOperationStateAddOperands(&state, 2,
                                (MlirValue[]){mlirBlockGetArgument(block, 0),
                                              mlirBlockGetArgument(block, 1)});
  mlirOperationStateEnableResultTypeInference(&state);
  MlirOperation op = mlirOperationCreate(&state);
  mlirTypePrint(mlirValueGetType(mlirOperationGetResult(op, 0)), print, NULL);
  mlirOperationDestroy(op);
  mlirBlockDestroy(block);
}

int main(void) {
  MlirContext context = mlirContextCreate();
  MlirDialectHandle handle = mlirGetDialectHandle__cwise__();
  mlirDialectHandleLoadDialect(handle, context);
  // CHECK: cwise knows broadcast_add: 1
  print(mlirDialectHandleGetNamespace(handle), NULL);
  fprintf(stderr, " knows broadcast_add: %d\n",
          mlirContextIsRegisteredOperation(
              context, mlirStringRefCreateFromCString("cwise.broadcast_add")));
  // CHECK: tensor<?x4xi1>
  printInferredComparison(context);

  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  cwiseRegisterDialects(registry);
  cwiseRegisterPasses();
  mlirContextAppendDialectRegistry(context, registry);
  MlirModule module = parse(context);
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(passes),
                               mlirStringRefCreateFromCString("cwise-vjp"),
                               print, NULL);
  MlirOperation root = mlirModuleGetOperation(module);
  int status = mlirLogicalResultIsFailure(mlirPassManagerRunOnOp(passes, root));
  // CHECK: func.func @f_vjp
  mlirOperationPrint(root, print, NULL);

  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  mlirDialectRegistryDestroy(registry);
  mlirContextDestroy(context);
  return status;
}
