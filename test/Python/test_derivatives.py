"""vjp, grad and value_and_grad."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import cwise
from support import assert_matches, counting, uniform


def loss(w, x):
    return ((w * x - 1) ** 2).sum()


def normalise(xp, x, gain):
    e = xp.exp(x - x.max(axis=-1, keepdims=True))
    return gain * (e - e.mean(0)) / e.std(axis=-1, keepdims=True)


def stencil(xp, x, gain):
    return (x[1:, ::-1] - x[:-1]).T * gain[:, None] + xp.hypot(x[0, 1], gain[-1])


def piecewise(xp, x, gain):
    return xp.where(x > 1, xp.sqrt(x) ** gain, xp.clip(x * gain, 0.8, 1.2)) + xp.exp2(x)


@pytest.mark.parametrize("function", [normalise, stencil, piecewise])
def test_vjp_agrees_with_jax(target, function):
    x, gain = uniform(4, 5), uniform(5)
    cotangent = uniform(*function(np, x, gain).shape, seed=1)
    with jax.enable_x64():
        expected = jax.vjp(lambda *a: function(jnp, *a), x, gain)[1](cotangent)
    got = cwise.vjp(cwise.jit(function, target=target.name))(np, x, gain, cotangent)
    assert_matches(got, tuple(map(np.asarray, expected)), ulps=64, atol=1e-13)


def test_vjp_sums_over_stretched_axes():
    got = cwise.vjp(np.subtract)(np.ones((1, 6)), np.ones((3, 4, 5, 1), "f"), np.ones((3, 4, 5, 6)))
    assert_matches(got, (np.full((1, 6), 60.0), np.full((3, 4, 5, 1), -6, "f")))


def test_vjp_counts_floats():
    def function(x, n, scale=2.0, mode="plain"):
        return x * n * scale, x > 0, -x

    x, n, ones = np.array([1.0, 2]), np.array([3, 4]), np.ones(2)
    vjp = cwise.vjp(function)
    assert_matches(vjp(x, n, ones, ones), (np.array([5.0, 7]),))
    assert_matches(vjp(x, n, ones, ones, scale=1.0), (np.array([2.0, 3]),))
    assert_matches(vjp(x, n, 1.0, ones, ones), (np.array([2.0, 3]), np.float64(11)))
    with pytest.raises(TypeError, match="then 2 cotangent"):
        vjp(x, n, ones)
    with pytest.raises(ValueError, match=r"cotangent has shape \(1,\)"):
        vjp(x, n, ones, np.ones(1))


def test_value_and_grad():
    w, x = np.array([1.0, 2], "f"), np.array([[3.0, 4], [5, 6]], "f")
    expected = (2 * (w * x - 1) * x).sum(0), 2 * (w * x - 1) * w
    assert_matches(cwise.value_and_grad(loss)(w, x), (loss(w, x), expected[0]))
    assert_matches(cwise.grad(loss, argnums=(0, 1))(w, x), expected)
    assert_matches(cwise.grad(loss, -1)(w, x), expected[1])


def test_gradient_of_containers_and_with_aux():
    def function(parameters, x):
        y = parameters["w"] * x + parameters["b"]
        return y.sum(), y

    x = np.array([1, 2], "f")
    got = cwise.grad(function, has_aux=True)({"w": np.ones(2, "f"), "b": 0.5, "unused": x}, x)
    assert_matches(got, ({"w": x, "b": np.float64(2), "unused": x * 0}, x + 0.5))


def test_derivatives_nest():
    assert cwise.grad(cwise.grad(lambda x: x**4))(2.0) == pytest.approx(48, rel=1e-14)

    @cwise.jit
    def step(w, x, rate):
        w -= rate * cwise.grad(loss)(w, x)

    w = np.zeros(2)
    step(w, np.array([1.0, 2]), 0.25)
    assert w.tolist() == [0.5, 1]


def test_gradient_through_assignment():
    def function(x):
        x[1:] = x[:-1] * 3
        return (x * np.arange(1.0, 4)).sum()

    x = np.ones(3)
    assert cwise.grad(function)(x).tolist() == [7, 9, 0]
    assert x.tolist() == [1, 1, 1]


def test_a_gradient_is_traced_once():
    jitted, traces = counting(loss)
    for size in (2, 3, 50):
        assert cwise.grad(jitted)(np.zeros(size), np.ones(size)).tolist() == [-2] * size
    assert len(traces) == 1


def test_what_has_no_gradient():
    x = np.full(2, 1.5)
    with pytest.raises(TypeError, match="one real float scalar"):
        cwise.grad(np.negative)(x)
    with pytest.raises(TypeError, match="holds no floats"):
        cwise.grad(loss)(np.arange(2), x)
    weighted = cwise.jit(lambda w, x: (w * cwise.trigamma(x)).sum())
    assert_matches(cwise.grad(weighted)(x, x), cwise.trigamma(x))
    with pytest.raises(cwise.CompileError, match="trigamma.* has no derivative"):
        cwise.grad(weighted, 1)(x, x)


def test_captured_values_are_read_on_each_call():
    c, rate = np.ones(3), 0.5
    both = cwise.value_and_grad(lambda x: (x * c).sum() * rate)
    both(np.ones(3))
    compiled = cwise._cache.get_program.cache_info().misses
    c *= 2
    rate = 3.0
    assert_matches(both(np.ones(3)), (np.float64(18), np.full(3, 6.0)))
    assert cwise._cache.get_program.cache_info().misses == compiled


def test_a_gradient_follows_branches_on_data():
    def shrink(x, data):
        total = np.zeros(x.shape)
        while np.abs(x).max() > 1:
            x = x / 2
        total += np.asarray(x) * np.median(data) * data[np.argmax(data)]
        return total.sum()

    data = np.array([1.0, 3.0, 2.0])
    slopes = [cwise.grad(shrink)(np.full(3, x), data)[0] for x in (0.5, 3.0)]
    assert slopes == [6, 1.5]


def swallowing(x):
    try:
        return np.median(x)
    except Exception:
        return x.sum()


@pytest.mark.parametrize(
    "function",
    [
        lambda x: float(x[0]) * x.sum(),
        lambda x: np.sort(x)[0],
        lambda x: np.array(x.tolist()).sum(),
        lambda x: np.linalg.det(np.diag(np.asarray(x))),
        swallowing,
    ],
)
def test_a_step_without_a_derivative_is_never_a_constant(function):
    with pytest.raises(cwise.TraceError, match=rf"^{__file__}:\d+: .*no derivative"):
        cwise.grad(function)(np.ones(3))


def multiplying_at(x, y):
    np.multiply.at(y, [0, 0], 1.0)
    return (x * y).sum()


def writing_behind_a_view(x, y):
    view = np.atleast_2d(y)
    y += 1
    return (x * view).sum()


def writing_to_a_twin(x, y):
    x += 1
    return (x * y).sum()


@pytest.mark.parametrize("function", [multiplying_at, writing_behind_a_view, writing_to_a_twin])
def test_a_write_that_would_be_lost_is_refused(function):
    x = np.ones(3)
    with pytest.raises(cwise.TraceError):
        cwise.grad(function)(x, x if function is writing_to_a_twin else x.copy())


def test_a_cache_that_is_filled_under_a_derivative_holds_real_arrays():
    cache = {}

    def weighted(x):
        if not cache:
            cache["weights"] = np.ones(3)
        return (x * cache["weights"]).sum() if type(x) is np.ndarray else None

    assert [cwise.grad(weighted)(np.ones(3)).tolist() for _ in range(2)] == [[1] * 3] * 2
    assert weighted(np.ones(3)) == 3
