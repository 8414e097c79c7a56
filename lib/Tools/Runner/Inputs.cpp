//===- Inputs.cpp - Files, literals, numbers and random arrays ------------===//

#include "Array.h"
#include "cwise/Engine/Source.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::cwise;

static uint64_t toBits(APFloat value, FloatType type) {
  bool inexact = false;
  value.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                &inexact);
  return value.bitcastToAPInt().getZExtValue();
}

/// Floats and the parts of complex numbers lie in [0.5, 2], where most
/// functions are defined, and integers in [1, 100], which every type holds.
static Expected<Array> makeRandom(StringRef text, ShapedType wanted,
                                  std::mt19937_64 &random) {
  SmallVector<int64_t> shape;
  if (text.consume_front("random:")) {
    for (StringRef extent : llvm::split(text, 'x'))
      if (!text.empty() &&
          (extent.getAsInteger(10, shape.emplace_back()) || shape.back() < 0))
        return makeError("the shape is not like the one in random:4x3");
  } else if (wanted.hasStaticShape()) {
    shape.assign(wanted.getShape().begin(), wanted.getShape().end());
  } else {
    return makeError(
        "the shape of {0} is not static; give one, as in random:4x3", wanted);
  }

  Type element = wanted.getElementType();
  Expected<Array> array =
      Array::allocate(RankedTensorType::get(shape, element));
  if (!array)
    return array;
  auto floating = dyn_cast<FloatType>(getPartType(element));
  for (int64_t index : llvm::seq(std::ssize(array->getBytes()) /
                                 array->getElement().getPartBytes())) {
    uint64_t draw = random();
    double real = 0.5 + 1.5 * std::ldexp(double(draw >> 11), -53);
    if (floating)
      array->set(index, floating.isF32() ? std::bit_cast<uint32_t>(float(real))
                                         : toBits(APFloat(real), floating));
    else
      array->set(index, element.isInteger(1) ? draw % 2 : 1 + draw % 100);
  }
  return array;
}

static Expected<Array> parseLiteral(StringRef text, MLIRContext *context) {
  if (Error error = checkNesting(text))
    return error;
  std::string problem = "it is not a dense tensor of a cwise element type";
  ScopedDiagnosticHandler capture(context,
                                  [&](Diagnostic &d) { problem = d.str(); });
  auto literal = dyn_cast_if_present<DenseIntOrFPElementsAttr>(
      parseAttribute(text, context));
  if (!literal || !isa<RankedTensorType>(literal.getType()) ||
      !getArrayElement(literal.getElementType()))
    return makeError("bad literal: {0}", problem);

  Expected<Array> array =
      Array::allocate(cast<RankedTensorType>(literal.getType()));
  if (!array)
    return array;
  int64_t index = 0;
  if (isa<ComplexType>(literal.getElementType()))
    for (std::complex<APFloat> z : literal.getValues<std::complex<APFloat>>())
      for (const APFloat &part : {z.real(), z.imag()})
        array->set(index++, part.bitcastToAPInt().getZExtValue());
  else if (isa<FloatType>(literal.getElementType()))
    for (const APFloat &value : literal.getValues<APFloat>())
      array->set(index++, value.bitcastToAPInt().getZExtValue());
  else
    for (const APInt &value : literal.getValues<APInt>())
      array->set(index++, value.getZExtValue());
  return array;
}

static Expected<uint64_t> parseInteger(StringRef text, Type element) {
  if (element.isInteger(1) &&
      (text.equals_insensitive("true") || text.equals_insensitive("false")))
    return text.equals_insensitive("true");
  // Through a float wide enough for any integer, so that 1e3 serves too.
  APFloat value(APFloat::IEEEquad());
  llvm::APSInt integer(element.isIndex() ? 64 : element.getIntOrFloatBitWidth(),
                       element.isUnsignedInteger() || element.isInteger(1));
  bool isExact = false;
  if (llvm::errorToBool(
          value.convertFromString(text, APFloat::rmTowardZero).takeError()) ||
      value.convertToInteger(integer, APFloat::rmTowardZero, &isExact) !=
          APFloat::opOK)
    return makeError("it is not a whole number in the range of {0}", element);
  return integer.getZExtValue();
}

static Expected<uint64_t> parseFloat(StringRef text, FloatType element) {
  APFloat value(element.getFloatSemantics());
  std::string plain = text.ltrim('+').lower();
  Expected<APFloat::opStatus> status = value.convertFromString(
      StringRef(plain).ends_with("infinity") ? StringRef(plain).drop_back(5)
                                             : plain,
      APFloat::rmNearestTiesToEven);
  if (!status || (*status & APFloat::opOverflow) ||
      (lacksInfinity(element) && StringRef(plain).contains("inf"))) {
    llvm::consumeError(status.takeError());
    return makeError("it is not a number in the range of {0}", element);
  }
  return value.bitcastToAPInt().getZExtValue();
}

/// `imaginary` is empty for a real number.
static Expected<Array> parseNumber(StringRef real, StringRef imaginary,
                                   Type element) {
  if (!imaginary.empty() && !isa<ComplexType>(element))
    return makeError("it is complex, but must be a {0}", element);
  Expected<Array> array = Array::allocate(RankedTensorType::get({}, element));
  if (!array)
    return array;
  auto floating = dyn_cast<FloatType>(getPartType(element));
  for (int64_t part : llvm::seq(array->getElement().countParts())) {
    StringRef text = part == 0 ? real : imaginary;
    text = text.empty() ? "0" : text;
    Expected<uint64_t> bits =
        floating ? parseFloat(text, floating) : parseInteger(text, element);
    if (!bits)
      return bits.takeError();
    array->set(part, *bits);
  }
  return array;
}

static Expected<Array> read(StringRef text, ShapedType wanted,
                            std::mt19937_64 &random) {
  const std::string magnitude =
      "(([0-9]+\\.?[0-9]*|\\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan)";
  llvm::Regex number("^([-+]?" + magnitude + "|true|false)$",
                     llvm::Regex::IgnoreCase);
  // As Python writes them: 2j, and 1-2j or (1-2j).
  llvm::Regex imaginary("^[-+]?" + magnitude + "j$", llvm::Regex::IgnoreCase);
  llvm::Regex complex("^\\(?([-+]?" + magnitude + ") *([-+]) *" + magnitude +
                          "j\\)?$",
                      llvm::Regex::IgnoreCase);
  StringRef typed = text.trim();
  if (typed == "random" || typed.starts_with("random:"))
    return makeRandom(typed, wanted, random);
  if (typed.starts_with("dense<"))
    return parseLiteral(typed, wanted.getContext());
  if (number.match(typed))
    return parseNumber(typed, "", wanted.getElementType());
  if (imaginary.match(typed))
    return parseNumber("", typed.drop_back(), wanted.getElementType());
  if (SmallVector<StringRef> groups; complex.match(typed, &groups))
    return parseNumber(groups[1], (groups[5] + groups[6]).str(),
                       wanted.getElementType());
  if (!text.ends_with_insensitive(".npy") && !llvm::sys::fs::exists(text))
    return makeError(
        "it is not a .npy file, a literal like dense<[1.0, 2.0]> : "
        "tensor<2xf32>, a number, or random");
  return readNpy(text, wanted.getElementType());
}

Expected<Array> cwise::readInput(StringRef text, Type wanted,
                                 std::mt19937_64 &random) {
  auto tensor =
      isa<TensorType>(wanted)
          ? cast<TensorType>(wanted)
          : TensorType(RankedTensorType::get({}, getElementTypeOrSelf(wanted)));
  const cwrt::ElementType *element = getArrayElement(tensor.getElementType());
  if (!element || (isa<ShapedType>(wanted) && wanted != tensor))
    return makeError("nothing can be given for a value of type {0}", wanted);
  Expected<Array> array = read(text, tensor, random);
  if (!array)
    return array;
  // A file cannot tell si32 from i32, or i64 from index.
  if (getArrayElement(array->getType().getElementType()) != element ||
      failed(verifyCompatibleShape(array->getType(), tensor)))
    return makeError("it is a {0}, but must be a {1}; nothing is converted",
                     array->getType(), wanted);
  return array;
}
