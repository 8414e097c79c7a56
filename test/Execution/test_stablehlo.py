"""JAX's functions run from their StableHLO, and agree with JAX."""

import json
from pathlib import Path

import numpy as np
import pytest
import scipy.special

from harness import EXAMPLES, assert_close, assert_same
from oracle.elements import element_of

jax = pytest.importorskip("jax")

from jax.interpreters.mlir import ir, make_ir_context  # noqa: E402

from jax_functions import FUNCTIONS, SYMBOLIC  # noqa: E402

# JAX's own functions are good to a few ULP, and it may keep bfloat16 values wider.
TOLERANCES = {"f32": 2e-5, "complex<f32>": 2e-5, "bf16": 2e-2}


def get_stablehlo(function, *arguments):
    module = jax.jit(function, keep_unused=True).lower(*arguments).compiler_ir()
    return module.operation.get_asm(print_generic_op_form=True)


def assert_agrees(target, source, function, arguments):
    expected = [np.asarray(x) for x in jax.tree.leaves(jax.jit(function)(*arguments))]
    results = target.run(source, *arguments, results=len(expected))
    for index, (got, wanted) in enumerate(zip(results, expected, strict=True)):
        assert got.dtype == wanted.dtype
        if element_of(got) in TOLERANCES:
            tolerance = TOLERANCES[element_of(got)]
            assert_close(got, wanted, rtol=tolerance, atol=tolerance / 10, label=index)
        else:
            assert_same(got, wanted, label=index)


@pytest.fixture(autouse=True)
def in_32_bits():
    with jax.enable_x64(False):
        yield


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(target, name):
    function, *makers = FUNCTIONS[name]
    random = np.random.default_rng(0)
    arguments = [make(random) for make in makers]
    assert_agrees(target, get_stablehlo(function, *arguments), function, arguments)


def export(function, shapes):
    scope = jax.export.SymbolicScope()
    types = [
        jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape, scope=scope), np.float32)
        for shape in shapes
    ]
    text = jax.export.export(jax.jit(function))(*types).mlir_module()
    with make_ir_context():
        return ir.Module.parse(text).operation.get_asm(print_generic_op_form=True)


@pytest.mark.parametrize("name", SYMBOLIC)
def test_symbolic_shapes(target, name):
    function, *shapes = SYMBOLIC[name]
    source = export(function, shapes)
    random = np.random.default_rng(0)
    for sizes in ({"b": 1, "n": 1}, {"b": 5, "n": 37}):
        arguments = [
            random.uniform(-3, 3, eval(f"({shape},)", sizes)).astype(np.float32) for shape in shapes
        ]
        assert_agrees(target, source, function, arguments)


def test_sizes_that_an_export_rules_out_are_refused(cpu):
    source = export(lambda x, y: x + y, ["b", "b"])
    assert "inconsistency" in cpu.error(source, np.ones(3, np.float32), np.ones(1, np.float32))


def test_the_gradient_of_an_import(target):
    def function(x):
        return jax.nn.log_softmax(x)[::2] * jax.nn.silu(x.sum(0))

    x, cotangent = np.split(np.random.default_rng(0).normal(size=(9, 8)).astype(np.float32), [6])
    [got] = target.run(get_stablehlo(function, x), x, cotangent, flags=["--vjp"])
    assert_close(got, jax.vjp(function, x)[1](cotangent)[0], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("is_symbolic", [False, True])
def test_an_imported_softmax_makes_as_few_launches_as_ours(simulator, is_symbolic):
    x = np.ones((16, 512), np.float32)
    counters = Path(simulator.environment["PTXSIM_STATS"])

    def count_launches(source):
        counters.unlink(missing_ok=True)
        simulator.run(source, x)
        return sum("distinct_load_bytes" in json.loads(line) for line in counters.open())

    source = export(jax.nn.softmax, ["b, n"]) if is_symbolic else get_stablehlo(jax.nn.softmax, x)
    assert count_launches(source) == count_launches((EXAMPLES / "softmax.mlir").read_text()) == 1


def test_an_op_that_cannot_come_in_is_named(cpu):
    x = np.ones(4, np.float32)
    assert "'stablehlo.sort' op has no counterpart" in cpu.error(get_stablehlo(jax.lax.sort, x), x)


def test_the_pretty_form_is_told_the_way_to_the_generic_one(cpu):
    x = np.ones(4, np.float32)
    message = cpu.error(jax.jit(jax.nn.relu).lower(x).as_text(), x)
    assert "get_asm(print_generic_op_form=True)" in message


@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_scatters_that_combine_repeated_indices(cpu, dtype):
    def function(x, at):
        return x.at[at].max(x[::-1]), x.at[at].min(x[::-1]), x.at[at].multiply(x[::-1])

    x = np.random.default_rng(0).integers(0, 250, (6, 3)).astype(dtype)
    arguments = x, np.array([1, 1, 7, -1, 1, 5], np.int32)
    assert_agrees(cpu, get_stablehlo(function, *arguments), function, arguments)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_inverse_error_function_keeps_its_digits(cpu, dtype):
    small = np.geomspace(1e-30, 1, 4000)
    x = np.concatenate([small, small - 1, np.linspace(-1, 1, 4001), [1.5, np.nan]]).astype(dtype)
    with jax.enable_x64():
        [got] = cpu.run(get_stablehlo(jax.lax.erf_inv, x), x)
    assert_close(got, scipy.special.erfinv(x.astype(float)), rtol=4 * np.finfo(dtype).eps)
