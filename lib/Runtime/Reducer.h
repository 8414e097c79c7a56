//===- Reducer.h - Joining a kernel's partial results -----------*- C++ -*-===//
//
// For a float sum, a kernel adds about `kMaxTerms` terms at most in each lane,
// and a tile's partial results are folded as a tree. From there on the sum is
// kept in about twice its precision, so that its error does not grow with the
// number of elements.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_REDUCER_H
#define CWISE_LIB_RUNTIME_REDUCER_H

#include "StridedCopy.h"

namespace cwrt {

inline constexpr int64_t kMaxTerms = 64;
/// The rows that are read side by side to make one term. The prefetchers lose
/// track of more.
inline constexpr int64_t kLayers = 4;

/// The operations of one combiner on one type. A total is the wide form.
class Reducer {
public:
  static const Reducer &get(OperandHeader type);
  virtual ~Reducer() = default;

  virtual int64_t getTotalBytes() const = 0;
  /// The bits of the result over no elements.
  virtual uint64_t getEmptyResult() const = 0;
  virtual void resetPartials(char *partials, int64_t count) const = 0;
  virtual void resetTotals(char *totals, int64_t count) const = 0;
  /// Adds a dense box of partials, which it may overwrite along with
  /// `kScratchSlack`, into totals whose strides are 0 along the reduced axes.
  virtual void fold(Box box, View totals, char *partials) const = 0;
  virtual void merge(char *totals, const char *others, int64_t count) const = 0;
  /// Turns totals into dense elements, perhaps in place.
  virtual void finish(char *to, const char *totals, int64_t count) const = 0;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_REDUCER_H
