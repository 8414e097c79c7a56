"""PyTorch's own API on CUDA tensors."""

import pytest

import cwise

torch = pytest.importorskip("torch")

from pytorch_cases import FUNCTIONS, MODELS  # noqa: E402


@pytest.fixture(autouse=True)
def gpu(hardware):
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    torch.compiler.reset()


def assert_close(got, expected):
    for x, y in zip(got, expected, strict=True):
        tolerance = 3e-2 if y.dtype == torch.bfloat16 else 2e-3
        torch.testing.assert_close(
            x, y, rtol=tolerance, atol=tolerance * (y.abs().max().item() + 1)
        )


@pytest.mark.parametrize("name", FUNCTIONS | MODELS)
def test_forward_and_backward(name):
    function, make_args = (FUNCTIONS | MODELS)[name]
    function = function().cuda() if name in MODELS else function
    args = [x.cuda().requires_grad_(x.is_floating_point()) for x in make_args()]

    def run(call):
        result = call(*args)
        return result, *torch.autograd.grad(result.square().sum(), args[0])

    assert_close(run(torch.compile(function, backend="cwise")), run(function))


@pytest.mark.parametrize(
    "function",
    [lambda x: torch.exp(x) * 2 + x, lambda x: (torch.softmax(x * 2, dim=1) * x).sum(dim=0)],
    ids=["one program", "captured"],
)
def test_streams_and_graphs(function):
    jitted, x = cwise.jit(function), torch.zeros(64, 512, device="cuda")
    jitted(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        # A kernel on any other stream would read the zeros.
        torch.cuda._sleep(10**8)
        x.normal_()
        assert_close([jitted(x)], [function(x)])
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        result = jitted(x)
    x.normal_()
    graph.replay()
    assert_close([result], [function(x)])
