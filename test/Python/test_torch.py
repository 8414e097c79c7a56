"""PyTorch's tensors and its autograd."""

import weakref

import numpy as np
import pytest

import cwise
from support import uniform

torch = pytest.importorskip("torch")
pytest.importorskip("torch.fx.experimental.proxy_tensor")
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
    assert cwise.jit(lambda a, b: np.add(a, np.multiply(2, b)))(np.arange(3.0), x, out=x) is x
    assert x.tolist() == [2, 3, 4]
    assert cwise.negative(torch._neg_view(x)).tolist() == [2, 3, 4]


def test_gradcheck():
    @cwise.jit
    def function(x, gain, scale, mask):
        e = np.exp((x - np.max(x, -1, keepdims=True)) * scale)
        return e / e.sum(-1, keepdims=True) * gain, {"odd": x[1:].T ** 2 * mask, "big": x > 1}

    def flat(x, gain):
        first, rest = function(x, gain, scale=0.5, mask=torch.tensor([1.0, 0]))
        assert not rest["big"].requires_grad
        return first, rest["odd"]

    assert torch.autograd.gradcheck(flat, (variable(3, 4), variable(4)))
    assert torch.autograd.gradcheck(flat, (variable(3, 4).detach(), variable(4)))


def test_second_derivatives():
    function = cwise.jit(lambda x, y: np.sin(x * y) + np.flip(x, 0) ** 2)
    assert torch.autograd.gradgradcheck(function, (variable(2, 3), variable(3)))


def test_writes_and_autograd():
    @cwise.jit
    def step(w, gradient):
        w -= 0.5 * gradient

    w = torch.ones(2, requires_grad=True)
    stale = (w * w).sum()
    with pytest.raises(RuntimeError, match="leaf Variable"):
        step(w, torch.ones(2))
    with torch.no_grad():
        step(w, torch.ones(2))
    assert w.tolist() == [0.5, 0.5]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        stale.backward()


def test_backward_differentiates_the_function_that_ran():
    gain = 2.0
    scaled = cwise.jit(lambda x: x * gain)
    x = variable(100)
    result = scaled(x)
    gain = 5.0
    (result + scaled(x)).sum().backward()
    assert x.grad.tolist() == [7] * 100


def in_place_on_a_sum(x):
    total = other = x.sum()
    other += 1
    return total


UINT8, HALF = (
    torch.tensor([255, 3], dtype=torch.uint8),
    torch.tensor([1e-3, 0], dtype=torch.float16),
)
SQUARE = torch.arange(1.0, 5).reshape(2, 2)
OWN_MEANINGS = [
    (lambda x: x / 255, UINT8),
    (lambda x: x.sum() - 300, UINT8),
    (lambda x: x + 300, UINT8),
    (lambda x: x * 65536.0, HALF),
    (lambda x: x * 0.3, HALF.bfloat16()),
    (lambda x: x + 1 if x.dtype == torch.float16 and torch.is_tensor(x) else x, HALF),
    (lambda x: x * x[0, 0].double(), SQUARE),
    (lambda x: 7 / x, SQUARE * 0.37),
    (lambda x: x.var(), SQUARE),
    (lambda x: x.transpose(0, 1), SQUARE),
    (lambda x: x.max(0)[0], SQUARE),
    (lambda x: torch.exp(x) @ x, SQUARE),
    (in_place_on_a_sum, SQUARE),
]


@pytest.mark.parametrize(("function", "x"), OWN_MEANINGS)
def test_tensors_keep_pytorchs_meaning(function, x):
    torch.testing.assert_close(cwise.jit(function)(x), function(x), rtol=0, atol=0)


def test_what_means_the_same_is_one_program():
    def function(x, y):
        return (np.exp(x - x.max()) * 2 + y / 3).sum(-1, keepdims=True)

    assert cwise.jit(function).explain(SQUARE, SQUARE[0]).python_reason is None


def test_autograd_is_honoured_inside():
    class Reverse(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x * 1

        @staticmethod
        def backward(ctx, cotangent):
            return -cotangent

    def function(x):
        with torch.no_grad():
            constant = x * 2
        return (Reverse.apply(x) * constant + np.square(x)).sum()

    x = variable(3)
    cwise.jit(function)(x).backward()
    assert x.grad.tolist() == [0, 0, 0]


def test_pytorchs_transformations_see_through_the_call():
    x, cube = torch.full((2,), 2.0), cwise.jit(lambda x: x * x * x)
    cube(x)
    traced = torch.fx.experimental.proxy_tensor.make_fx(lambda x: cube(x))(x)
    assert traced(x + 1).tolist() == [27, 27]
    assert torch.func.jvp(cube, (x,), (x,))[1].tolist() == [24, 24]
    assert torch.func.vmap(cube)(x).tolist() == [8, 8]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pytorch_sees_numpys_functions_as_its_own_ops():
    x, dual = torch.full((2,), 3.0), torch.autograd.forward_ad
    function = cwise.jit(lambda x: np.sum(cwise.square(x) + np.maximum(x, 4), axis=-1))
    with dual.dual_level():
        assert dual.unpack_dual(function(dual.make_dual(x, x))).tangent == 36
    assert torch.jit.trace(lambda x: function(x), x)(x + 2) == 60
    assert torch.fx.experimental.proxy_tensor.make_fx(lambda x: function(x))(x)(x + 2) == 60
    assert torch.func.functionalize(function)(x) == 26
    assert torch.func.vmap(function)(torch.stack([x, x + 2])).tolist() == [26, 60]
    torch.testing.assert_close(torch.func.vmap(cwise.erf)(x), torch.erf(x))


def test_what_would_lose_sight_of_the_call_is_refused():
    x = torch.ones(2)
    with pytest.raises(RuntimeError, match="PyTorch has no op for safe_div"):
        torch.func.vmap(cwise.safe_div)(x, x)
    with pytest.raises(RuntimeError, match="make_fx"):
        torch.fx.experimental.proxy_tensor.make_fx(lambda x: cwise.vjp(cwise.square)(x, x))(x)
    with pytest.raises(cwise.TraceError, match="an argument of type"):
        cwise.square(weakref.proxy(x))


def unused_and_changed(jit):
    x, w = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
    h = x * 1
    h += jit(lambda h: h * 2)(h)
    first, second, same = jit(lambda x, w: (x * 2, w.detach() * 2, x))(x, w)
    (jit(lambda h, w: h * (w > 0))(h, w) + first).sum().backward()
    return x.grad.tolist(), w.grad, second.requires_grad, same is x


def test_autograd_joins_only_what_the_function_does():
    assert unused_and_changed(cwise.jit) == unused_and_changed(lambda f: f)
    in_numpy = cwise.jit(lambda a, b: a + np.square(b))
    assert in_numpy(variable(2), variable(2)).grad_fn.name() == "CwiseBackward"
