//===- FlowBuilder.h - Loops and branches, from lambdas ---------*- C++ -*-===//

#ifndef CWISE_LIB_CODEGEN_CPU_FLOWBUILDER_H
#define CWISE_LIB_CODEGEN_CPU_FLOWBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::cwise {

inline Value advance(ImplicitLocOpBuilder &builder, Value address,
                     LLVM::GEPArg bytes) {
  return LLVM::GEPOp::create(builder, address.getType(), builder.getI8Type(),
                             address, bytes);
}

/// Builds `scf` ops around whatever a lambda builds. Counts are i64.
class FlowBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Values = SmallVector<Value>;

  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(*this, value, 64);
  }
  Value isZero(Value word) {
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::eq, word,
                                 constant(0));
  }

  /// Each side is `emit` of the condition's value there.
  void branch(Value condition, function_ref<void(bool)> emit) {
    auto side = [&](bool holds) {
      return [&, holds](OpBuilder &, Location) {
        emit(holds);
        scf::YieldOp::create(*this);
      };
    };
    scf::IfOp::create(*this, condition, side(true), side(false));
  }
  void onlyIf(Value condition, function_ref<void()> emit) {
    scf::IfOp::create(*this, condition, [&](OpBuilder &, Location) {
      emit();
      scf::YieldOp::create(*this);
    });
  }
  Value choose(Value condition, function_ref<Value()> then,
               function_ref<Value()> otherwise) {
    auto yielding = [&](function_ref<Value()> emit) {
      return [&, emit](OpBuilder &, Location) {
        scf::YieldOp::create(*this, emit());
      };
    };
    return scf::IfOp::create(*this, condition, yielding(then),
                             yielding(otherwise))
        .getResult(0);
  }

  /// Runs `body` for each index below `count`, which is at least 1, on the
  /// values that it last returned. `isDone` may return a condition on those
  /// that ends the loop sooner.
  Values repeat(Value count, ValueRange initial,
                function_ref<Values(Value, ValueRange)> body,
                function_ref<Value(ValueRange)> isDone = nullptr) {
    Values state{constant(0)};
    llvm::append_range(state, initial);
    auto loop = scf::WhileOp::create(
        *this, ValueRange(state).getTypes(), state,
        [&](OpBuilder &, Location, ValueRange now) {
          Values next = body(now.front(), now.drop_front());
          Value index = arith::AddIOp::create(*this, now.front(), constant(1));
          Value goesOn = arith::CmpIOp::create(*this, arith::CmpIPredicate::ne,
                                               index, count);
          if (Value done = isDone ? isDone(next) : nullptr)
            goesOn = arith::SelectOp::create(
                *this, done, arith::ConstantIntOp::create(*this, 0, 1), goesOn);
          next.insert(next.begin(), index);
          scf::ConditionOp::create(*this, goesOn, next);
        },
        [&](OpBuilder &, Location, ValueRange next) {
          scf::YieldOp::create(*this, next);
        });
    return loop.getResults().drop_front();
  }
  void repeat(Value count, function_ref<void(Value)> body) {
    repeat(count, {}, [&](Value index, ValueRange) {
      body(index);
      return Values();
    });
  }
  /// What `update` returns if the condition holds, and otherwise `values`.
  Values updateIf(Value condition, ValueRange values,
                  function_ref<Values()> update) {
    auto then = [&](OpBuilder &, Location) {
      scf::YieldOp::create(*this, update());
    };
    auto otherwise = [&](OpBuilder &, Location) {
      scf::YieldOp::create(*this, values);
    };
    return scf::IfOp::create(*this, condition, then, otherwise).getResults();
  }
};

} // namespace mlir::cwise

#endif // CWISE_LIB_CODEGEN_CPU_FLOWBUILDER_H
