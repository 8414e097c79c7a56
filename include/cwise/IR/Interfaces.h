//===- Interfaces.h - Interfaces and traits of cwise ops --------*- C++ -*-===//

#ifndef CWISE_IR_INTERFACES_H
#define CWISE_IR_INTERFACES_H

#include "cwise/IR/Alignment.h"
#include "cwise/IR/ElementTypes.h"
#include "cwise/IR/Reduction.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::cwise {

/// Fills `state` for an op whose result type follows from its operands.
void buildAlignedOp(OpBuilder &builder, OperationState &state,
                    ValueRange operands, ArrayRef<NamedAttribute> attributes);
/// The same, for an op known by its name.
Value createAlignedOp(OpBuilder &builder, Location loc, StringRef name,
                      ValueRange operands,
                      ArrayRef<NamedAttribute> attributes = {});
LogicalResult verifyAlignedOp(Operation *op);
bool hasProvenShapes(Operation *op);
OpFoldResult foldElementwise(Operation *op, ArrayRef<Attribute> operands);

// These serve upstream's interfaces for the shape and the type of a result.
LogicalResult inferShape(OperationName name, std::optional<Location> loc,
                         ValueShapeRange operands, DictionaryAttr attributes,
                         OpaqueProperties properties,
                         SmallVectorImpl<ShapedTypeComponents> &shapes);
LogicalResult inferType(OperationName name, std::optional<Location> loc,
                        ValueRange operands, DictionaryAttr attributes,
                        OpaqueProperties properties,
                        SmallVectorImpl<Type> &types);
bool areCompatibleResults(TypeRange lhs, TypeRange rhs);
LogicalResult reifySizes(OpBuilder &builder, Operation *op,
                         ReifiedRankedShapedTypeDims &shapes);
LogicalResult reifyShapeTensor(OpBuilder &builder, Operation *op,
                               ValueRange operands,
                               SmallVectorImpl<Value> &shapes);

/// The constants that laws speak of. On integers the two zeros are one.
enum class Special : uint8_t { Zero, NegativeZero, One, AllOnes };

namespace trait {

template <typename Op>
struct ShapeChecked : OpTrait::TraitBase<Op, ShapeChecked> {
  Speculation::Speculatability getSpeculatability() {
    return hasProvenShapes(this->getOperation()) ? Speculation::Speculatable
                                                 : Speculation::NotSpeculatable;
  }
};

template <typename Op>
struct Elementwise : OpTrait::TraitBase<Op, Elementwise> {
  FailureOr<Alignment> align(ArrayRef<int64_t> ranks, ErrorEmitter emitError) {
    return static_cast<Op *>(this)->getBroadcastMode().align(ranks, emitError);
  }
  Type inferElementType() {
    // The first operand may be a condition, and the last a real factor.
    OperandRange operands = this->getOperation()->getOperands();
    Type first = getElementTypeOrSelf(operands.front());
    return Op::resultElement(isa<ComplexType>(first)
                                 ? first
                                 : getElementTypeOrSelf(operands.back()));
  }
  static OpFoldResult foldTrait(Operation *op, ArrayRef<Attribute> operands) {
    return foldElementwise(op, operands);
  }
};

// OpBase.td explains the rest.
template <typename Op>
struct InfersShape : OpTrait::TraitBase<Op, InfersShape> {};
template <typename Op>
struct InfersType : OpTrait::TraitBase<Op, InfersType> {};

template <Special>
struct LeftNeutral {
  template <typename Op>
  struct Impl : OpTrait::TraitBase<Op, Impl> {};
};
template <Special>
struct RightNeutral {
  template <typename Op>
  struct Impl : OpTrait::TraitBase<Op, Impl> {};
};
template <Special>
struct LeftAbsorbing {
  template <typename Op>
  struct Impl : OpTrait::TraitBase<Op, Impl> {};
};
template <Special>
struct RightAbsorbing {
  template <typename Op>
  struct Impl : OpTrait::TraitBase<Op, Impl> {};
};
template <typename Op>
struct Cancels : OpTrait::TraitBase<Op, Cancels> {};
template <typename Op>
struct Reorders : OpTrait::TraitBase<Op, Reorders> {};
template <typename Op>
struct Idempotence : OpTrait::TraitBase<Op, Idempotence> {};
template <typename Op>
struct IntegerIdempotence : OpTrait::TraitBase<Op, IntegerIdempotence> {};
template <typename Op>
struct SelfInverse : OpTrait::TraitBase<Op, SelfInverse> {};
template <typename Op>
struct Even : OpTrait::TraitBase<Op, Even> {};
template <typename Op>
struct Rounding : OpTrait::TraitBase<Op, Rounding> {};
template <typename Op>
struct TakesRealOperand : OpTrait::TraitBase<Op, TakesRealOperand> {};

} // namespace trait
} // namespace mlir::cwise

#include "cwise/IR/AttrInterfaces.h.inc"
#include "cwise/IR/OpInterfaces.h.inc"

#endif // CWISE_IR_INTERFACES_H
