//===- WordBuilder.h - A builder for code on 64-bit words -------*- C++ -*-===//

#ifndef CWISE_LIB_TARGET_CPU_WORDBUILDER_H
#define CWISE_LIB_TARGET_CPU_WORDBUILDER_H

#include "cwise/Emit/ControlFlowBuilder.h"
#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::cwise {

/// Builds the functions that the runtime calls, whose arguments are pointers
/// and i64 counts.
class WordBuilder : public ImplicitLocOpBuilder {
public:
  WordBuilder(Location loc, Operation *before)
      : ImplicitLocOpBuilder(loc, before), flow(*this, loc) {}
  WordBuilder(const WordBuilder &) = delete;

  /// Creates a function of some pointers, and then some words. `emitBody` is
  /// given its arguments.
  FlatSymbolRefAttr createFunction(const Twine &name, size_t pointers,
                                   size_t words,
                                   function_ref<void(ValueRange)> emitBody) {
    SmallVector<Type> types(pointers, LLVM::LLVMPointerType::get(getContext()));
    types.append(words, getI64Type());
    auto function =
        func::FuncOp::create(*this, name.str(), getFunctionType(types, {}));
    function.setPrivate();
    function->setAttr(cwl::kKernelFunctionAttr, getUnitAttr());
    InsertionGuard guard(*this);
    setInsertionPointToStart(function.addEntryBlock());
    emitBody(function.getArguments());
    func::ReturnOp::create(*this);
    return SymbolRefAttr::get(function);
  }

  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(*this, value, 64);
  }
  Value isZero(Value word) {
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::eq, word,
                                 constant(0));
  }

  ControlFlowBuilder flow;
};

/// Returns the address that is `bytes` further on.
inline Value advance(ImplicitLocOpBuilder &builder, Value address,
                     LLVM::GEPArg bytes) {
  return LLVM::GEPOp::create(builder, address.getType(), builder.getI8Type(),
                             address, bytes);
}

/// Likewise for `steps` times `stride` bytes. A null `steps` is 0.
inline Value advance(ImplicitLocOpBuilder &builder, Value address, Value steps,
                     Value stride) {
  if (!steps)
    return address;
  return advance(builder, address,
                 arith::MulIOp::create(builder, steps, stride).getResult());
}

} // namespace mlir::cwise

#endif // CWISE_LIB_TARGET_CPU_WORDBUILDER_H
