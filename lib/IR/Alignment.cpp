//===- Alignment.cpp - The shape rule of each mode and each op ------------===//

#include "cwise/IR/Dialect.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace mlir::cwise;

static SmallVector<int64_t> axisRange(int64_t begin, int64_t end) {
  return llvm::to_vector(llvm::seq(begin, end));
}

template <typename... Parts>
static LogicalResult refuse(ErrorEmitter emitError, const Parts &...parts) {
  if (emitError)
    (emitError() << ... << parts);
  return failure();
}

static Alignment elementwise(int64_t rank, StringRef complaint) {
  return {rank, {}, axisRange(0, rank), std::nullopt, complaint.str()};
}

std::string
Alignment::complain(function_ref<std::string(unsigned)> formatOperand) const {
  std::string text = complaint;
  for (unsigned index : llvm::seq(operands.size())) {
    std::string field = "{" + std::to_string(index) + "}";
    text.replace(text.find(field), field.size(), formatOperand(index));
  }
  return text;
}

StringRef cwise::describe(Fit fit) {
  switch (fit) {
  case Fit::Exact:
    return "aligned sizes must be equal";
  case Fit::Mutual:
    return "aligned sizes must be equal, or one of them 1";
  case Fit::Inward:
    return "each size of the latter must be equal or 1";
  case Fit::Trailing:
    return "aligned sizes must be equal, except for trailing 1s of the latter";
  }
  llvm_unreachable("unknown fit");
}

FailureOr<Alignment> NumpyModeAttr::align(ArrayRef<int64_t> ranks,
                                          ErrorEmitter) const {
  int64_t rank = *llvm::max_element(ranks);
  Alignment alignment = elementwise(
      rank, ranks.size() == 3 ? "cannot broadcast {0} with {1} and {2}"
                              : "cannot broadcast {0} with {1}");
  for (int64_t own : ranks)
    alignment.operands.push_back({Fit::Mutual, axisRange(rank - own, rank)});
  return alignment;
}

FailureOr<Alignment> NoneModeAttr::align(ArrayRef<int64_t> ranks,
                                         ErrorEmitter emitError) const {
  for (int64_t rank : ranks)
    if (rank != ranks[0])
      return refuse(emitError, "needs operands of one shape, but has ranks ",
                    ranks[0], " and ", rank);
  Alignment alignment = elementwise(
      ranks[0], ranks.size() == 3 ? "cannot pair {0} with {1} and {2}"
                                  : "cannot pair {0} with {1}");
  alignment.operands.assign(ranks.size(), {Fit::Exact, alignment.resultAxes});
  return alignment;
}

LogicalResult PdpdModeAttr::verify(ErrorEmitter emitError, int64_t axis) {
  if (axis < -1)
    return emitError() << "pdpd axis must be -1 or more, but is " << axis;
  return success();
}

FailureOr<Alignment> PdpdModeAttr::align(ArrayRef<int64_t> ranks,
                                         ErrorEmitter emitError) const {
  int64_t rank = ranks[0];
  int64_t start = getAxis() == -1 ? rank - ranks[1] : getAxis();
  if (start < 0)
    return refuse(emitError,
                  "with pdpd axis -1 needs rhs of rank at most that of lhs, "
                  "but has ranks ",
                  rank, " and ", ranks[1]);
  if (start > rank)
    return refuse(emitError, "pdpd axis ", start, " is past lhs of rank ",
                  rank);

  Placement rhs{Fit::Trailing, axisRange(start, start + ranks[1])};
  for (int64_t &axis : rhs.axes)
    axis = axis < rank ? axis : kUnitAxis;
  Alignment alignment = elementwise(rank, "cannot broadcast {0} with {1}");
  alignment.operands = {{Fit::Exact, alignment.resultAxes}, rhs};
  return alignment;
}

LogicalResult DimsModeAttr::verify(ErrorEmitter emitError,
                                   ArrayRef<int64_t> dims) {
  int64_t previous = -1;
  for (int64_t dim : dims)
    if (std::exchange(previous, dim) >= dim)
      return emitError() << "dims must be non-negative and strictly "
                            "increasing, but are ["
                         << dims << "]";
  return success();
}

FailureOr<Alignment> DimsModeAttr::align(ArrayRef<int64_t> ranks,
                                         ErrorEmitter emitError) const {
  unsigned lower = ranks[0] < ranks[1] ? 0 : 1;
  int64_t rank = ranks[1 - lower];
  ArrayRef<int64_t> dims = getDims();
  if (std::ssize(dims) != ranks[lower])
    return refuse(emitError,
                  "needs one entry of dims per axis of its operand of rank ",
                  ranks[lower], ", but has ", dims.size());
  if (!dims.empty() && dims.back() >= rank)
    return refuse(emitError, "dims entry ", dims.back(),
                  " is not an axis of its operand of rank ", rank);

  Alignment alignment = elementwise(rank, "cannot broadcast {0} with {1}");
  alignment.operands.assign(2, {Fit::Exact, alignment.resultAxes});
  alignment.operands[lower].axes.assign(dims.begin(), dims.end());
  return alignment;
}

FailureOr<Alignment> cwise::alignReduction(int64_t rank, ArrayRef<int64_t> axes,
                                           bool keepdims,
                                           ErrorEmitter emitError) {
  if (!axes.empty() && axes.back() >= rank)
    return refuse(emitError, "cannot reduce axis ", axes.back(),
                  " of an operand of rank ", rank);
  Alignment alignment = elementwise(rank, "");
  alignment.operands = {{Fit::Exact, alignment.resultAxes}};
  for (int64_t axis : axes)
    alignment.resultAxes[axis] = kUnitAxis;
  if (!keepdims)
    llvm::erase(alignment.resultAxes, kUnitAxis);
  return alignment;
}

FailureOr<Alignment> cwise::alignSumTo(int64_t rank, int64_t likeRank,
                                       ErrorEmitter emitError) {
  if (likeRank > rank)
    return refuse(emitError, "cannot sum rank ", rank, " to the higher rank ",
                  likeRank);
  SmallVector<int64_t> kept = axisRange(rank - likeRank, rank);
  return Alignment{rank,
                   {{Fit::Exact, axisRange(0, rank)}, {Fit::Inward, kept}},
                   kept,
                   1,
                   "cannot sum {0} to {1}"};
}

FailureOr<Alignment> cwise::alignAlongAxis(int64_t rank, int64_t axis,
                                           ErrorEmitter emitError) {
  if (axis >= rank)
    return refuse(emitError, "has no axis ", axis, " in an operand of rank ",
                  rank);
  return alignReduction(rank, {}, /*keepdims=*/false, emitError);
}

FailureOr<Alignment> cwise::alignGather(ArrayRef<int64_t> ranks, int64_t axis,
                                        ErrorEmitter emitError) {
  int64_t rank = ranks.front();
  int64_t count = std::ssize(ranks) - 1;
  if (count == 0)
    return refuse(emitError, "needs at least one index");
  if (axis > rank - count)
    return refuse(emitError, "cannot index ", count, " axes from axis ", axis,
                  " on in an operand of rank ", rank);
  int64_t end = rank + *llvm::max_element(ranks.drop_front());
  Alignment alignment{end,
                      {{Fit::Exact, axisRange(0, rank)}},
                      axisRange(0, axis),
                      std::nullopt,
                      "cannot index {0} by "};
  llvm::append_range(alignment.resultAxes, llvm::seq(rank, end));
  llvm::append_range(alignment.resultAxes, llvm::seq(axis + count, rank));
  for (int64_t index = 1; index <= count; ++index) {
    alignment.operands.push_back(
        {Fit::Mutual, axisRange(end - ranks[index], end)});
    alignment.complaint +=
        (index > 1 ? " and {" : "{") + std::to_string(index) + "}";
  }
  return alignment;
}

FailureOr<Alignment> cwise::alignScatter(ArrayRef<int64_t> ranks, int64_t axis,
                                         ErrorEmitter emitError) {
  FailureOr<Alignment> alignment =
      alignGather(ranks.drop_back(), axis, emitError);
  if (failed(alignment))
    return failure();
  ArrayRef<int64_t> indexed = alignment->resultAxes;
  if (std::ssize(indexed) > kMaxRank)
    return refuse(emitError, "supports a rank of at most ", kMaxRank,
                  ", but indexes elements of rank ", indexed.size());
  if (ranks.back() > std::ssize(indexed))
    return refuse(emitError, "cannot stretch updates of rank ", ranks.back(),
                  " to the lower rank ", indexed.size());
  alignment->operands.push_back(
      {Fit::Inward, llvm::to_vector(indexed.take_back(ranks.back()))});
  alignment->resultAxes = axisRange(0, ranks.front());
  alignment->complaint +=
      " to update it with {" + std::to_string(ranks.size() - 1) + "}";
  return alignment;
}
