"""`torch.compile(backend="cwise")` against eager PyTorch."""

import copy

import pytest

from cwise import _cache
from support import explain_launches, run_python

torch = pytest.importorskip("torch")

import torch.nn.functional as F  # noqa: E402
from torch import nn  # noqa: E402

from cwise._torch import backend, partition  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()
    torch.manual_seed(0)


def compile_listing(function, **options):
    """The compiled function, and for each of its graphs the calls of partitions and of ops."""
    graphs = []

    def note(graph):
        targets = [x.target for x in graph.nodes if x.op == "call_function"]
        names = [x.__name__.partition(".")[0] for x in targets if not getattr(x, "is_view", False)]
        graphs.append([name for name in names if name not in ("getitem", "_unsafe_view")])

    def compile_graph(module, inputs):
        return backend.compile_with(partition.Options(), module, inputs, note)

    return torch.compile(function, backend=compile_graph, fullgraph=True, **options), graphs


def check(function, *args, exact=False, **options):
    compiled, graphs = compile_listing(function, **options)
    ours, theirs = copy.deepcopy(args), copy.deepcopy(args)
    bounds = {"rtol": 0, "atol": 0} if exact else {}
    got, expected = (compiled(*ours), ours), (function(*theirs), theirs)
    torch.testing.assert_close(got, expected, check_stride=True, equal_nan=True, **bounds)
    return graphs


def test_it_is_found_without_an_import():
    source = """
    import sys, torch
    assert "cwise" not in sys.modules
    print(torch.compile(lambda x: x * 2 + 1, backend="cwise")(torch.ones(2)).tolist())"""
    assert run_python(source) == "[3.0, 3.0]"


def test_importing_cwise_leaves_pytorch_alone():
    assert run_python("import sys, cwise; print('torch' in sys.modules)") == "False"


def test_options():
    x = torch.ones(2)
    assert torch.compile(lambda x: -x, backend="cwise", options={"take_all": True})(x)[0] == -1
    with pytest.raises(Exception, match=r"unknown options \['fast'\]"):
        torch.compile(lambda x: x + x, backend="cwise", options={"fast": True})(x)


def test_partitions_go_through_views_and_stop_at_products():
    def function(x, w):
        first, second = (x * 2).view(4, 2, 8).transpose(0, 1).chunk(2, -1)
        y = torch.cat((-second, first), -1).softmax(-1).cumsum(1) @ w
        return F.silu(y) * (y @ w) + torch.arange(8)

    graphs = check(function, torch.randn(4, 16), torch.randn(8, 8))
    assert graphs == [["partition", "mm", "mm", "partition"]]


def test_a_stored_tensor_is_joined_by_pytorch():
    def function(x, w):
        flat = torch.cat((x * 2, -x), -1).view(-1, 8)
        return flat @ w, flat.sum(0)

    assert check(function, torch.randn(2, 3, 4), torch.randn(8, 8)) == [
        ["partition", "mm", "partition"]
    ]


def test_gradient_of_selections_is_one_kernel():
    def function(x):
        return x[0].sin() * x[-1] + x[1]

    x = torch.randn(3, 40, 50, requires_grad=True)
    result, cotangent = torch.compile(function, backend="cwise")(x), torch.randn(40, 50)
    gradients = []
    launches = explain_launches(lambda: gradients.extend(torch.autograd.grad(result, x, cotangent)))
    torch.testing.assert_close(gradients[0], torch.autograd.grad(function(x), x, cotangent)[0])
    assert launches.count("launch over 3x") == 1


def test_what_pytorch_does_as_fast_is_left_to_it():
    def function(table, rows, w):
        return (F.embedding(rows, table) @ w + w) @ w

    graphs = check(function, torch.randn(9, 16), torch.randint(9, (16,)), torch.randn(16, 16))
    assert graphs == [["embedding", "mm", "add", "mm"]]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_narrow_floats_round_as_in_eager_mode(dtype):
    def function(x, y, k):
        return (x * 0.3 + y) / 0.7 - 0.3, x * k, k * x, (x + k) * y, (x * y).float() < 0.3, x**2 * y

    x, y = torch.randn(2, 4000).to(dtype)
    check(function, x, y, torch.tensor(0.3001), exact=True)


def test_promotion_and_wrapping():
    def function(u, i, b, x):
        casts = (x * 200).to(torch.uint8), (x * 200).to(torch.int8), (x * 99).to(torch.float8_e5m2)
        return (
            u / 255 + i,
            (u + 300) * b,
            (u - i) // 3,
            (b + b) * b,
            u.sum() - 300,
            *casts[:2],
            casts[2].float(),
        )

    u, i = torch.tensor([255, 3, 0], dtype=torch.uint8), torch.tensor([-7, 2, 5], dtype=torch.int16)
    check(function, u, i, i > 0, torch.tensor([-0.9, 0.2, 1.1]), exact=True)


def test_ops_that_come_only_from_tracing():
    def function(i):
        y = ((i << 2) + (i >> 1))[...].T.reshape(-1) + torch.arange(12)
        y[2:4] = torch.tensor([1.0, 2.0])
        return F.one_hot(y % 5, 5) * 2

    check(function, torch.arange(12).view(3, 4), exact=True)


def test_results_have_eager_strides():
    def function(x, y):
        return x * 2 + y, (y * 2 + x).contiguous(), (x + 1).permute(2, 0, 3, 1), (x * x).sum(0) + 1

    def move(x):
        pads = (F.pad(x, (1, 1, 1, 1), mode) for mode in ("reflect", "replicate", "constant"))
        normal = F.batch_norm(x.flatten(2), x[0, :, 0, 0], x[0, :, 0, 0].abs())
        return [y * 2 + 1 for y in (normal, *pads, x.roll(1, 1), x.roll(1), F.logsigmoid(x))]

    x = torch.randn(2, 3, 4, 5)
    check(function, x.contiguous(memory_format=torch.channels_last), x)
    check(move, x.contiguous(memory_format=torch.channels_last))


def test_results_are_pytorchs_own_tensors():
    result = torch.compile(lambda x: x * 2 + 1, backend="cwise")(torch.ones(2))
    assert result.resize_(4000)[:2].tolist() == [3, 3]


@pytest.mark.parametrize("dynamic", [True, None])
def test_a_new_size_compiles_nothing(dynamic):
    def function(x, gain):
        rows, length = x.shape
        y = F.layer_norm(x, (length,)) * gain[:length] / length
        return torch.cat((y[:, length // 2 :], y), 1).view(2 * rows // 2, -1).mean(0) + rows

    compiled, _ = compile_listing(function, dynamic=dynamic)
    misses = []
    for shape in [(3, 10), (5, 14), (8, 8), (100, 33), (2, 700)]:
        x, gain = torch.randn(shape, requires_grad=True), torch.randn(1000)
        got, expected = (f(x, gain) for f in (compiled, function))
        gradients = (torch.autograd.grad(y.square().sum(), x) for y in (got, expected))
        torch.testing.assert_close(
            *zip((got, expected), gradients, strict=True), atol=1e-4, rtol=1e-4
        )
        misses.append(_cache.get_program.cache_info().misses)
    assert len(set(misses[0 if dynamic else 1 :])) == 1


def test_a_size_may_happen_to_be_one_or_none():
    compiled, _ = compile_listing(lambda x: (x[2:] * 2).sum(0) + x[3:] * x[0], dynamic=True)
    for count in (6, 4, 3, 5):
        x = torch.randn(count, 3)
        torch.testing.assert_close(compiled(x), (x[2:] * 2).sum(0) + x[3:] * x[0])


def test_updates_are_written_in_place():
    def step(weights, mean, gradient):
        before = mean * 1.5
        mean.mul_(0.9).add_(gradient, alpha=0.1)
        weights.sub_(mean / (before.abs() + 1))
        return before

    assert check(step, *map(torch.clone, torch.randn(3, 2000))) == [["partition"]]


def test_updates_wait_for_their_readers():
    def function(x, w):
        old = x.T @ w
        x[1:] = x[:-1] * 2
        x += 1
        return old, (x @ w) * 2 + x, torch.tensor([1.0, 2.0]) * x[0, :2]

    check(function, torch.randn(5, 5), torch.randn(5, 5))


def test_optimizer():
    models = [nn.Linear(40, 30)]
    models.append(copy.deepcopy(models[0]))
    optimizers = [torch.optim.AdamW(model.parameters(), foreach=True) for model in models]
    steps = [torch.compile(optimizers[0].step, backend="cwise"), optimizers[1].step]
    for x in torch.randn(3, 8, 40):
        for model, step in zip(models, steps, strict=True):
            model.zero_grad()
            model(x).square().mean().backward()
            step()
    torch.testing.assert_close(*(model.state_dict() for model in models))


def test_random_numbers_keep_their_order():
    def function(x):
        y = F.dropout((x @ x).relu() * 2, 0.5)
        return y * torch.rand(6) + torch.randn_like(y) * torch.rand(1)

    x, results = torch.randn(6, 6), []
    for f in (compile_listing(function)[0], function):
        torch.manual_seed(1)
        results.append(f(x))
    torch.testing.assert_close(*results)


@pytest.mark.parametrize(
    ("function", "bad", "error"),
    [
        (lambda x, i: F.cross_entropy(x, i), 4, IndexError),
        (lambda x, i: F.cross_entropy(x, i), -1, IndexError),
        (lambda x, i: (x * 2).gather(1, i[:, None]), -1, RuntimeError),
        (lambda x, i: (x * 2).scatter(1, i[:, None], 1.0), 4, RuntimeError),
        (lambda x, i: x[:, 0][i] * 2, 3, IndexError),
        (lambda x, i: x[0, 0].long() // i + 1, 0, RuntimeError),
    ],
)
def test_bad_elements_raise(function, bad, error):
    compiled, graphs = compile_listing(function)
    x, index = torch.randn(3, 4), torch.tensor([1, 2, 1])
    torch.testing.assert_close(compiled(x, index), function(x, index))
    assert graphs == [["partition"]]
    index[1] = bad
    for f in (function, compiled):
        with pytest.raises(error, match="out of bounds|ZeroDivision"):
            f(x, index)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.half().masked_fill(x > 0, -1e9).softmax(0),
        lambda x: x.char().masked_fill(x > 0, 300) + 1,
        lambda x: x.byte().clamp(-1, 300) + 1,
    ],
)
def test_a_number_that_overflows_raises(function):
    with pytest.raises(RuntimeError, match="without overflow"):
        torch.compile(function, backend="cwise")(torch.ones(3))


def test_tensors_that_are_more_than_their_memory():
    z = torch.randn(5, dtype=torch.complex64)
    check(lambda z: z.conj() * 2 + z.conj().imag.abs() * z, z)
    compiled = torch.compile(lambda x: (x * 2).sin(), backend="cwise")
    assert compiled(torch.ones(3, device="meta")).is_meta
    x = torch.randn(3, requires_grad=True)
    (gradient,) = torch.autograd.grad(compiled(x), x, torch._neg_view(torch.ones(3)))
    torch.testing.assert_close(gradient, -2 * (2 * x).cos())


def test_a_graph_can_be_retained():
    x = torch.randn(30, requires_grad=True)
    loss = torch.compile(lambda x: (x.sin() @ x.exp()).square(), backend="cwise")(x)
    torch.testing.assert_close(*(torch.autograd.grad(loss, x, retain_graph=True) for _ in "12"))


def test_a_long_chain_is_cut():
    def function(x):
        for step in range(300):
            x = x * 0.99 + step
        return x

    assert check(function, torch.randn(9)) == [["partition", "partition"]]


def test_a_long_chain_of_views():
    def function(x):
        y = x + 1
        for _ in range(401):
            y = y.t()
        return y * 2 + 1

    check(function, torch.randn(2, 3))


def test_it_runs_on_pytorchs_threads():
    source = """
    import pathlib, torch, cwise
    torch.set_flush_denormal(True)
    x = torch.ones(4_000_000, dtype=torch.int32).view(torch.float32)
    x + x
    y = cwise.jit(lambda x: x + x)(x)
    names = [x.read_text().strip() for x in pathlib.Path("/proc/self/task").glob("*/comm")]
    print("cwise-helper" in names, y.view(torch.int32).unique().tolist())"""
    assert run_python(source) == "False [2]"


def test_hugging_face_model_trains_as_in_eager_mode():
    transformers = pytest.importorskip("transformers")
    sizes = {"vocab_size": 200, "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    eager = transformers.LlamaForCausalLM(
        transformers.LlamaConfig(**sizes, **heads, use_cache=False)
    )
    model = copy.deepcopy(eager)
    compiled = torch.compile(model, backend="cwise")
    optimizers = [torch.optim.SGD(x.parameters(), lr=0.1, momentum=0.9) for x in (model, eager)]
    before = _cache.get_program.cache_info().misses
    for length in (16, 40, 23):
        for tokens in torch.randint(200, (10, 3, length)):
            losses = [f(input_ids=tokens, labels=tokens).loss for f in (compiled, eager)]
            for loss, optimizer in zip(losses, optimizers, strict=True):
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            torch.testing.assert_close(*losses)
            torch.testing.assert_close(*([x.grad for x in m.parameters()] for m in (model, eager)))
    assert _cache.get_program.cache_info().misses > before
