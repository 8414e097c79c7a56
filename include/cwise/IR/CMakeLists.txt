cwise_tablegen(Dialect.td
  Dialect.h.inc "-gen-dialect-decls -dialect=cwise"
  Dialect.cpp.inc "-gen-dialect-defs -dialect=cwise")
cwise_tablegen(Interfaces.td
  AttrInterfaces.h.inc -gen-attr-interface-decls
  AttrInterfaces.cpp.inc -gen-attr-interface-defs
  OpInterfaces.h.inc -gen-op-interface-decls
  OpInterfaces.cpp.inc -gen-op-interface-defs)
cwise_tablegen(Attributes.td
  Attributes.h.inc "-gen-attrdef-decls -attrdefs-dialect=cwise"
  Attributes.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=cwise")
cwise_tablegen(ElementwiseOps.td
  ElementwiseOps.h.inc -gen-op-decls
  ElementwiseOps.cpp.inc -gen-op-defs)
cwise_tablegen(TensorOps.td
  TensorOps.h.inc -gen-op-decls
  TensorOps.cpp.inc -gen-op-defs)
cwise_tablegen(Enums.td
  Enums.h.inc -gen-enum-decls
  Enums.cpp.inc -gen-enum-defs)
cwise_tablegen(MovementOps.td
  MovementOps.h.inc -gen-op-decls
  MovementOps.cpp.inc -gen-op-defs)
