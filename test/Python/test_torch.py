"""PyTorch's tensors and its autograd."""

import weakref

import numpy as np
import pytest

import cwise
from support import uniform

torch = pytest.importorskip("torch")
axpy = cwise.jit(lambda a, b: a + 2 * b)


def variable(*shape):
    return torch.from_numpy(uniform(*shape)).requires_grad_()


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "bfloat16", "float32"])
def test_tensors_come_back_as_tensors(dtype):
    x = torch.arange(12).reshape(3, 4).to(getattr(torch, dtype))
    both = cwise.jit(lambda a, b: (a + 2 * b, a > b, a.max()))
    for a, b in [(x, x[0]), (x.T[1:], x[:, 1])]:
        torch.testing.assert_close(both(a, b), (a + 2 * b, a > b, a.max()), rtol=0, atol=0)
    assert axpy(x[:0], x[1, 1].expand(4)).shape == (0, 4)


def test_tensors_mix_with_arrays_and_are_written_in_place():
    x = torch.ones(3, dtype=torch.float64)
    assert axpy(np.arange(3.0), x, out=x) is x
    assert x.tolist() == [2, 3, 4]
    assert cwise.negative(torch._neg_view(x)).tolist() == [2, 3, 4]


def test_gradcheck():
    @cwise.jit
    def function(x, gain, scale, mask):
        e = np.exp((x - np.max(x, -1, keepdims=True)) * scale)
        return e / e.sum(-1, keepdims=True) * gain, {"odd": x[1:].T ** 2 * mask, "big": x > 1}

    def flat(x, gain):
        first, rest = function(x, gain, scale=0.5, mask=np.array([1.0, 0]))
        assert not rest["big"].requires_grad
        return first, rest["odd"]

    assert torch.autograd.gradcheck(flat, (variable(3, 4), variable(4)))
    assert torch.autograd.gradcheck(flat, (variable(3, 4).detach(), variable(4)))


def test_second_derivatives():
    function = cwise.jit(lambda x, y: np.sin(x * y) + x[::-1] ** 2)
    assert torch.autograd.gradgradcheck(function, (variable(2, 3), variable(3)))


def test_writes_and_autograd():
    @cwise.jit
    def step(w, gradient):
        w -= 0.5 * gradient

    w = torch.ones(2, requires_grad=True)
    stale = (w * w).sum()
    with pytest.raises(RuntimeError, match="torch.no_grad"):
        step(w, torch.ones(2))
    with torch.no_grad():
        step(w, torch.ones(2))
    assert w.tolist() == [0.5, 0.5]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        stale.backward()


def test_torch_functions_are_refused():
    with pytest.raises(cwise.TraceError, match="torch.*outside"):
        cwise.jit(lambda x: torch.exp(x))(torch.ones(2))


def test_backward_never_differentiates_another_function():
    captured = {"gain": 2.0}
    scaled = cwise.jit(lambda x: x * captured["gain"])
    noisy = cwise.jit(lambda x: x * np.random.default_rng().random(100))
    results = scaled(variable(100)), noisy(variable(100))
    captured["gain"] = 5.0
    for result in results:
        with pytest.raises(cwise.TraceError, match="pass those as arguments"):
            result.sum().backward()


@pytest.mark.parametrize(
    "function", [lambda x: x.var(), lambda x: x.transpose(0, 1), lambda x: x.max(0)[0]]
)
def test_methods_that_mean_something_else_in_torch(function):
    jitted = cwise.jit(function)
    jitted(np.ones((2, 2)))
    with pytest.raises(cwise.TraceError, match="one thing in PyTorch"):
        jitted(torch.ones(2, 2, dtype=torch.float64))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_what_would_lose_sight_of_the_call_is_refused():
    x, dual = torch.ones(2), torch.autograd.forward_ad
    with dual.dual_level(), pytest.raises(RuntimeError, match="forward-mode"):
        cwise.square(dual.make_dual(x, x))
    with pytest.raises(RuntimeError, match="torch.jit.trace"):
        torch.jit.trace(lambda x: cwise.square(x), x)
    with pytest.raises(TypeError, match="no memory of its own"):
        torch.func.functionalize(lambda x: cwise.square(x))(x)
    with pytest.raises(cwise.TraceError, match="an argument of type"):
        cwise.square(weakref.proxy(x))
