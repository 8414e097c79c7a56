"""Prints a JAX function as StableHLO in generic form, for any number of rows and columns."""

import jax
from jax.interpreters.mlir import ir, make_ir_context


def gated_softmax(x: jax.Array) -> jax.Array:
    return jax.nn.softmax(jax.nn.silu(x))


matrix = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, columns"), "float32")
exported = jax.export.export(jax.jit(gated_softmax))(matrix)
with make_ir_context():
    print(ir.Module.parse(exported.mlir_module()).operation.get_asm(print_generic_op_form=True))
