//===- FenceBlends.cpp - A way round an x86 back-end fault ----------------===//

#include "FenceBlends.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

/// A blend ends in one of these, once instcombine has run. Narrower lanes have
/// no masked `vpternlog`.
static bool mayBeBlend(Instruction &instruction) {
  using namespace PatternMatch;
  Type *type = instruction.getType();
  return type->isVectorTy() &&
         is_contained({32U, 64U}, type->getScalarSizeInBits()) &&
         (match(&instruction, m_Or(m_Value(), m_Unless(m_Constant()))) ||
          match(&instruction, m_CopySign(m_Value(), m_Value())));
}

void mlir::cwise::fenceBlends(Function &function) {
  for (Instruction &blend : make_early_inc_range(instructions(function))) {
    if (!mayBeBlend(blend))
      continue;
    auto uses = to_vector(make_pointer_range(blend.uses()));
    IRBuilder<> builder(blend.getNextNode());
    // The fence takes only floats, and costs no instruction.
    llvm::Type *type = blend.getType();
    llvm::Type *floats = type->getWithNewType(type->getScalarSizeInBits() == 32
                                                  ? builder.getFloatTy()
                                                  : builder.getDoubleTy());
    llvm::Value *fence = builder.CreateArithmeticFence(
        builder.CreateBitCast(&blend, floats), floats);
    llvm::Value *fenced = builder.CreateBitCast(fence, type);
    for (Use *use : uses)
      use->set(fenced);
  }
}
