"""JAX's arrays."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import cwise


@pytest.mark.parametrize("dtype", [jnp.int32, jnp.bfloat16, jnp.float32])
@pytest.mark.parametrize("rows", [2, 20_000])
def test_arrays_come_back_as_jax_arrays(dtype, rows):
    x = (jnp.arange(4 * rows) % 9).astype(dtype).reshape(rows, 4)
    results = cwise.jit(lambda a, b: (a + 2 * b, a > b, a.max()))(x, x[0])
    for got, expected in zip(results, (x + 2 * x[0], x > x[0], x.max()), strict=True):
        assert isinstance(got, jax.Array)
        np.testing.assert_array_equal(got, expected, strict=True)


def test_they_are_never_written_to():
    x = jnp.ones(3)
    with pytest.raises(ValueError, match="read-only"):
        cwise.negative(x, out=x)
    assert x.tolist() == [1, 1, 1]


def test_operators_keep_jaxs_meaning():
    def rebinding(x):
        h = r = x * 2
        h += 1
        return h + r

    assert cwise.jit(rebinding)(jnp.full(2, 1.5)).tolist() == [7, 7]
    for function in (
        lambda x: x / 2,
        lambda x: x.sum() - 300,
        lambda x: x * 0.5,
        lambda x: x.at[0].set(9),
    ):
        x = jnp.arange(3, dtype=jnp.uint8)
        np.testing.assert_array_equal(cwise.jit(function)(x), function(x), strict=True)


def test_jaxs_transformations_see_through_the_call():
    cube = cwise.jit(lambda x: x * x * x)
    assert jax.grad(cube)(2.0) == 12
    assert jax.jit(cube)(jnp.ones(2)).tolist() == [1, 1]


def test_stablehlo_compiles_as_it_is():
    x = np.linspace(-3, 3, 12, dtype=np.float32).reshape(3, 4)
    module = jax.jit(jax.nn.softmax).lower(x).compiler_ir()
    softmax = cwise.compile(module.operation.get_asm(print_generic_op_form=True))
    np.testing.assert_allclose(softmax(x), jax.nn.softmax(x), rtol=1e-6)
