//===- Dialect.cpp - The cwise dialect and its attributes -----------------===//

#include "cwise/IR/Dialect.h"
#include "cwise/IR/TensorOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::cwise;

#include "cwise/IR/AttrInterfaces.cpp.inc"
#include "cwise/IR/Dialect.cpp.inc"
#include "cwise/IR/Enums.cpp.inc"
#include "cwise/IR/OpInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "cwise/IR/Attributes.cpp.inc"

namespace {
struct CwiseInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void CwiseDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "cwise/IR/Attributes.cpp.inc"
      >();
}

void CwiseDialect::initialize() {
  registerAttributes();
  registerElementwiseOps();
  registerMovementOps();
  registerTensorOps();
  attachViewModels();
  addBytecodeInterface();
  addInterfaces<CwiseInliner>();
}

Operation *CwiseDialect::materializeConstant(OpBuilder &builder,
                                             Attribute value, Type type,
                                             Location loc) {
  auto elements = dyn_cast<DenseElementsAttr>(value);
  if (!elements || elements.getType() != type)
    return nullptr;
  return ConstantOp::create(builder, loc, elements);
}
