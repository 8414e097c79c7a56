//===- GenericForm.cpp - Parsing StableHLO without its dialect ------------===//

#include "cwise/Import/Passes.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace {
/// Accepts any op in generic form, and keeps attributes and types as text.
class GenericDialect : public Dialect {
public:
  GenericDialect(StringRef name, MLIRContext *context, TypeID id)
      : Dialect(name, context, id) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           NoneType::get(getContext()));
  }

  std::optional<ParseOpHook> getParseOperationHook(StringRef) const override {
    return ParseOpHook(refusePrettyForm);
  }

private:
  static ParseResult refusePrettyForm(OpAsmParser &parser, OperationState &) {
    return parser.emitError(parser.getNameLoc())
           << "cannot be read, since cwise takes StableHLO only in generic "
              "form; in JAX, print it by jax.jit(f).lower(*args).compiler_ir()"
              ".operation.get_asm(print_generic_op_form=True)";
  }
};

struct Stablehlo : GenericDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Stablehlo)
  static StringRef getDialectNamespace() { return "stablehlo"; }
  explicit Stablehlo(MLIRContext *context)
      : GenericDialect(getDialectNamespace(), context, resolveTypeID()) {}
};

struct Chlo : GenericDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Chlo)
  static StringRef getDialectNamespace() { return "chlo"; }
  explicit Chlo(MLIRContext *context)
      : GenericDialect(getDialectNamespace(), context, resolveTypeID()) {}
};
} // namespace

void cwise::registerGenericStablehlo(DialectRegistry &registry) {
  registry.insert<Chlo, Stablehlo>();
}
