"""Complex arrays under the decorator, against NumPy and PyTorch."""

import numpy as np
import pytest

import cwise
import oracle
from cwise._trace import graph
from support import assert_matches, check, uniform
from test_ufuncs import UFUNCS, has_loop

every_complex = pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
ORDERING = {np.maximum, np.minimum, np.fmax, np.fmin}
ORDERING |= {np.less, np.less_equal, np.greater, np.greater_equal}


def draw(*shape, dtype=np.complex128, seed=0):
    re, im = (uniform(*shape, low=-2, seed=2 * seed + part) for part in range(2))
    return (re + 1j * im).astype(dtype)


def close(function, *args, **options):
    """NumPy may contract a product, and its functions are good to some ULP of the magnitude."""
    got, expected = cwise.jit(function, strict=True, **options)(*args), function(*args)
    for x, y in zip(got, expected, strict=True):
        assert (type(x), x.dtype, x.shape) == (type(y), y.dtype, y.shape)
        unit = np.finfo(y.dtype).eps if y.dtype.kind in "fc" else 0
        np.testing.assert_allclose(x, y, rtol=16 * unit, atol=16 * unit)


@every_complex
def test_ufuncs(dtype):
    z = draw(40, dtype=dtype)
    operands = z, draw(40, dtype=dtype, seed=1)
    ufuncs = [f for f in UFUNCS if f not in ORDERING and has_loop(f, operands[: f.nin])]
    assert len(ufuncs) > 40
    close(lambda *operands: [f(*operands[: f.nin]) for f in ufuncs], *operands)


def test_ordering_is_left_to_numpy():
    def function(z, w):
        return np.maximum(z * 2, w), z < w, z.max(), z.argmin(), np.clip(z, 0, 1)

    check(function, draw(20_000), draw(20_000, seed=1), strict=False)
    with pytest.raises(cwise.TraceError, match="complex"):
        cwise.jit(np.maximum, strict=True)(draw(3), draw(3))


def test_the_tracer_knows_the_ops_that_take_complex_numbers():
    tables = (oracle.UNARY, oracle.BINARY)
    taken = {name for table in tables for name in oracle.ops_taking("complex<f32>", table)}
    assert taken == graph.ON_COMPLEX - {"cast", "select"}


FUNCTIONS = {
    "promotion": lambda z, x: (z * x, x / z, x + 1j, 2j * x.astype("f"), z * 2, z + (x > 1)),
    "parts": lambda z, x: (z.real, z.imag + 1, np.real(z) * np.imag(z), x.imag, z.conj()),
    "polar": lambda z, x: (abs(z), np.angle(z), np.angle(x - 1), np.angle(z, deg=True) / 180),
    "powers": lambda z, x: (z**2, z**3, z**-2, z**0.5, z**x, 2**z, (1 + 1j) ** x),
    "mixing": lambda z, x: (z * np.exp(2j * np.pi * x), np.exp(-1j * x)),
    "reductions": lambda z, x: (z.sum(), z.mean(0), z[:3].prod(0), z.var(1), np.linalg.norm(z)),
    "scans": lambda z, x: (z.cumsum(1), z[:3].cumprod(0), np.diff(z)),
    "moves": lambda z, x: (z.T[::-1] + 0, np.pad(z, 1), np.concatenate([z, z]), z[[2, 0]]),
    "choices": lambda z, x: (np.where(x > 1, z, 0), np.round(z, 1), np.isclose(z, z * 1), z == x),
    "casts": lambda z, x: (x.astype("F"), z.astype("F"), z.astype(bool), np.nan_to_num(z)),
}


@every_complex
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name, dtype):
    close(FUNCTIONS[name], draw(5, 9, dtype=dtype), uniform(9, dtype=dtype(0).real.dtype))


def test_parts_are_views():
    def function(z, x):
        z.real += x
        part = z.imag
        z *= 2
        part[::2] = 0
        w = np.zeros_like(z)
        w.imag = z.real
        return part + 0, w

    for strict in (True, False):
        check(function, draw(30_000), uniform(30_000), strict=strict)


def test_python_numbers_vary_between_calls():
    def function(x, c):
        return np.exp(c * x), x + c.imag

    jitted, x = cwise.jit(function, strict=True), uniform(9)
    for c in (2j, -3j, 1 + 2j, 0.5, 0j):
        assert_matches(jitted(x, c), function(x, c), ulps=8)


@every_complex
def test_arrays_that_are_aligned_only_as_their_parts(dtype):
    part = dtype(0).real.dtype
    records = np.zeros(30_000, [("weight", part), ("z", dtype)])
    records["z"] = draw(30_000)
    shifted = uniform(60_001, dtype=part)[1:].view(dtype)
    for z in (records["z"], shifted):
        assert_matches(cwise.jit(lambda z: -z + z.conj() * 2)(z), -z + z.conj() * 2)


def test_array_api_functions():
    z = draw(7)
    for name in ("real", "imag", "conj", "abs", "sign", "sqrt", "angle"):
        assert_matches(getattr(cwise, name)(z), getattr(np, name)(z), ulps=8)
    with pytest.raises(TypeError, match="not supported for the input types"):
        cwise.floor(z)


DIFFERENTIATED = "exp expm1 log log1p log2 log10 sqrt sin cos tan sinh cosh tanh asin acos atan"
DIFFERENTIATED += " asinh acosh atanh abs angle real imag conj square reciprocal negative"


def test_gradients_are_pytorchs():
    torch = pytest.importorskip("torch")

    def loss(xp, z, w, x):
        terms = [getattr(xp, name)(z) for name in DIFFERENTIATED.split()]
        terms += [z * w, z / w, z**w, z * x, x / z, xp.exp(1j * x), z.prod(), z.cumsum(0)]
        terms += [z.cumprod(0), torch.sgn(z) if xp is torch else np.sign(z)]
        return sum(((k + 1j) * term * w).real.sum() for k, term in enumerate(terms))

    arrays = draw(6), draw(6, seed=1), uniform(6)
    tensors = [torch.tensor(x, requires_grad=True) for x in arrays]
    expected = torch.autograd.grad(loss(torch, *tensors), tensors)
    got = cwise.grad(lambda *arrays: loss(np, *arrays), argnums=(0, 1, 2))(*arrays)
    for x, y in zip(got, expected, strict=True):
        np.testing.assert_allclose(x, y.resolve_conj().numpy(), rtol=1e-11)


def test_a_gradient_needs_a_real_result():
    with pytest.raises(TypeError, match="one real float scalar"):
        cwise.grad(lambda z: z.sum())(draw(3))


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_other_libraries_arrays(library):
    xp = pytest.importorskip(library)
    z = xp.asarray(draw(9, dtype=np.complex64))
    for given in (z, z.conj()):
        got = cwise.negative(given)
        assert type(got) is type(z)
        assert got.tolist() == (-given).tolist()
