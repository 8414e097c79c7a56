"""Complex numbers in reductions, scans, movement and gradients, in any layout."""

import numpy as np
import pytest

import oracle
from harness import Program, assert_close, assert_same, error_of, movement, values
from harness.commands import command
from harness.gradients import check_gradients, run_vjp
from oracle.elements import COMPLEX, array, join_parts, part_of

every_complex = pytest.mark.parametrize("element", COMPLEX)


@every_complex
@pytest.mark.parametrize("shape", [(3, 5), (130, 67), (2, 40_001), (5000, 3), (0, 4)])
def test_reductions(target, element, shape):
    """Whole parts add exactly, and units multiply exactly, in any order."""
    p = Program("dynamic")
    z = p.argument(values.small_integers(shape, element))
    turns = values.generator(shape).integers(0, 4, shape)
    units = p.argument(array([1, 1j, -1, -1j], element)[turns])
    every_axes = ([0], [1], [0, 1])
    p.check(target, *(p.reduce("reduce_sum", z, axes) for axes in every_axes), rtol=0)
    p.check(target, *(p.reduce("reduce_prod", units, axes) for axes in every_axes), rtol=0)


def test_long_sum_keeps_its_digits(target):
    p = Program()
    z = p.argument(np.full(300_000, 0.1 - 0.3j, np.complex64))
    p.check(target, p.reduce("reduce_sum", z, [0]), rtol=5e-7)


@every_complex
def test_one_factor_is_its_own_product(target, element):
    p = Program("dynamic")
    special = values.special(element)
    z = p.argument(special[:, None])
    for got in p.run(target, p.reduce("reduce_prod", z, [1]), movement.scan(p, "prod", z, 1)):
        assert_same(got.ravel(), special)


@every_complex
@pytest.mark.parametrize("shape", [(4, 3), (37, 70)])
def test_movement_and_scans(target, element, shape):
    p = Program("dynamic")
    z = p.argument(values.uniform(shape, element, -1, 1))
    indices = p.constant(np.array([1, -1, 0, 1]))
    picked = movement.gather(p, z, [indices], 1)
    p.check(
        target,
        picked,
        movement.iota(p, z, 1),
        movement.roll(p, z, 2, 1),
        movement.pad(p, z, "reflect", 1, 2, 0),
        movement.pad_with(p, z, 2 - 3j, [1, 0], [0, 2]),
        movement.concat(p, [z, p.op("conj", z)], 1),
        p.op("neg", movement.concat(p, [z, z], 0)),
        *(
            movement.scatter(p, name, z, [indices], picked, 1)
            for name in ("scatter", "scatter_add")
        ),
        *(
            movement.scan(p, name, z, axis, axis == 0)
            for name in ("sum", "prod")
            for axis in (0, 1)
        ),
    )


@every_complex
@pytest.mark.parametrize("shape", [(70, 3), (9, 40), (300, 257), (2, 3, 50)])
def test_layouts(target, element, shape):
    """Operands that are transposed, stretched along either end, real, and constant."""
    p = Program("dynamic")
    z = p.argument(values.uniform(shape, element))
    others = [
        p.argument(np.asfortranarray(values.uniform(shape, element, seed=1))),
        p.argument(values.uniform(shape[-1:], element)),
        p.argument(values.uniform((*shape[:-1], 1), element)),
        p.argument(values.uniform(shape[-1:], part_of(element))),
        p.constant(values.uniform(shape[-1:], element, seed=2)),
    ]
    for other in others:
        p.check(target, p.op("broadcast_mul", z, other))


@every_complex
@pytest.mark.parametrize("length", [5, 64, 1001])
def test_rows(target, element, length):
    p = Program("dynamic")
    z = p.argument(values.small_integers((7, length), element))
    centred = p.op("broadcast_sub", z, p.reduce("reduce_sum", z, [1], keepdims=True))
    largest = p.reduce("reduce_max", p.op("imag", centred), [1], keepdims=True)
    p.check(target, p.op("broadcast_div", centred, largest))


def test_product_of_a_long_row_with_its_use(target):
    p = Program("dynamic")
    turns = values.generator("long").integers(0, 4, (1, 400_003))
    units = p.argument(np.array([1, 1j, -1, -1j])[turns])
    product = p.reduce("reduce_prod", units, [1], keepdims=True)
    p.check(target, p.op("broadcast_add", units, product), rtol=0)


SCALARS = """
func.func @main(%s: complex<f64>, %z: tensor<?xcomplex<f64>>)
    -> (tensor<?xcomplex<f64>>, complex<f64>) {
  %c0 = arith.constant 0 : index
  %t = tensor.from_elements %s : tensor<complex<f64>>
  %y = cwise.broadcast_mul %z, %t
      : (tensor<?xcomplex<f64>>, tensor<complex<f64>>) -> tensor<?xcomplex<f64>>
  %first = tensor.extract %y[%c0] : tensor<?xcomplex<f64>>
  return %y, %first : tensor<?xcomplex<f64>>, complex<f64>
}
"""


@pytest.mark.parametrize(
    ("text", "number"),
    [("2", 2), ("12j", 12j), ("-1e-1J", -0.1j), ("1.5-2j", 1.5 - 2j), (" (-1 + 2e1j)", -1 + 20j)],
)
def test_scalars(target, text, number):
    literal = "dense<[(1.0, 2.0), (0.0, -1.0)]> : tensor<2xcomplex<f64>>"
    y, first = target.run(SCALARS, text, literal, results=2)
    assert y.tolist() == [(1 + 2j) * number, -1j * number]
    assert first == y[0]


@pytest.mark.parametrize("dtype", [">c16", "<c16"])
def test_files_and_printing(cpu, tmp_path, dtype):
    (tmp_path / "f.mlir").write_text(SCALARS)
    np.save(tmp_path / "z.npy", np.array([1.5 - 2j, 0.25j], dtype))
    flags = ["f.mlir", "--input=1", "--input=z.npy"]
    assert "[ 1.5-2.0j, 0.0+0.25j]" in command("cwise-run", *flags, cwd=tmp_path).stdout
    expectations = ["--expect=z.npy", "--expect=1.5+2j"]
    error = error_of(command("cwise-run", *flags, *expectations, cwd=tmp_path))
    assert "it is 1.5-2.0j, but 1.5+2.0j was expected" in error


def test_a_complex_number_is_no_float(cpu):
    source = "func.func @main(%x: f32) -> f32 { return %x : f32 }"
    assert "it is complex, but must be a f32" in cpu.error(source, "1+2j")


def list_differentiable(table):
    names = oracle.ops_taking(COMPLEX[1], table)
    return [name for name in names if oracle.result_element(name, COMPLEX[1]) != "i1"]


def test_gradients_of_unary_ops(target):
    p = Program()
    names = list_differentiable(oracle.UNARY)
    results = [p.op(x, p.argument(values.uniform(3, COMPLEX[1], seed=x))) for x in names]
    check_gradients(target, p, *results)


def test_gradients_of_binary_ops(target):
    p = Program("dynamic")

    def apply(name, *elements):
        shapes = zip([(2, 1), (2,)], elements, strict=True)
        operands = (p.argument(values.uniform(*pair, seed=name)) for pair in shapes)
        return p.op(f"broadcast_{name}", *operands)

    z = COMPLEX[1]
    results = [apply(name, z, z) for name in list_differentiable(oracle.BINARY)]
    results += [apply(name, *pair) for name in ("mul", "div") for pair in [(z, "f64"), ("f64", z)]]
    check_gradients(target, p, *results, apply("complex", "f64", "f64"))


def test_gradients_of_reductions_and_casts(target):
    p = Program()
    factors = values.uniform((3, 4), COMPLEX[1])
    factors[0, 1] = factors[1, 0] = factors[1, 2] = 0

    def make():
        return p.argument(factors)

    results = [p.reduce(f"reduce_{name}", make(), [1]) for name in ("sum", "prod")]
    results += [movement.scan(p, name, make(), 1) for name in ("sum", "prod")]
    results += [movement.gather(p, make(), [p.constant(np.array([2, 0, 2]))])]
    results += [p.cast(make(), "f64"), p.cast(p.argument(factors.real.copy()), COMPLEX[1])]
    check_gradients(target, p, *results)


def test_gradients_at_zero_and_infinity(cpu):
    """A kink gives 0, and a sum passes an infinite cotangent on as it is."""
    p = Program()
    zeros = [p.argument(np.zeros(1, complex)) for _ in range(4)]
    results = [p.op(name, z) for name, z in zip(("abs", "angle", "sign"), zeros, strict=False)]
    results.append(p.op("add", zeros[3], p.constant(np.ones(1, complex))))
    huge = join_parts(np.array([np.inf]), np.array([1.0]))
    *kinks, passed = run_vjp(cpu, p, results, [np.ones(1), np.ones(1), np.array([1j]), huge])
    assert_close(np.concatenate(kinks), [0, 0, 0], rtol=0)
    assert_same(passed, huge)
