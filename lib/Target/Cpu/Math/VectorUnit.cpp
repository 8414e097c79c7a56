//===- VectorUnit.cpp - What the inline math is written in ----------------===//

#include "VectorUnit.h"
#include "cwise/Emit/Utils.h"
#include "cwise/Vectorize/Widen.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <cmath>

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::vmath;

//===----------------------------------------------------------------------===//
// The same on every target
//===----------------------------------------------------------------------===//

static const llvm::fltSemantics &getSemantics(Expr x) {
  return cast<FloatType>(x.getType()).getFloatSemantics();
}
static int getFractionBits(Expr x) {
  return int(APFloat::semanticsPrecision(getSemantics(x))) - 1;
}
static int getBias(Expr x) {
  return APFloat::semanticsMaxExponent(getSemantics(x));
}
/// The bits of `value` in the type of x.
static APInt getBits(Expr x, double value) {
  return FloatAttr::get(x.getType(), value).getValue().bitcastToAPInt();
}
/// Adding this to a small number leaves `unit` as the sum's last place.
static double getShifter(Expr x, double unit) {
  return std::ldexp(1.5 * unit, getFractionBits(x));
}

Expr vmath::fma(Expr x, Term y, Term z) {
  auto &arith = static_cast<ArithEmitter &>(x.getBuilder());
  Value factor = y.beside(x).getValue();
  Value addend = z.beside(x).getValue();
  return arith.wrap(math::FmaOp::create(arith.builder, arith.loc, x.getValue(),
                                        factor, addend));
}

Expr vmath::horner(Expr x, ArrayRef<Expr> coefficients) {
  Expr sum = coefficients.back();
  for (Expr coefficient : llvm::reverse(coefficients.drop_back()))
    sum = fma(sum, x, coefficient);
  return sum;
}

Expr vmath::polynomial(Expr x, ArrayRef<Expr> coefficients) {
  if (coefficients.size() < 8)
    return horner(x, coefficients);
  // Odd and even powers side by side halve the chain of dependent steps.
  SmallVector<Expr> odd, even;
  for (size_t power : llvm::seq<size_t>(1, coefficients.size()))
    (power % 2 == 1 ? odd : even).push_back(coefficients[power]);
  Expr square = x * x;
  Expr ofOdd = horner(square, odd);
  return fma(fma(horner(square, even), x, ofOdd), x, coefficients[0]);
}

Expr vmath::polynomial(Expr x, ArrayRef<double> coefficients) {
  return polynomial(x, llvm::map_to_vector(
                           coefficients, [&](double c) { return x.like(c); }));
}

Expr vmath::flipSign(Expr x, Expr sign) {
  Expr bits = x.asUnsigned();
  Expr mask = bits.like(APInt::getSignMask(x.getWidth()));
  return (bits ^ (sign.asUnsigned() & mask)).as(x.getType());
}

Expr vmath::topBits(Expr x, int count) {
  return x.asUnsigned() >> (getFractionBits(x) - count);
}

Expr vmath::mantissa(Expr x) {
  Expr bits = x.asUnsigned();
  Expr fraction =
      bits & bits.like(APInt::getLowBitsSet(x.getWidth(), getFractionBits(x)));
  return (fraction | bits.like(getBits(x, 1))).as(x.getType());
}

Expr vmath::isBelowOrNotFinite(Expr x, double least) {
  Expr bits = x.asUnsigned();
  APInt first = getBits(x, least);
  return bits - bits.like(first) >= bits.like(getBits(x, HUGE_VAL) - first);
}

static double getLeastNormal(Expr x) { return std::ldexp(1, 1 - getBias(x)); }

Expr vmath::isNotPositiveNormal(Expr x) {
  return isBelowOrNotFinite(x, getLeastNormal(x));
}

Expr vmath::isSubnormal(Expr x) {
  return (abs(x) < getLeastNormal(x)) & (x != 0);
}

Rounded::Rounded(Expr x, double factor, double unit)
    : bits(fma(x, factor, getShifter(x, unit))),
      value(bits - getShifter(x, unit)) {}

//===----------------------------------------------------------------------===//
// Vectors, registers and lanes
//===----------------------------------------------------------------------===//

Expr VectorUnit::patchLanes(Expr usual, Expr isHard,
                            function_ref<Expr()> rare) {
  return arith.wrap(arith.flow.choose(
      arith.flow.expect(arith.anyLane(isHard), false),
      [&] { return select(isHard, rare(), usual).getValue(); },
      [&] { return usual.getValue(); }));
}

VectorType VectorUnit::getRegisterType() const {
  return VectorType::get(processor.vectorBytes / pick(4, 8),
                         type.getElementType());
}

/// The lanes of `whole` before `first`, and then `part` again and again.
static Value insertAt(ImplicitLocOpBuilder &builder, Value whole, Value part,
                      int64_t first) {
  int64_t lanes = cast<VectorType>(whole.getType()).getNumElements();
  part = slice(builder, part, 0, lanes);
  if (first == 0)
    return part;
  auto merge = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return lane < first ? lane : lanes + lane;
  });
  return vector::ShuffleOp::create(builder, whole, part, merge);
}

Expr VectorUnit::byRegister(ArrayRef<Expr> inputs,
                            function_ref<Value(ValueRange)> function) {
  ImplicitLocOpBuilder builder(arith.loc, arith.builder);
  int64_t native = getRegisterType().getNumElements();
  Value result = inputs[0].getValue();
  for (int64_t first = 0; first < type.getNumElements(); first += native) {
    auto registers = llvm::map_to_vector(inputs, [&](Expr input) {
      return slice(builder, input.getValue(), first, native);
    });
    result = insertAt(builder, result, function(registers), first);
  }
  return arith.wrap(result);
}

Expr VectorUnit::byLane(ValueRange inputs,
                        function_ref<Value(ValueRange)> function) {
  OpBuilder &builder = arith.builder;
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, arith.loc, value);
  };
  auto step = [&](Value lane, ValueRange done) -> SmallVector<Value> {
    auto scalars = llvm::map_to_vector(inputs, [&](Value input) -> Value {
      return vector::ExtractOp::create(builder, arith.loc, input, lane);
    });
    return {vector::InsertOp::create(builder, arith.loc, function(scalars),
                                     done[0], lane)};
  };
  Value zero = index(0);
  Value lanes = index(type.getNumElements());
  return arith.wrap(
      arith.flow.forLoop(zero, lanes, index(1), inputs[0], step).front());
}

//===----------------------------------------------------------------------===//
// Instructions that only some targets have
//===----------------------------------------------------------------------===//

static DenseElementsAttr getFloats(ShapedType type, ArrayRef<double> values) {
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(values, [&](double value) -> Attribute {
        return FloatAttr::get(type.getElementType(), value);
      }));
}

Value VectorUnit::constantRegister(ArrayRef<double> values) {
  return arith::ConstantOp::create(arith.builder, arith.loc,
                                   getFloats(getRegisterType(), values));
}

Value VectorUnit::intrinsic(const Twine &name, ValueRange arguments) {
  return LLVM::CallIntrinsicOp::create(
             arith.builder, arith.loc, getRegisterType(),
             arith.builder.getStringAttr("llvm.x86." + name), arguments)
      .getResult(0);
}

/// Calls an intrinsic that takes a mask, and if it `rounds` a mode, with
/// neither in effect.
Expr VectorUnit::maskedAvx512(StringRef name, ArrayRef<Expr> inputs,
                              bool rounds) {
  constexpr int kCurrentMode = 4;
  auto integer = [&](int64_t value, unsigned width) {
    return arith::ConstantIntOp::create(arith.builder, arith.loc, value, width);
  };
  return byRegister(inputs, [&](ValueRange registers) {
    SmallVector<Value> arguments(registers);
    arguments.append({registers[0], integer(-1, pick(16, 8))});
    if (rounds)
      arguments.push_back(integer(kCurrentMode, 32));
    return intrinsic("avx512." + name + pick(".ps.512", ".pd.512"), arguments);
  });
}

/// Looks up a table of one or two registers.
Expr VectorUnit::permute(ArrayRef<double> table, Expr index) {
  ArrayRef<double> low = table.take_front(kTableSize / 2);
  ArrayRef<double> high = table.take_back(kTableSize / 2);
  auto within = [&](StringRef name, ArrayRef<double> entries) {
    return byRegister(index, [&](ValueRange at) {
      return intrinsic(name, {constantRegister(entries), at[0]});
    });
  };
  if (hasAvx2()) {
    Expr isHigh = signbit(index << (32 - kTableBits));
    Expr fromLow = within("avx2.permps", low);
    return select(isHigh, within("avx2.permps", high), fromLow);
  }
  if (type.getElementType().isF32())
    return within("avx512.permvar.sf.512", table);
  return byRegister(index, [&](ValueRange at) {
    return intrinsic("avx512.vpermi2var.pd.512",
                     {constantRegister(low), at[0], constantRegister(high)});
  });
}

/// A constant in which the entries of one index lie side by side.
Value VectorUnit::getRowsAddress(ArrayRef<double> tables, int64_t rowLength) {
  SmallVector<double> rows(kTableSize * rowLength);
  for (auto [at, entry] : llvm::enumerate(tables))
    rows[at % kTableSize * rowLength + at / kTableSize] = entry;
  Type element = type.getElementType();
  auto entries =
      getFloats(RankedTensorType::get(std::ssize(rows), element), rows);
  std::string name =
      "cwise.table." +
      llvm::utohexstr(llvm::xxh3_64bits(
          StringRef(entries.getRawData().data(), entries.getRawData().size())));
  auto module = op->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name)) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    LLVM::GlobalOp::create(
        top, module.getLoc(), LLVM::LLVMArrayType::get(element, rows.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, name, entries,
        /*alignment=*/64);
  }
  return LLVM::AddressOfOp::create(arith.builder, arith.loc,
                                   LLVM::LLVMPointerType::get(op.getContext()),
                                   name);
}

/// Transposes each square of `rows.size()` lanes, by the interleavings that
/// every instruction set has.
static SmallVector<Value> transposeSquares(ImplicitLocOpBuilder &builder,
                                           SmallVector<Value> rows) {
  int64_t side = std::ssize(rows);
  int64_t lanes = cast<VectorType>(rows[0].getType()).getNumElements();
  for (int64_t done = 1; done < side; done *= 2)
    rows = llvm::map_to_vector(llvm::seq(side), [&](int64_t row) -> Value {
      auto mask = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        return lane / side * side + (row % 2 * side + lane % side) / 2 +
               lane % 2 * lanes;
      });
      return vector::ShuffleOp::create(builder, rows[row / 2],
                                       rows[row / 2 + side / 2], mask);
    });
  return rows;
}

/// Each lane loads its entries from memory, 16 bytes at a time.
SmallVector<Expr> VectorUnit::loadRows(ArrayRef<double> tables, Expr index) {
  ImplicitLocOpBuilder builder(arith.loc, arith.builder);
  int64_t lanes = type.getNumElements();
  int64_t side = std::min<int64_t>(pick(4, 2), lanes);
  int64_t count = std::ssize(tables) / kTableSize;
  auto rowLength = int64_t(llvm::PowerOf2Ceil(std::max(count, side)));
  Value base = getRowsAddress(tables, rowLength);
  Value offsets = ((index & (kTableSize - 1)) * double(rowLength)).getValue();
  auto advance = [&](Value address, LLVM::GEPArg elements) -> Value {
    return LLVM::GEPOp::create(builder, base.getType(), type.getElementType(),
                               address, ArrayRef(elements));
  };
  auto starts = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return advance(base,
                   Value(vector::ExtractOp::create(builder, offsets, lane)));
  });

  SmallVector<Expr> entries;
  for (int32_t first = 0; first < count; first += side) {
    SmallVector<Value> rows(side, getOperand(0).like(0).getValue());
    for (auto [lane, start] : llvm::enumerate(starts)) {
      Value part = LLVM::LoadOp::create(
          builder, VectorType::get(side, type.getElementType()),
          advance(start, first));
      rows[lane % side] = insertAt(builder, rows[lane % side], part,
                                   int64_t(lane) / side * side);
    }
    for (Value column : transposeSquares(builder, rows))
      entries.push_back(arith.wrap(column));
  }
  entries.resize(count);
  return entries;
}

SmallVector<Expr> VectorUnit::lookup(ArrayRef<double> tables, Expr index) {
  if (!hasAvx512() && !hasQuickShortTables())
    return loadRows(tables, index.asSigned());
  SmallVector<Expr> entries;
  for (; !tables.empty(); tables = tables.drop_front(kTableSize))
    entries.push_back(permute(tables.take_front(kTableSize), index.asSigned()));
  return entries;
}

SmallVector<Expr> VectorUnit::lookupShort(ArrayRef<double> tables, Expr index) {
  SmallVector<Expr> entries;
  for (; !tables.empty(); tables = tables.drop_front(kShortTableSize)) {
    SmallVector<double> twice(tables.take_front(kShortTableSize));
    llvm::append_range(twice, tables.take_front(kShortTableSize));
    entries.push_back(byRegister(index.asSigned(), [&](ValueRange at) {
      return intrinsic("avx.vpermilvar.ps.256",
                       {constantRegister(twice), at[0]});
    }));
  }
  return entries;
}

Expr VectorUnit::scale(Expr x, Expr n, int fractionBits) {
  if (hasAvx512())
    return maskedAvx512("mask.scalef", {x, n}, /*rounds=*/true);
  // Each half of the power is a normal number, even where the whole is not.
  Expr shifted =
      n + (getShifter(x, std::ldexp(1, -fractionBits)) + 2 * getBias(x));
  Expr whole = shifted.asUnsigned() >> fractionBits;
  Expr half = whole >> 1;
  for (Expr field : {half, whole - half})
    x = x * (field << getFractionBits(x)).as(x.getType());
  return x;
}

Expr VectorUnit::powerOfTwo(Expr n) {
  Expr field = (n + (getShifter(n, 1) + getBias(n))).asUnsigned();
  return (field << getFractionBits(n)).as(n.getType());
}

Expr VectorUnit::exponent(Expr x) {
  if (hasAvx512())
    return maskedAvx512("mask.getexp", x, /*rounds=*/true);
  double shifter = getShifter(x, 1);
  Expr field = topBits(abs(x), 0);
  return (field | field.like(getBits(x, shifter))).as(x.getType()) -
         (shifter + getBias(x));
}

Expr VectorUnit::root(Expr x) {
  if (!hasAvx512() || !type.getElementType().isF32())
    return sqrt(x);
  // One step of Newton's method on 14 bits takes half the divider's time.
  Expr inverse = maskedAvx512("rsqrt14", x, /*rounds=*/false);
  Expr guess = x * inverse;
  return fma(fma(-guess, guess, x), 0.5 * inverse, guess);
}
