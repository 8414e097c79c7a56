cwise_tablegen(Ops.td
  Dialect.h.inc "-gen-dialect-decls -dialect=cwl"
  Dialect.cpp.inc "-gen-dialect-defs -dialect=cwl"
  Attributes.h.inc "-gen-attrdef-decls -attrdefs-dialect=cwl"
  Attributes.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=cwl"
  Ops.h.inc -gen-op-decls
  Ops.cpp.inc -gen-op-defs)
cwise_tablegen(Enums.td
  Enums.h.inc -gen-enum-decls
  Enums.cpp.inc -gen-enum-defs)
