//===- ElementTypes.h - MLIR's types in the table of elements ---*- C++ -*-===//

#ifndef CWISE_IR_ELEMENTTYPES_H
#define CWISE_IR_ELEMENTTYPES_H

#include "cwise/Abi/ElementTypes.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace mlir::cwise {

/// Whether cwise ops take tensors of `type`.
bool isElementType(Type type);

/// Returns the row of the table by which arrays hold a `type`, or null if they
/// cannot. Signed and signless integers share a row, and `index` has that of
/// i64.
const cwrt::ElementType *getArrayElement(Type type);

/// The type of a complex number's parts. Any other type is its own.
Type getPartType(Type type);
/// Whether `type` is a float of under 32 bits, which is computed in f32.
bool isNarrowFloat(Type type);
/// Whether `type` is a float that overflows to NaN.
bool lacksInfinity(Type type);

// Upstream's functions for these give a complex number no attribute with a
// type. Here it is a `complex::NumberAttr`.
TypedAttr getZero(Type element);
TypedAttr getElement(DenseElementsAttr elements, int64_t index);
DenseElementsAttr getElements(ShapedType type, ArrayRef<Attribute> elements);

} // namespace mlir::cwise

#endif // CWISE_IR_ELEMENTTYPES_H
