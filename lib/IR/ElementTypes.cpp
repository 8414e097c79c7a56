//===- ElementTypes.cpp - MLIR's types in the table of elements -----------===//

#include "cwise/IR/ElementTypes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::cwise;

const cwrt::ElementType *cwise::getArrayElement(Type type) {
  if (type.isIndex())
    return cwrt::findElementType(CWISE_INT, 64);
  if (type.isSignlessInteger(1))
    return cwrt::findElementType(CWISE_BOOL, 8);
  if (auto integer = dyn_cast<IntegerType>(type))
    return cwrt::findElementType(integer.isUnsigned() ? CWISE_UINT : CWISE_INT,
                                 integer.getWidth());
  if (isa<Float16Type, Float32Type, Float64Type>(type))
    return cwrt::findElementType(CWISE_FLOAT, type.getIntOrFloatBitWidth());
  if (type.isBF16())
    return cwrt::findElementType(CWISE_BFLOAT, 16);
  if (isa<Float8E4M3FNType>(type))
    return cwrt::findElementType(CWISE_FLOAT8_E4M3FN, 8);
  if (isa<Float8E5M2Type>(type))
    return cwrt::findElementType(CWISE_FLOAT8_E5M2, 8);
  if (Type part = getPartType(type); isa<Float32Type, Float64Type>(part))
    return cwrt::findElementType(CWISE_COMPLEX,
                                 2 * int64_t(part.getIntOrFloatBitWidth()));
  return nullptr;
}

bool cwise::isElementType(Type type) {
  return !type.isIndex() && getArrayElement(type);
}

Type cwise::getPartType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

bool cwise::isNarrowFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32;
}

bool cwise::lacksInfinity(Type type) {
  auto floating = dyn_cast<FloatType>(type);
  return floating && !APFloat::semanticsHasInf(floating.getFloatSemantics());
}

TypedAttr cwise::getZero(Type element) {
  if (auto type = dyn_cast<ComplexType>(element))
    return complex::NumberAttr::get(type, 0, 0);
  return Builder(element.getContext()).getZeroAttr(element);
}

TypedAttr cwise::getElement(DenseElementsAttr elements, int64_t index) {
  Type type = elements.getElementType();
  if (!isa<ComplexType>(type))
    return elements.getValues<TypedAttr>()[index];
  std::complex<APFloat> value =
      elements.getValues<std::complex<APFloat>>()[index];
  return complex::NumberAttr::get(cast<ComplexType>(type),
                                  value.real().convertToDouble(),
                                  value.imag().convertToDouble());
}

DenseElementsAttr cwise::getElements(ShapedType type,
                                     ArrayRef<Attribute> elements) {
  if (!isa<ComplexType>(type.getElementType()))
    return DenseElementsAttr::get(type, elements);
  return DenseElementsAttr::get(
      type, llvm::map_to_vector(elements, [](Attribute element) {
        return cast<complex::NumberAttr>(element).getValue();
      }));
}
