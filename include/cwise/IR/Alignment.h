//===- Alignment.h - How operands lie in an op's index space ----*- C++ -*-===//

#ifndef CWISE_IR_ALIGNMENT_H
#define CWISE_IR_ALIGNMENT_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>

namespace mlir::cwise {

inline constexpr int64_t kMaxRank = 64;

/// Stands for the axis of a tensor that runs along nothing: its extent is 1.
inline constexpr int64_t kUnitAxis = -1;

/// Starts a diagnostic. Null when the caller only wants a yes or a no.
using ErrorEmitter = function_ref<InFlightDiagnostic()>;

/// What an operand's extent may be, given the axis that it runs along.
enum class Fit : uint8_t {
  /// The same.
  Exact,
  /// The same, or one of the two is 1 and stretches to the other.
  Mutual,
  /// The same, or the operand's is 1.
  Inward,
  /// The same, or the operand's is 1 and so are all its later extents.
  Trailing,
};

struct Placement {
  Fit fit;
  /// For each axis of the operand, the axis of the space, or `kUnitAxis`.
  SmallVector<int64_t> axes;
};

/// An op's shape rule for operands of known ranks. Verifiers, inference,
/// canonicalization, differentiation and lowering all start from it.
struct Alignment {
  /// The rank of the index space.
  int64_t rank;
  SmallVector<Placement, 3> operands;
  /// For each axis of the result, the axis of the space, or `kUnitAxis`.
  SmallVector<int64_t> resultAxes;
  /// The operand whose extents the result has, if they are not the space's.
  std::optional<unsigned> resultLike;
  /// What has gone wrong if extents do not fit; `{N}` is operand N's shape.
  std::string complaint;

  /// The complaint, with the shapes filled in from first to last.
  std::string complain(function_ref<std::string(unsigned)> formatOperand) const;
};

/// The rule that `fit` states, for messages.
StringRef describe(Fit fit);

FailureOr<Alignment> alignReduction(int64_t rank, ArrayRef<int64_t> axes,
                                    bool keepdims, ErrorEmitter emitError);
FailureOr<Alignment> alignSumTo(int64_t rank, int64_t likeRank,
                                ErrorEmitter emitError);
/// For an op that keeps the shape of its operand, and works along one axis.
FailureOr<Alignment> alignAlongAxis(int64_t rank, int64_t axis,
                                    ErrorEmitter emitError);
/// `ranks` are those of the source and the indices. The space has the axes of
/// the source, and then those of the indices.
FailureOr<Alignment> alignGather(ArrayRef<int64_t> ranks, int64_t axis,
                                 ErrorEmitter emitError);
/// The same, with the rank of the updates last.
FailureOr<Alignment> alignScatter(ArrayRef<int64_t> ranks, int64_t axis,
                                  ErrorEmitter emitError);

} // namespace mlir::cwise

#endif // CWISE_IR_ALIGNMENT_H
