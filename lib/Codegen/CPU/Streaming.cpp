//===- Streaming.cpp - Accesses that memory can keep up with --------------===//

#include "Streaming.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

/// The processor's own prefetcher stops at each page, and a long body leaves it
/// no room to start the next loads early.
static constexpr int64_t kPrefetchBytes = 1024;

int64_t cwise::countBytes(VectorType type) {
  return type.getNumElements() * type.getElementTypeBitWidth() / 8;
}

static Value advance(ImplicitLocOpBuilder &builder, Value address,
                     int64_t bytes) {
  return LLVM::GEPOp::create(builder, address.getType(), builder.getI8Type(),
                             address, LLVM::GEPArg(int32_t(bytes)));
}

void cwise::prefetchAhead(ImplicitLocOpBuilder &builder, Value address,
                          VectorType type, int64_t inputs) {
  // Further ahead, several inputs get in each other's way.
  int64_t ahead = (inputs > 1 ? 1 : 2) * kPrefetchBytes;
  for (int64_t line = 0; line < countBytes(type); line += cwrt::kLineBytes)
    LLVM::Prefetch::create(builder, advance(builder, address, ahead + line),
                           /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

/// x86 merges neighbouring stores only while they stay within a line, and LLVM
/// keeps the order of volatile ones alone. AArch64 has more use for pairs,
/// which volatile stores cannot form.
void cwise::storeInOrder(ImplicitLocOpBuilder &builder, const CpuTarget &target,
                         Value vector, Value address, bool isUncached) {
  auto type = cast<VectorType>(vector.getType());
  int64_t bytes = countBytes(type);
  int64_t parts = llvm::Triple(target.triple).isX86()
                      ? llvm::divideCeilSigned(bytes, target.vectorBytes)
                      : 1;
  int64_t lanes = type.getNumElements() / parts;
  unsigned alignment =
      isUncached ? std::min<unsigned>(bytes / parts, cwrt::kLineBytes) : 1;
  for (int64_t part : llvm::seq(parts)) {
    Value piece = builder.createOrFold<vector::ShuffleOp>(
        vector, vector,
        llvm::to_vector(llvm::seq(part * lanes, (part + 1) * lanes)));
    LLVM::StoreOp::create(builder, piece,
                          advance(builder, address, part * bytes / parts),
                          alignment, /*isVolatile=*/parts > 1, isUncached);
  }
}
