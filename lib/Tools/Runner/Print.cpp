//===- Print.cpp - Arrays for a person to read ----------------------------===//

#include "Array.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>

using namespace mlir;
using namespace mlir::cwise;

// As in NumPy.
static constexpr int64_t kMaxPrinted = 1000;
static constexpr int64_t kEdgeItems = 3;
static constexpr size_t kLineWidth = 75;

/// The fewest digits that read back as `value`.
static std::string formatFloat(const APFloat &value) {
  if (value.isNaN())
    return "nan";
  double shortest = value.convertToDouble();
  std::array<char, 32> buffer{};
  auto write = [&](auto... arguments) {
    return std::string(
        buffer.begin(),
        std::to_chars(buffer.begin(), buffer.end(), arguments...).ptr);
  };
  for (int digits = 1; value.isFinite() && digits < 17; ++digits) {
    std::string text =
        write(value.convertToDouble(), std::chars_format::general, digits);
    if (APFloat(value.getSemantics(), text).bitwiseIsEqual(value)) {
      llvm::to_float(text, shortest);
      break;
    }
  }
  double magnitude = std::abs(shortest);
  if (magnitude != 0 && (magnitude < 1e-4 || magnitude >= 1e16))
    return write(shortest, std::chars_format::scientific);
  std::string text = write(shortest, std::chars_format::fixed);
  return StringRef(text).contains('.') ? text : text + ".0";
}

static APFloat getFloat(const Array &array, int64_t index, int64_t part) {
  auto type = cast<FloatType>(getPartType(array.getType().getElementType()));
  return {type.getFloatSemantics(), array.get(index, part)};
}

static std::string formatElement(const Array &array, int64_t index) {
  Type element = array.getType().getElementType();
  if (isa<FloatType>(element))
    return formatFloat(getFloat(array, index, 0));
  if (isa<ComplexType>(element)) {
    std::string imaginary = formatFloat(getFloat(array, index, 1));
    return formatFloat(getFloat(array, index, 0)) +
           (imaginary.starts_with('-') ? "" : "+") + imaginary + "j";
  }
  APInt bits = array.get(index);
  if (element.isInteger(1))
    return bits.isZero() ? "false" : "true";
  return llvm::toString(bits, 10, !element.isUnsignedInteger());
}

namespace {
class Printer {
public:
  explicit Printer(const Array &array)
      : array(array), shape(array.getType().getShape()),
        elides(array.getType().getNumElements() > kMaxPrinted) {}

  /// Lays the array out twice: the first time finds the width of a column.
  std::string format() {
    append(0, 0);
    text.clear();
    append(0, 0);
    return text;
  }

private:
  void append(size_t axis, int64_t prefix) {
    if (axis == shape.size()) {
      std::string element = formatElement(array, prefix);
      width = std::max(width, element.size());
      text += std::string(width - element.size(), ' ') + element;
      return;
    }
    text += '[';
    for (int64_t index = 0; index < shape[axis]; ++index) {
      if (index > 0)
        separate(axis);
      if (elides && index == kEdgeItems && shape[axis] > 2 * kEdgeItems) {
        text += "...";
        index = shape[axis] - kEdgeItems - 1;
      } else {
        append(axis + 1, prefix * shape[axis] + index);
      }
    }
    text += ']';
  }

  void separate(size_t axis) {
    size_t column = text.size() - (text.rfind('\n') + 1);
    size_t lines = std::min<size_t>(shape.size() - 1 - axis, 2);
    if (lines == 0 && column + width + 3 <= kLineWidth)
      text += ", ";
    else
      text += "," + std::string(std::max<size_t>(lines, 1), '\n') +
              std::string(axis + 1, ' ');
  }

  const Array &array;
  ArrayRef<int64_t> shape;
  bool elides;
  size_t width = 0;
  std::string text;
};
} // namespace

void cwise::print(raw_ostream &stream, const Array &array) {
  stream << array.getType() << "\n"
         << (array.getBytes().empty() ? "[]" : Printer(array).format()) << "\n";
}

Error cwise::compare(const Array &actual, const Array &expected) {
  RankedTensorType type = actual.getType();
  const cwrt::ElementType &element = actual.getElement();
  auto differs = [&](int64_t index) {
    if (type.getElementType().isIntOrIndex())
      return actual.get(index) != expected.get(index);
    return llvm::any_of(llvm::seq(element.countParts()), [&](int64_t part) {
      APFloat x = getFloat(actual, index, part);
      APFloat y = getFloat(expected, index, part);
      return x != y && !(x.isNaN() && y.isNaN());
    });
  };
  auto indices = llvm::seq(std::ssize(actual.getBytes()) / element.getBytes());
  auto first = llvm::find_if(indices, differs);
  if (first == indices.end())
    return Error::success();
  SmallVector<int64_t> position =
      delinearize(*first, computeStrides(type.getShape()));
  return makeError(
      "{0} of {1} elements differ; at [{2}] it is {3}, but {4} was expected",
      llvm::count_if(indices, differs), indices.size(),
      llvm::make_range(position.begin(), position.end()),
      formatElement(actual, *first), formatElement(expected, *first));
}
