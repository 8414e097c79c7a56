//===- Reducers.cpp - The functions of a cwrt::Reducer --------------------===//

#include "Reducers.h"
#include "WordBuilder.h"
#include "cwise/Emit/Utils.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::cwise;

/// These functions see little data, often in short rows, so they take short
/// vectors of partial results.
static constexpr int64_t kVectorBytes = 16;

namespace {

/// What a function reads or writes: `fields` values of one `type`, side by
/// side.
struct ItemType {
  int64_t getBytes() const { return fields * getStorageBytes(type); }

  Type type;
  int64_t fields;
};

/// Loads and stores `lanes` items, as one vector for each field.
class ItemAccess {
public:
  ItemAccess(WordBuilder &builder, int64_t lanes)
      : builder(builder), lanes(lanes),
        arith(builder, builder.getLoc(),
              VectorType::get(lanes, builder.getI1Type())) {}

  ReductionState load(Value address, ItemType item) {
    Value all = LLVM::LoadOp::create(
        builder,
        VectorType::get(lanes * item.fields, getStorageType(item.type)),
        address, /*alignment=*/1);
    return llvm::map_to_vector<2>(llvm::seq(item.fields), [&](int64_t field) {
      auto getSource = [&](int64_t lane) { return lane * item.fields + field; };
      return arith.wrap(shuffle(all, lanes, getSource), item.type);
    });
  }

  void store(Value address, ArrayRef<Expr> fields) {
    int64_t count = std::ssize(fields);
    Value all = concatenate(builder, llvm::map_to_vector(fields, [](Expr x) {
                              return x.getValue();
                            }));
    auto getSource = [&](int64_t at) {
      return at % count * lanes + at / count;
    };
    LLVM::StoreOp::create(builder, shuffle(all, count * lanes, getSource),
                          address,
                          /*alignment=*/1);
  }

private:
  Value shuffle(Value vector, int64_t count,
                function_ref<int64_t(int64_t)> getSource) {
    return builder.createOrFold<vector::ShuffleOp>(
        vector, vector, llvm::map_to_vector(llvm::seq(count), getSource));
  }

  WordBuilder &builder;
  int64_t lanes;
  ArithEmitter arith;
};

/// One of the functions. Each sets an item of `to` from its old value and an
/// item of `from`.
struct ItemFunction {
  ItemType to, from;
  function_ref<ReductionState(ArrayRef<Expr> to, ArrayRef<Expr> from)> compute;
};

} // namespace

static void emitRow(WordBuilder &builder, const ItemFunction &function,
                    int64_t lanes, Value to, Value from, Value length) {
  auto emitLoop = [&](Value begin, Value end, int64_t step) {
    auto body = [&](Value index, ValueRange) {
      auto locate = [&](Value row, ItemType item) {
        return advance(builder, row, index, builder.constant(item.getBytes()));
      };
      ItemAccess items(builder, step);
      Value place = locate(to, function.to);
      ReductionState old = items.load(place, function.to);
      ReductionState incoming =
          items.load(locate(from, function.from), function.from);
      items.store(place, function.compute(old, incoming));
      return SmallVector<Value>();
    };
    builder.flow.forLoop(begin, end, builder.constant(step), {}, body);
  };
  Value whole =
      arith::AndIOp::create(builder, length, builder.constant(-lanes));
  emitLoop(builder.constant(0), whole, lanes);
  emitLoop(whole, length, 1);
}

void cwise::defineFunctions(cwl::ReducerOp reducer) {
  const Reduction &reduction = reducer.getReduction().getReduction();
  Type element = reducer.getElement();
  WordBuilder builder(reducer.getLoc(), reducer);
  auto define = [&](StringRef name, const ItemFunction &function) {
    int64_t lanes = kVectorBytes / getStorageBytes(element);
    return builder.createFunction(
        reducer.getSymName() + "." + name, /*pointers=*/2, /*words=*/4,
        [&](ValueRange in) {
          Value to = in[0], from = in[1], length = in[2], rows = in[3];
          Value toStride = in[4], fromStride = in[5];
          builder.flow.repeat(rows, [&](Value row) {
            Value toRow = advance(builder, to, row, toStride);
            Value fromRow = advance(builder, from, row, fromStride);
            emitRow(builder, function, lanes, toRow, fromRow, length);
          });
        });
  };

  auto combine = [&](ArrayRef<Expr> to, ArrayRef<Expr> from) {
    return reduction.combine(to, from);
  };
  auto accumulate = [&](ArrayRef<Expr> to, ArrayRef<Expr> from) {
    return reduction.combine(to, reduction.widen(from.front()));
  };
  auto finish = [&](ArrayRef<Expr>, ArrayRef<Expr> from) {
    return ReductionState{reduction.finish(from).to(element)};
  };
  SmallVector<TypedAttr, 2> initial = reduction.getInitialTotal(element);
  ItemType partial{element, 1};
  ItemType total{initial.front().getType(), std::ssize(initial)};

  reducer.setCombineAttr(define("combine", {partial, partial, combine}));
  if (total.fields == 1 && total.type == element) {
    reducer.setAccumulateAttr(reducer.getCombineAttr());
    reducer.setMergeAttr(reducer.getCombineAttr());
    return;
  }
  reducer.setAccumulateAttr(define("accumulate", {total, partial, accumulate}));
  reducer.setMergeAttr(define("merge", {total, total, combine}));
  reducer.setFinishAttr(define("finish", {partial, total, finish}));
}
