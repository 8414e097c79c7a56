"""`--vjp` against finite differences in f64."""

import numpy as np
import pytest

import oracle
from harness import Program, assert_close, optimize, values
from harness.gradients import check_gradients, differentiable, smooth_operand
from harness.program import tensor_type
from oracle import BINARY, UNARY
from oracle.elements import array
from oracle.shapes import Dims, Equal, Numpy, Pdpd

both_styles = pytest.mark.parametrize("style", ["static", "dynamic"])

MODES = {
    "numpy": (Numpy(), (2, 1, 3), (4, 1)),
    "none": (Equal(), (2, 3), (2, 3)),
    "pdpd": (Pdpd(1), (2, 3, 2), (3, 1)),
    "dims": (Dims((0, 2)), (2, 3), (2, 2, 3)),
}


def arguments(program, *shapes):
    return [program.argument(values.uniform(s, "f64", seed=len(program.inputs))) for s in shapes]


def binary(program, name, shapes, prefix="", **options):
    operands = [program.argument(smooth_operand(name, s, i)) for i, s in enumerate(shapes)]
    return program.op(prefix + name, *operands, **options)


@both_styles
def test_unary_ops(target, style):
    p = Program(style)
    names = differentiable(UNARY)
    check_gradients(target, p, *(p.op(n, p.argument(smooth_operand(n, (11,)))) for n in names))


def test_pairwise_ops(target):
    p = Program("dynamic")
    check_gradients(target, p, *(binary(p, n, [(11,), (11,)]) for n in differentiable(BINARY)))


@both_styles
@pytest.mark.parametrize("mode", MODES)
def test_broadcast_ops(target, mode, style):
    rule, *shapes = MODES[mode]
    p = Program(style)
    names = differentiable(BINARY)
    check_gradients(target, p, *(binary(p, n, shapes, "broadcast_", mode=rule) for n in names))


@pytest.mark.parametrize("style", ["static", "dynamic", "odd_axes_dynamic", "unranked"])
def test_stretched_axes_are_summed(target, style):
    numpy_shapes = [((3, 4), (3, 4)), ((3, 4), (1, 4)), ((3, 1), (3, 4)), ((1, 1), (3, 4))]
    numpy_shapes += [((), (2, 3)), ((), ()), ((1, 1, 3), (3,)), ((1, 3), (2, 0, 1))]
    cases = [(Numpy(), *shapes) for shapes in numpy_shapes]
    cases += [
        (Pdpd(-1), (2, 3, 3), (3, 1)),
        (Pdpd(1), (2, 3), (3, 1, 1)),
        (Pdpd(0), (2, 3), (1, 1)),
    ]
    cases += [(Pdpd(0), (2, 3), (2, 3)), (Dims((1,)), (2, 3, 3), (3,)), (Dims(()), (), (2, 3))]
    p = Program(style)
    results = [p.op("broadcast_mul", *arguments(p, x, y), mode=mode) for mode, x, y in cases]
    check_gradients(target, p, *results)


@both_styles
def test_values_with_several_users(target, style):
    p = Program(style)
    x, y, z = arguments(p, (3, 1), (1, 4), (3, 4))
    shared = p.op("sin", p.op("broadcast_mul", x, y))
    total = p.op("broadcast_add", p.op("mul", shared, shared), p.op("broadcast_hypot", x, z))
    check_gradients(target, p, p.op("broadcast_div", total, p.op("cosh", y)))


@both_styles
def test_several_results(target, style):
    """Only floats take cotangents and get gradients, and an unused argument gets zeros."""
    p = Program(style)
    counts = p.argument(values.small_integers((4,), "i32"))
    x, y, _ = arguments(p, (3, 4), (4,), (2, 5))
    scaled = p.op("broadcast_mul", x, p.cast(counts, "f64"))
    constant = p.constant(array([1, 2], "f64"))
    less = p.op("broadcast_less", x, y)
    check_gradients(target, p, less, scaled, x, counts, scaled, constant, p.op("exp", y))


@both_styles
def test_select(target, style):
    p = Program(style)
    x, y, a, b = arguments(p, (3, 4), (3, 4), (4,), (2, 1, 1))
    mask = p.argument(array([[True], [False], [True]], "i1"))
    pairwise = p.op("select", p.op("less", x, y), p.op("square", x), y)
    check_gradients(target, p, pairwise, p.op("broadcast_select", mask, a, b))


@both_styles
@pytest.mark.parametrize("name", ["reduce_sum", "reduce_prod", "reduce_min", "reduce_max"])
def test_reductions(target, name, style):
    p = Program(style)
    cases = [(axes, keep) for axes in ([], [0], [2], [0, 2], [0, 1, 2]) for keep in (False, True)]
    results = [p.reduce(name, *arguments(p, (2, 3, 3)), axes, keep) for axes, keep in cases]
    check_gradients(target, p, *results)


@both_styles
def test_sum_to(target, style):
    p = Program(style)
    likes = [(3, 4), (1, 4), (3, 1), (4,), ()]
    check_gradients(target, p, *(p.sum_to(*arguments(p, (3, 4), like)) for like in likes))


def reshape(program, x, op, shape):
    """Expands a vector into a matrix, or collapses a matrix into a vector."""
    extents = f" output_shape {list(shape)}" if op == "expand_shape" else ""
    text = f"tensor.{op} {x.name} [[0, 1]]{extents} : {x.type} into {tensor_type(shape, x.element)}"
    actual = tuple(-1 if n is None else n for n in shape)
    return program.emit(text, x.element, shape, lambda data: data.reshape(actual), x)


def test_tensor_reshapes_and_casts(target):
    p = Program()
    x, y, z = arguments(p, (6,), (3,), (2, 3))
    product = p.op("broadcast_mul", reshape(p, x, "expand_shape", (2, 3)), y)
    dynamic = p.op("broadcast_mul", p.retype(product, (None, None)), z)
    loose = p.op("broadcast_mul", p.retype(z, (None, None)), p.retype(y, (None,)))
    flat = reshape(p, p.op("sin", loose), "collapse_shape", (None,))
    results = reshape(p, product, "collapse_shape", (6,)), p.retype(dynamic, (2, 3)), flat
    check_gradients(target, p, *results)


def test_casts(target):
    """A gradient returns to its argument's type, and none passes through an integer."""
    p = Program("dynamic")
    x, y, z = (p.argument(values.uniform(19, element)) for element in ("f16", "f64", "f32"))
    results = p.cast(x, "f64"), p.cast(y, "bf16"), p.cast(p.cast(z, "i32"), "f32")
    g = [values.uniform(19, result.element, seed=1) for result in results]
    gradients = target.run(p.text(*results), *p.inputs, *g, results=3, flags=["--vjp"])
    assert [gradient.dtype for gradient in gradients] == [data.dtype for data in p.inputs]
    for got, expected in zip(gradients, [g[0].astype("f2"), g[1], np.zeros(19)], strict=True):
        assert_close(got, expected, rtol=0)


def test_calls(target):
    source = """
      !t = tensor<?xf64>
      func.func private @product(%x: !t, %y: !t) -> (!t, tensor<?xi1>, !t) {
        %p = cwise.broadcast_mul %x, %y : (!t, !t) -> !t
        %negative = cwise.signbit %p : (!t) -> tensor<?xi1>
        return %p, %negative, %y : !t, tensor<?xi1>, !t
      }
      func.func private @twice(%x: !t, %y: !t) -> !t {
        %a:3 = call @product(%x, %y) : (!t, !t) -> (!t, tensor<?xi1>, !t)
        %b:3 = call @product(%a#0, %a#2) : (!t, !t) -> (!t, tensor<?xi1>, !t)
        return %b#0 : !t
      }
      func.func @main(%x: !t, %y: !t) -> !t {
        %r = call @twice(%x, %y) : (!t, !t) -> !t
        return %r : !t
      }"""
    x, y, g = values.uniform(19, "f64"), array([1.5], "f64"), values.uniform(19, "f64", seed=1)
    dx, dy = target.run(source, x, y, g, results=2, flags=["--vjp"])
    assert_close(dx, g * y * y, rtol=1e-14)
    assert_close(dy, 2 * y * np.sum(g * x), rtol=1e-12)


def second_order(target, program, results, cotangents, directions):
    """The gradients of `main_vjp` by the arguments, and then by the cotangents."""
    source = optimize(program.text(*results), "--cwise-vjp")
    inputs = [*program.inputs, *cotangents]
    flags = ["--entry=main_vjp", "--vjp"]
    return target.run(source, *inputs, *directions, results=len(inputs), flags=flags)


def test_second_derivatives_of_a_product(target):
    """With no zero, one, two and three. The mixed derivative of xyz by x and y is z."""
    x = np.array([[2.0, 3, 5], [2, 0, 5], [0, 0, 5], [0, 0, 0]])
    direction = np.broadcast_to([1.0, 10, 100], x.shape).copy()
    p = Program("dynamic")
    result = p.reduce("reduce_prod", p.argument(x), [1])
    got = second_order(target, p, [result], [np.ones(4)], [direction])[0]
    expected = [[10 * c + 100 * b, c + 100 * a, b + 10 * a] for a, b, c in x]
    assert_close(got, expected, rtol=1e-13)


def test_second_derivatives_of_unary_ops(target):
    names = [name for name in differentiable(UNARY) if name != "digamma"]
    p = Program()
    results = [p.op(name, p.argument(smooth_operand(name, (5,)))) for name in names]
    ones = [np.ones(5)] * len(names)
    gradients = second_order(target, p, results, ones, ones)
    step = 1e-4
    for i, (name, x) in enumerate(zip(names, p.inputs, strict=True)):
        below, at, above = (oracle.nearest(oracle.evaluate(name, x + h)) for h in (-step, 0, step))
        first, second = (above - below) / (2 * step), (above - 2 * at + below) / step**2
        assert_close(gradients[i], second, rtol=1e-4, atol=1e-6, label=name)
        assert_close(gradients[len(names) + i], first, rtol=1e-4, atol=1e-6, label=name)


@both_styles
def test_second_derivatives_through_a_broadcast(target, style):
    p = Program(style)
    result = p.op("broadcast_pow", *(p.argument(smooth_operand("log", s)) for s in [(3, 1), (4,)]))
    x, y = p.inputs
    g, u, v = (values.uniform(shape, "f64") for shape in [(3, 4), (3, 1), (4,)])
    dx, dy, dg = second_order(target, p, [result], [g], [u, v])
    mixed = x ** (y - 1) * (1 + y * np.log(x))
    by_x = g * (u * y * (y - 1) * x ** (y - 2) + v * mixed)
    by_y = g * (u * mixed + v * x**y * np.log(x) ** 2)
    assert_close(dx, by_x.sum(1, keepdims=True), rtol=1e-11)
    assert_close(dy, by_y.sum(0), rtol=1e-11)
    assert_close(dg, u * y * x ** (y - 1) + v * x**y * np.log(x), rtol=1e-11)


def test_gradient_sums_keep_their_bits_with_any_thread_count(cpu):
    p = Program("dynamic")
    x, y = values.uniform((11, 53, 41, 43)), values.uniform((53, 1, 1))
    result = p.op("broadcast_maximum", p.argument(x), p.argument(y))
    g = values.uniform(x.shape, seed=1)
    first, *others = (
        cpu.run(p.text(result), x, y, g, results=2, flags=["--vjp", f"--threads={n}"])
        for n in (1, 2, 7)
    )
    assert_close(first[0], np.where(x >= y, g, 0), rtol=0)
    sums = np.where(x < y, g, 0).sum((0, 2, 3), dtype=float)
    assert_close(first[1], sums.reshape(y.shape), rtol=1e-5, atol=1e-3)
    for other in others:
        assert [got.tobytes() for got in other] == [got.tobytes() for got in first]
