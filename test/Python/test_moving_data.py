"""NumPy's functions that join, pad, index, make and scan arrays, compiled under `strict=True`."""

import numpy as np
import pytest
from scipy import special

import cwise
from support import assert_matches, check, counting, uniform

KNOTS = np.array([0.6, 0.9, 1.0, 1.4, 1.9])


def store(x, key, value):
    x = x.copy()
    x[key] = value
    return x


def add_at(x, key, value, ufunc=np.add):
    x = x.copy()
    ufunc.at(x, key, value)
    return x


def scale_masked(x, y, i):
    z = x * 1
    z[y > 1] *= 2
    z[y < 1] = np.sqrt(x[y < 1]) + 1
    return z


def fill_inside(x, y, i):
    z = np.zeros(x.shape)
    z[1:-1, 1:-1] = x[2:, 1:-1] - y[:-2, 1:-1]
    return z


# Each takes two matrices of floats, and a vector of indices that suit either axis.
EXACT = {
    "reshape": lambda x, y, i: (x + y).reshape(-1, 2, 2) * 2,
    "reshape across axes": lambda x, y, i: x.reshape(x.shape[1], -1) + 1,
    "ravel": lambda x, y, i: (x * y).ravel()[1:] - 1,
    "ravel in C order": lambda x, y, i: x.ravel("C") + y.reshape(2, -1, order="C").ravel(),
    "ravel of a transpose": lambda x, y, i: x.T.ravel() + 1,
    "pooling": lambda x, y, i: x.reshape(len(x) // 2, 2, -1, 2).max(axis=(1, 3)),
    "concatenate": lambda x, y, i: np.concatenate([x + 1, y[:1], x * y]),
    "concatenate and promote": lambda x, y, i: np.concatenate((x[0], i), axis=-1) * 2,
    "concatenate flat": lambda x, y, i: np.concatenate([x, y[0]], axis=None),
    "stack": lambda x, y, i: np.stack([x, -y, x * y], axis=-1),
    "vstack and hstack": lambda x, y, i: np.hstack([np.vstack([x, y[0]]), np.vstack([y, x[1]])]),
    "column_stack": lambda x, y, i: np.column_stack([x[0], y[1]]),
    "append": lambda x, y, i: np.append(x, 3.0),
    "split": lambda x, y, i: np.subtract(*np.split(x * y, 2, axis=1)),
    "array_split": lambda x, y, i: [part + 1 for part in np.array_split(x, 5)],
    "array of arrays": lambda x, y, i: np.array([x + 1, y]) * 2,
    "pad": lambda x, y, i: np.pad(x * 2, 1),
    "pad with a value": lambda x, y, i: np.pad(x, ((0, 2), (3, 1)), constant_values=7) + 1,
    **{
        f"pad {mode}": lambda x, y, i, mode=mode: np.pad(x + y, (2, 11), mode) * 2
        for mode in ("edge", "reflect", "symmetric", "wrap")
    },
    "roll": lambda x, y, i: np.roll(x * y, (1, -2), (0, 1)) - x,
    "roll flat": lambda x, y, i: np.roll(x, 5) + y,
    "flip": lambda x, y, i: np.flip(x * y, 1) + np.flipud(x) + np.fliplr(y),
    "tile": lambda x, y, i: np.tile(x + 1, (2, 1, 3)),
    "repeat": lambda x, y, i: np.repeat(x + 1, 3, axis=1),
    "repeat flat": lambda x, y, i: x.repeat(2),
    "diff": lambda x, y, i: np.diff(np.sqrt(x), 2, axis=0),
    "diff with ends": lambda x, y, i: np.diff(x, prepend=0, append=y[:, :1]),
    "gradient": lambda x, y, i: np.gradient(x * y, 0.5),
    "gradient of integers": lambda x, y, i: np.gradient(i),
    "cross": lambda x, y, i: np.cross(x[:, :3], y[0, 1:4]),
    "arange": lambda x, y, i: x * np.arange(x.shape[1]) + np.arange(1, len(x) + 1)[:, None],
    "arange of floats": lambda x, y, i: np.arange(0.5, len(x), 0.3) + x[0, 0],
    "linspace": lambda x, y, i: x + np.linspace(-1, 2.5, x.shape[1]),
    "ogrid": lambda x, y, i: x + np.subtract(*np.ogrid[: len(x), : x.shape[1]]),
    "mgrid": lambda x, y, i: x + np.mgrid[: len(x), : x.shape[1]],
    "meshgrid": lambda x, y, i: np.subtract(*np.meshgrid(x[0], y[:, 0])),
    "eye": lambda x, y, i: x + np.eye(*x.shape, k=1),
    "triangles": lambda x, y, i: np.tril(x, 1) - np.triu(y),
    "made inside": fill_inside,
    "index rows": lambda x, y, i: (x + y)[i] * 2,
    "index columns": lambda x, y, i: x[:, i].max(0),
    "index points": lambda x, y, i: x[i[:, None], i] + 1,
    "index apart": lambda x, y, i: x[:, None, :][i, :, -i] + 1,
    "index a constant table": lambda x, y, i: KNOTS[i] * 2,
    "take": lambda x, y, i: np.take(x, i, axis=1) + x.take(i),
    "take in other modes": lambda x, y, i: (
        x.take(i * 99, mode="wrap") - x.take(i * 99, mode="clip")
    ),
    "take_along_axis": lambda x, y, i: np.take_along_axis(x, y.argmax(1, keepdims=True), 1),
    "store at indices": lambda x, y, i: store(x, i, y[0]),
    "store at points": lambda x, y, i: store(x, (i, i), i),
    "add.at": lambda x, y, i: add_at(x, i, y[1]),
    "subtract.at": lambda x, y, i: add_at(i, i, 2, np.subtract),
    "bincount": lambda x, y, i: np.bincount(abs(i), minlength=9),
    "bincount without a length": lambda x, y, i: np.bincount(abs(i), x[0, :1].repeat(len(i))),
    "interp": lambda x, y, i: np.interp(x, KNOTS, KNOTS**2, left=-1),
    "interp by search": lambda x, y, i: np.interp(x, np.arange(x.size) / 16, y.ravel()),
    "store through a mask": lambda x, y, i: store(x, y > 1, 0),
    "store through a mask of rows": lambda x, y, i: store(x, y[:, 0] > 1, y[0]),
    "store through a mask of columns": lambda x, y, i: store(x, (slice(None), y[0] > 1), 0),
    "store through a mask and dots": lambda x, y, i: store(x[0], (y[0] > 1, ...), 1),
    "update through a mask": scale_masked,
    "argmax": lambda x, y, i: (np.argmax(x - y), x.argmin(0), np.argmax(i, keepdims=True)),
    "running extrema": lambda x, y, i: np.maximum.accumulate(x) - np.minimum.accumulate(y, 1),
    "cumsum of integers": lambda x, y, i: (np.cumsum(x > 1, 1), i.cumprod(), np.cumsum(i)),
    "nan extrema": lambda x, y, i: np.nanmax(np.sqrt(x - 0.7), 0) - np.nanmin(np.sqrt(y - 1)),
    "nanargmax": lambda x, y, i: np.nanargmax(np.sqrt(x - 0.7), 1),
    "where and initial": lambda x, y, i: x.max(1, where=y > 1, initial=1.5),
    "any where": lambda x, y, i: np.any(x > 1.5, 0, where=y > 1),
    "outer": lambda x, y, i: np.outer(x[0], y[:, 1]),
}
# These add or multiply in an order of their own.
ROUNDED = {
    "prod": lambda x, y, i: (np.prod(x, 1), y.prod(), np.multiply.reduce(x, initial=2)),
    "cumsum": lambda x, y, i: (np.cumsum(x * y, 1), x.cumsum(0), np.cumsum(y)),
    "cumprod": lambda x, y, i: np.cumprod(x, -1) + np.add.accumulate(y),
    "sum where": lambda x, y, i: x.sum(0, where=y > 1, initial=3) + np.mean(x, where=y > 1),
    **{
        f.__name__: lambda x, y, i, f=f: f(np.sqrt(x - 0.7), axis=1)
        for f in (np.nansum, np.nanprod, np.nanmean, np.nanvar, np.nanstd, np.nancumsum)
    },
    "average": lambda x, y, i: np.average(x, 1, y[0]) + np.average(x, weights=y),
    "norm": lambda x, y, i: np.linalg.norm(x, axis=1) + np.linalg.norm(y) + np.linalg.norm(i, 1),
    "norms of vectors": lambda x, y, i: [np.linalg.norm(x, p, 1) for p in (0, -1, 3, 0.5)],
    "norms of a matrix": lambda x, y, i: [np.linalg.norm(x, p) for p in (1, -1, np.inf, -np.inf)],
    "softmax": lambda x, y, i: special.softmax(x * y, axis=1),
    "logsumexp": lambda x, y, i: special.logsumexp(x * 300, axis=0),
    "matmul": lambda x, y, i: x[:, :3] @ y[:3, :3],
    "dot": lambda x, y, i: np.dot(x[:, :2], y[0, :2]) + np.inner(x[:, :4], y[1, :4]),
    "einsum": lambda x, y, i: np.einsum("ij,ij->i", x[:, :3], y[:, :3]),
}
CASES = EXACT | ROUNDED


def make_arguments(rows, columns):
    indices = np.array([3, -1, 0, 3, 2, -4, 1])
    return uniform(rows, columns), uniform(rows, columns, seed=1), indices


@pytest.mark.parametrize("name", CASES)
def test_compiled(target, name):
    check(
        CASES[name], *make_arguments(6, 8), ulps=None if name in EXACT else 16, target=target.name
    )


@pytest.mark.parametrize("name", CASES)
def test_between_steps_of_python(name):
    """The list makes the function run, and so each step is put off by itself."""
    seen = []

    def function(*arrays):
        seen.append(None)
        return CASES[name](*arrays)

    # Here `x[mask]` must be a real array, whose length only NumPy can tell.
    for strict, rows in ((name != "update through a mask", 10), (False, 20_000)):
        ulps = None if name in EXACT else 2 * rows
        check(function, *make_arguments(rows, 12), ulps=ulps, strict=strict)


@pytest.mark.parametrize("name", ["pooling", "pad reflect", "gradient", "index rows", "linspace"])
def test_one_program_serves_every_size(name):
    jitted, traces = counting(CASES[name], strict=True)
    for shape in ((6, 8), (10, 14), (40, 6)):
        arguments = make_arguments(*shape)
        assert_matches(jitted(*arguments), CASES[name](*arguments))
    assert len(traces) == 1


ONE_PROGRAM = {
    "order F": lambda x: x.ravel("F") - x.flatten("F") * x.reshape(2, -1, order="F").ravel(),
    "a copy": lambda x: store(x.reshape(-1, copy=True), 0, 5) + x.ravel(),
    "add.at of a number": lambda x: add_at(x, np.array([0, 0, 2]), 0.5),
}


@pytest.mark.parametrize("name", ONE_PROGRAM)
def test_options(name):
    check(ONE_PROGRAM[name], uniform(4, 6, dtype=np.float32))


@pytest.mark.parametrize("size", [8, 200_000])
def test_add_at_rounds_each_number_as_numpy_does(size):
    jitted, x = cwise.jit(add_at), uniform(size, dtype=np.float32)
    for number in (0.5, 0.1, 1, 2**24 + 1):
        assert_matches(
            jitted(x, np.arange(size) // 2, number), add_at(x, np.arange(size) // 2, number)
        )


def copy_by_another_step(x):
    x[::2] = x[: len(x) // 2]


def copy_a_row_to_a_column(x):
    square = x[:400].reshape(20, 20)
    square[:, 5] = square[3]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("size", [400, 200_000])
@pytest.mark.parametrize("function", [copy_by_another_step, copy_a_row_to_a_column])
def test_an_unbuffered_copy_reads_what_numpy_does(function, size, strict):
    check(function, uniform(size), strict=strict)


@pytest.mark.parametrize("k", [2**63 - 1, -(2**63) + 600])
def test_a_far_diagonal(k):
    check(lambda x, k: (np.tril(x, k), np.triu(x, k)), uniform(500, 500), k, strict=False)


REFUSED = {
    "an initial NaN": lambda i: i.max(initial=np.float64("nan")),
    "a large initial value": lambda i: i.astype(np.int8).max(initial=np.int64(300)),
    "a negative minlength": lambda i: np.bincount(i, minlength=-1),
    "a fractional minlength": lambda i: np.bincount(i, minlength=1.5),
    "take along a tuple": lambda i: np.take(i, i, axis=(0,)),
    "diff along a tuple": lambda i: np.diff(i, axis=(0,)),
    "concatenate along a bool": lambda i: np.concatenate([i[None], i[None]], axis=True),
    "norm along a list": lambda i: np.linalg.norm(i, axis=[0]),
    "pad by a bool": lambda i: np.pad(i, True),
}


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("name", REFUSED)
def test_what_numpy_refuses_is_refused(name, strict):
    indices = np.arange(100_000)
    with pytest.raises((OverflowError, TypeError, ValueError)) as expected:
        REFUSED[name](indices)
    with pytest.raises((expected.type, cwise.TraceError) if strict else expected.type):
        cwise.jit(REFUSED[name], strict=strict)(indices)


def test_a_derivative_raises_what_numpy_does():
    pick = cwise.grad(lambda x: x[np.nanargmax(x)])
    assert pick(np.array([1.0, np.nan, 3.0])).tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="All-NaN"):
        pick(np.full(3, np.nan))
    weigh = cwise.grad(lambda x, weights: np.average(x, weights=weights))
    assert weigh(np.ones(2), np.array([1.0, 3.0])).tolist() == [0.25, 0.75]
    with pytest.raises(ZeroDivisionError):
        weigh(np.ones(2), np.array([1.0, -1.0]))


@pytest.mark.parametrize("minlength", [0, 2, 9])
def test_the_gradient_of_bincount_finds_its_length(minlength):
    gradient = cwise.grad(lambda x, i: (np.bincount(i, x, minlength) ** 2).sum())
    assert gradient(np.arange(4.0), np.array([0, 1, 3, 3])).tolist() == [0, 2, 10, 10]


def write_then_index(x, i):
    x += 1
    return x[i] * 2


def store_in_place(x, i):
    x[i] = 5.0


BAD_INDICES = {
    "read": lambda x, i: x[i] + 1,
    "unused": lambda x, i: (x[i], x + 1)[1],
    "unselected": lambda x, i: np.where(i < 0, x[i], 0),
    "sliced away": lambda x, i: x[i][:1] + 1,
    "take": lambda x, i: np.take(x * 2, i),
    "after a write": write_then_index,
    "store": store_in_place,
    "add.at": lambda x, i: np.add.at(x, i, 1.0),
}


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("size", [8, 200_000])
@pytest.mark.parametrize("name", BAD_INDICES)
def test_a_bad_index_is_numpys_error_and_writes_what_numpy_does(name, size, strict):
    jitted = cwise.jit(BAD_INDICES[name], strict=strict)
    good = np.arange(size)[::-1].copy()
    bad = store(good, size // 2, size)
    outcomes = []
    for function in (BAD_INDICES[name], jitted):
        x = uniform(size)
        function(x, good)
        with pytest.raises(IndexError) as raised:
            function(x, bad)
        outcomes.append((str(raised.value), x, function(x, good)))
    assert_matches(*outcomes)


def test_a_bad_index_leaves_out_as_it_was():
    look_up = cwise.jit(lambda x, i: x[i] * 2)
    x, indices, out = uniform(100_000), np.arange(100_000), np.zeros(100_000)
    look_up(x, indices, out=out)
    with pytest.raises(IndexError):
        look_up(-x, indices + 1, out=out)
    assert_matches(out, x * 2)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.nanmean(x * np.nan) + 1,
        lambda x: np.nanmax(x * np.nan) + 1,
        lambda x: np.mean(x, where=x < 0) + 1,
    ],
)
def test_numpy_still_warns_of_nothing_to_reduce(function):
    with pytest.warns(RuntimeWarning):
        assert np.isnan(cwise.jit(function)(uniform(200_000)))


@pytest.mark.parametrize(
    "name",
    [
        *("pooling", "concatenate", "stack", "pad reflect", "roll", "tile", "gradient", "cross"),
        *("index points", "add.at", "interp", "update through a mask", "cumprod", "matmul"),
    ],
)
def test_gradients(name):
    x, y, i = make_arguments(6, 8)

    def total(x):
        return np.sum(np.sin(np.asarray(CASES[name](x, y, i))))

    direction, step = uniform(6, 8, seed=2), 1e-7
    slope = (total(x + step * direction) - total(x - step * direction)) / (2 * step)
    assert np.sum(cwise.grad(total)(x) * direction) == pytest.approx(slope, rel=1e-5, abs=1e-5)


def diffuse(u, out):
    out[1:-1, :, 1:-1] = u[2:, :, 1:-1] + u[:-2, :, 2:] - u[1:-1, :, :-2]


@pytest.mark.parametrize("columns", [254, 515])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_stencils_that_exceed_the_caches(dtype, columns):
    """Their rows start at every alignment, and their stores bypass the caches."""
    u = uniform(60, 100_000 // columns, columns, dtype=dtype)
    check(diffuse, u, -u)
    check(lambda u: (u[1:, 1:, 2:] + u[:-1, 1:, :-2], u[1:, 1:, 2:] > 1, -u[1:, 1:, 2:]), u)
    # A costly body has one loop for a row's vectors and its ends.
    check(lambda u: np.sqrt(abs(u[1:, 1:, 2:])) / (u[:-1, 1:, :-2] / 3) / u[1:, 1:, 1:-1] / 7, u)
