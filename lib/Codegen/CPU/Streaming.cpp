//===- Streaming.cpp - Accesses that memory can keep up with --------------===//

#include "Streaming.h"
#include "../Kernels.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::cwise;

/// The processor's own prefetcher stops at each page, and a long body leaves it
/// no room to start the next loads early.
static int64_t choosePrefetchBytes(const CpuTarget &target, int64_t inputs) {
  if (inputs <= 1)
    return 2048;
  // Further ahead, several inputs get in each other's way.
  return StringRef(target.cpu).starts_with("znver") ? 640 : 1024;
}

int64_t cwise::countBytes(VectorType type) {
  return type.getNumElements() * type.getElementTypeBitWidth() / 8;
}

Value cwise::advance(ImplicitLocOpBuilder &builder, Value address,
                     LLVM::GEPArg bytes) {
  return LLVM::GEPOp::create(builder, address.getType(), builder.getI8Type(),
                             address, bytes);
}

void cwise::prefetchAhead(ImplicitLocOpBuilder &builder,
                          const CpuTarget &target, Value address,
                          VectorType type, int64_t inputs) {
  int64_t ahead = choosePrefetchBytes(target, inputs);
  for (int64_t line = 0; line < countBytes(type); line += cwrt::kLineBytes)
    LLVM::Prefetch::create(builder,
                           advance(builder, address, int32_t(ahead + line)),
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
    Value piece = slice(builder, vector, part * lanes, lanes);
    LLVM::StoreOp::create(
        builder, piece,
        advance(builder, address, int32_t(part * bytes / parts)), alignment,
        /*isVolatile=*/parts > 1, isUncached);
  }
}
