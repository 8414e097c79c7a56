"""`cwise.jit` on functions and modules that use PyTorch's API."""

import copy
import gc
import io
import weakref

import numpy as np
import pytest

import cwise
from support import counting, run_python

torch = pytest.importorskip("torch")

import torch.nn.functional as F  # noqa: E402
from torch import nn  # noqa: E402
from torch.testing import assert_close  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")


def normalize(x, gain):
    return F.softmax(x.float().pow(2).mean(dim=-1, keepdim=True) * x, dim=-1) * gain


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.norm = nn.Linear(6, 6), nn.BatchNorm1d(6)

    def forward(self, x):
        return F.dropout(F.gelu(self.norm(self.linear(x))) * x, 0.2, self.training)


def test_function_is_fused():
    x, gain = torch.randn(50, 40), torch.randn(40)
    jitted = cwise.jit(normalize)
    assert_close(jitted(x, gain), normalize(x, gain))
    report = jitted.explain(x, gain)
    (kernel,) = report.kernels
    assert normalize.__code__.co_firstlineno + 1 in [place[1] for place in kernel.locations]
    assert not report.steps


def test_elementwise_calls_are_one_program_without_dynamo():
    source = """
    import sys, torch, cwise
    import torch.nn.functional as F

    def function(x, y):
        same = x.float()
        same += 1
        return torch.where(x > 0, F.silu(x), y.clamp(max=0.5)).half().abs() * 2, F.gelu(y).relu()

    x, y = torch.randn(2, 50)
    ours, theirs = x.clone(), x.clone()
    report = cwise.jit(function).explain(ours, y)
    print(report.python_reason, "torch._dynamo" in sys.modules)
    torch.testing.assert_close((report.result, ours), (function(theirs, y), theirs))"""
    assert run_python(source) == "None False"


def test_warm_calls_still_heed_autograd_modes_and_views():
    function = cwise.jit(lambda x: torch.exp(x) * 2)
    x = torch.ones(3)
    for _ in range(3):
        assert_close(function(x), x.exp() * 2)
    assert function(x.clone().requires_grad_()).grad_fn
    assert_close(function(torch._neg_view(x)), (-x).exp() * 2)
    assert_close(torch.func.jvp(function, (x,), (x,))[1], x.exp() * 2)
    assert function(x.to("meta")).is_meta
    assert function(x[:0]).shape == (0,)
    with torch.inference_mode():
        assert function(x).is_inference()


def test_a_refused_proof_is_not_repeated():
    jitted, traces = counting(lambda x: x.mean(dim=0) * 2)
    for _ in range(3):
        assert jitted(torch.ones(2)) == 2
    assert len(traces) == 1


def test_strict_names_the_op_that_is_left():
    x = torch.randn(4, 4)
    assert_close(cwise.jit(normalize, strict=True)(x, x), normalize(x, x))
    with pytest.raises(cwise.TraceError, match=r"test_torch_jit.py:\d+: .* aten.mm"):
        cwise.jit(lambda x: F.softmax(x, 0) @ x, strict=True)(x)
    assert "Left to PyTorch: aten.mm" in str(cwise.jit(lambda x: x.softmax(0) @ x).explain(x))


def test_side_effects_branches_and_errors():
    log = []

    def function(x, y):
        log.append(len(log))
        z = F.softmax(x, dim=0) + y
        return z * 2 if z.sum() > 0 else z.sin()

    jitted, x = cwise.jit(function), torch.randn(5)
    with pytest.raises(RuntimeError, match="must match the size") as raised:
        jitted(x, x[:2])
    assert type(raised.value) is RuntimeError
    for y in (x.abs(), -9 - x.abs()):
        assert_close(jitted(x, y), function(x, y))
    assert log == [0, 1, 2, 3, 4]
    assert jitted.explain(x, x).kernels


def test_numpy_keeps_its_own_meaning():
    def function(x):
        return F.softmax(x, 0) * float(np.random.rand()) + torch.from_numpy(np.linalg.inv([[2.0]]))

    results = []
    for f in (cwise.jit(function), function):
        np.random.seed(0)
        results.append([f(torch.ones(3)) for _ in range(2)])
    assert_close(*results)


def train(model, x):
    torch.manual_seed(0)
    loss = model(x).square().mean()
    (slope,) = torch.autograd.grad(loss, x, create_graph=True)
    (loss + slope.square().sum()).backward()
    return loss, slope, [p.grad for p in model.parameters()], model.state_dict()


def test_module_shares_its_state():
    module, x = Block(), torch.randn(8, 6)
    eager, jitted = copy.deepcopy(module), cwise.jit(module)
    assert isinstance(jitted, Block)
    assert list(nn.Sequential(jitted).state_dict()) == list(nn.Sequential(eager).state_dict())
    for is_training in (True, False):
        results = []
        for model in (jitted, eager):
            torch.manual_seed(0)
            results.append(model.train(is_training)(x))
        assert_close(*results)
        assert module.training == is_training
    assert_close(module.state_dict(), eager.state_dict())
    assert jitted.explain(x).kernels

    torch.save(jitted, file := io.BytesIO())
    for other in (
        copy.deepcopy(jitted),
        torch.load(io.BytesIO(file.getvalue()), weights_only=False),
    ):
        assert other.linear.weight is not module.linear.weight
        assert_close(other(x), eager(x))


@pytest.mark.parametrize("is_training", [True, False])
def test_second_derivatives(is_training):
    """In training the graph draws random numbers, and writes to the norm's statistics."""
    module, x = Block().train(is_training), torch.randn(8, 6, requires_grad=True)
    eager = copy.deepcopy(module)
    assert_close(train(cwise.jit(module), x), train(eager, x), atol=1e-4, rtol=1e-4)


def test_scripted_module():
    module, x = nn.Linear(2, 2), torch.ones(2)
    assert_close(cwise.jit(torch.jit.script(module))(x), module(x))


def test_a_child_of_fork_does_not_wait_for_its_parents_threads():
    source = """
    import os, torch, cwise
    double, x = cwise.jit(lambda x: x + x), torch.ones(4_000_000)
    double(x)
    if os.fork() == 0:
        os._exit(int(double(x).numpy().max()))
    print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert run_python(source, timeout=100) == "2"


def test_module_can_be_changed_and_sliced():
    def make():
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(2, 2), nn.Softmax(0), nn.Linear(2, 3))

    def use(model):
        x = torch.ones(2)
        results = [model(x), model[:2](x)]
        for module in (model, model[0]):
            module.register_forward_hook(lambda module, args, result: result * 3)
            results.append(model(x))
        nn.utils.parametrize.register_parametrization(model[2], "weight", nn.Tanh())
        return [*results, model(x)]

    assert_close(use(cwise.jit(make())), use(make()))


def unused_result(jit):
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    jit(lambda x: (torch.sin(x) * 2, torch.log(x - 1) * 2))(x)[0].sum().backward()
    return x.grad


def result_of_a_result(jit):
    hidden, loss = jit(lambda x: (h := x.softmax(0), h.square().sum()))(
        torch.ones(2).requires_grad_()
    )
    return torch.autograd.grad(loss, hidden)


def argument_changed_before_backward(jit):
    x = torch.ones(3, requires_grad=True)
    y = x * 1
    y += jit(lambda y: torch.sin(y * 2) + 1)(y)
    return torch.autograd.grad(y.sum(), x)


def caught_error(jit):
    def function(x, index):
        try:
            return (x.softmax(0) * 2)[index]
        except IndexError:
            return x

    return [jit(function)(torch.ones(2), torch.tensor([at])) for at in (0, 5)]


def unused_draw(jit):
    torch.manual_seed(0)
    return jit(lambda x: (torch.rand(3), x.softmax(0) * 2)[1])(torch.ones(2)), torch.rand(1)


def new_default_dtype(jit):
    function, x = jit(lambda x: torch.sin(x) * 2), torch.tensor([1])
    first = function(x)
    try:
        torch.set_default_dtype(torch.float64)
        return first, function(x)
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize(
    "use",
    [
        *(unused_result, result_of_a_result, argument_changed_before_backward),
        *(caught_error, unused_draw, new_default_dtype),
    ],
)
def test_eager_behaviour_that_torch_compile_lacks(use):
    assert_close(use(cwise.jit), use(lambda function: function))


def test_a_result_does_not_keep_the_arguments():
    x = torch.randn(4, 4, requires_grad=True)
    argument = x * 2
    result = cwise.jit(normalize)(argument, x[0])
    reference = weakref.ref(argument)
    del argument
    result.sum().backward()
    gc.collect()
    assert reference() is None


class Decorated(Block):
    @cwise.jit
    def forward(self, x):
        return F.softmax(self.linear(x) * 2, dim=-1)


def test_method_under_autocast():
    module, x = Decorated(), torch.randn(8, 6)
    with torch.autocast("cpu"):
        assert_close(module(x), Decorated.forward.__wrapped__(module, x))
    assert module.forward.explain(x).kernels


def wrap(function):
    class Outer(nn.Module):
        def __init__(self):
            super().__init__()
            self.inner = function

        def forward(self, x):
            return function(x * 2) + 1

    return Outer()


JITTED = {
    "function": lambda: cwise.jit(lambda x: normalize(x, 3)),
    "operators": lambda: cwise.jit(lambda x: x * x + 1),
    "module": lambda: cwise.jit(Block().eval()),
    "method": Decorated,
    "numpy": lambda: cwise.jit(lambda x: np.exp(x - np.max(x, -1, keepdims=True)) + cwise.erf(x)),
}


@pytest.mark.parametrize("name", JITTED)
def test_inside_pytorchs_transformations(name):
    model, x = wrap(JITTED[name]()), torch.randn(2, 4, 6)
    expected = torch.stack([model(x[0]), model(x[1])])
    for backend in ("cwise", "aot_eager"):
        torch.compiler.reset()
        compiled = torch.compile(model, backend=backend, fullgraph=name != "numpy")
        assert_close(torch.stack([compiled(x[0]), compiled(x[1])]), expected)
    assert_close(torch.export.export(model, (x[0],)).module()(x[1]), expected[1])
    assert_close(torch.func.vmap(model)(x), expected)


@pytest.mark.parametrize("name", ["function", "numpy"])
def test_as_an_attribute_inside_torch_compile(name):
    class Holder(nn.Module):
        def forward(self, x):
            return self.function(x * 2) + 1

    model, x = Holder(), torch.randn(4, 6)
    model.function = JITTED[name]()
    assert_close(torch.compile(model, backend="cwise")(x), model(x))
