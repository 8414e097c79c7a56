"""The back end against eager PyTorch, on PyTorch's own table of operators and sample inputs.

Each op runs on a seeded few of its samples and dtypes, or with `--exhaustive` on many more.
"""

import itertools
import random

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("expecttest")

from torch.testing._internal.common_methods_invocations import op_db  # noqa: E402
from torch.utils import _pytree  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

from cwise._torch import backend, decompositions, partition, rules, translation  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore")

FUNCTIONAL = """batch_norm binary_cross_entropy_with_logits celu cross_entropy elu embedding gelu
    glu group_norm hardshrink hardsigmoid hardswish hardtanh huber_loss layer_norm leaky_relu
    logsigmoid mish mse_loss nll_loss normalize pad prelu relu rms_norm silu smooth_l1_loss
    soft_margin_loss softplus softshrink threshold"""
OTHERS = """__getitem__ conj_physical double float half bfloat16 int char bool linalg.vector_norm
    log_softmax softmax index_add narrow special.entr special.xlog1py reshape chunk
    torch.ops.aten._safe_softmax.default repeat_interleave"""
NAMES = {
    *(name.partition(".")[0] for name in rules.RULES),
    *(op.__name__.partition(".")[0] for op in decompositions.list_decompositions()),
    *(f"nn.functional.{name}" for name in FUNCTIONAL.split()),
    *OTHERS.split(),
}
OPS = {op.full_name: op for op in op_db if op.name in NAMES}
OTHER_DTYPES = [torch.bfloat16, torch.float16, torch.float64, torch.complex64]
OTHER_DTYPES += [torch.bool, torch.uint8, torch.int32, torch.int64]
# Eager mode is the one that is off: by a float32 constant, and by an overflow between its steps.
SKIPPED = {
    ("nn.functional.hardsigmoid", torch.float64),
    ("nn.functional.soft_margin_loss", torch.float16),
}
# These refuse other layouts, forward or backward.
ONLY_CONTIGUOUS = ("view", "nn.functional.nll_loss")
# PyTorch rounds narrow floats between the steps of some ops, and their gradients.
TOLERANCES = {torch.bfloat16: 3e-2, torch.float16: 4e-3, torch.float64: 1e-11}


def is_tensor(value):
    return isinstance(value, torch.Tensor)


def is_small_and_full(sample):
    leaves = _pytree.tree_leaves((sample.input, sample.args, sample.kwargs))
    return all(0 < x.numel() < 10**5 for x in leaves if is_tensor(x))


def list_calls(op, dtype):
    requires_grad = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
    samples = op.sample_inputs("cpu", dtype, requires_grad=requires_grad)
    return [((x.input, *x.args), x.kwargs) for x in filter(is_small_and_full, samples)]


def reorder(x):
    """The same elements with axis 1 innermost, as for channels last, or in a matrix with axis 0."""
    axis = int(x.ndim > 2)
    moved = (
        x.detach().movedim(axis, -1).contiguous().movedim(-1, axis) if x.ndim > 1 else x.detach()
    )
    return moved.requires_grad_(x.requires_grad)


def with_gradients(function, calls):
    """The results, and the gradients of a weighted sum of them."""

    def copy(x):
        return x.detach().clone().requires_grad_(x.requires_grad) if x.is_contiguous() else x

    calls = _pytree.tree_map_only(torch.Tensor, copy, calls)
    results = [x for x in _pytree.tree_leaves(function(calls)) if is_tensor(x)]
    variables = [x for x in _pytree.tree_leaves(calls) if is_tensor(x) and x.requires_grad]
    varying = [x for x in results if x.requires_grad]
    weights = [torch.linspace(0.5, 1.5, x.numel()).view(x.shape).to(x.dtype) for x in varying]
    gradients = varying and torch.autograd.grad(varying, variables, weights, materialize_grads=True)
    return results, gradients


def list_steps(tensor):
    return [step for step, size in zip(tensor.stride(), tensor.shape, strict=True) if size > 1]


def clone(tree):
    return _pytree.tree_map_only(torch.Tensor, torch.clone, tree)


def assert_agree(got, expected, dtype):
    for x, y in zip(*map(_pytree.tree_leaves, (got, expected)), strict=True):
        is_exact = not (y.is_floating_point() or y.is_complex())
        tolerance = max(TOLERANCES.get(dtype, 3e-5), TOLERANCES.get(y.dtype, 3e-5)) * (not is_exact)
        size = (
            0 if is_exact else y.detach().abs().nan_to_num(0, 0).double().sum() / (y.numel() or 1)
        )
        torch.testing.assert_close(
            x, y, rtol=tolerance, atol=tolerance * (1 + size), equal_nan=True
        )


def compute_in_doubles(function, calls, like):
    def widen(x):
        is_float = x.is_floating_point()
        return x.detach().double().requires_grad_(x.requires_grad) if is_float else x

    precise = with_gradients(function, _pytree.tree_map_only(torch.Tensor, widen, calls))
    return _pytree.tree_map(lambda x, model: x.to(model.dtype), precise, like)


def check(op, dtype, calls, checks_strides=True):
    def function(calls):
        # Between two copies, even a view or a fill is a part of a program.
        return clone([op.op(*args, **kwargs) for args, kwargs in clone(calls)])

    def compile_graph(module, inputs):
        return backend.compile_with(partition.Options(take_all=True), module, inputs)

    torch.compiler.reset()
    got = with_gradients(torch.compile(function, backend=compile_graph, dynamic=False), calls)
    expected = with_gradients(function, calls)
    try:
        assert_agree(got, expected, dtype)
    except AssertionError:
        # Where terms cancel, it may be PyTorch that is off.
        if not dtype.is_floating_point:
            raise
        assert_agree(got, compute_in_doubles(function, calls, expected), dtype)
    if checks_strides:
        assert list(map(list_steps, got[0])) == list(map(list_steps, expected[0]))


@pytest.mark.parametrize("name", OPS)
@pytest.mark.sweep(one_in=3)
def test_operator(request, name):
    op, chance = OPS[name], random.Random(name)
    supported = op.supported_dtypes("cpu")
    dtypes = [x for x in OTHER_DTYPES if x in supported and (name, x) not in SKIPPED]
    counts = {torch.float32: 2, **dict.fromkeys(chance.sample(dtypes, min(1, len(dtypes))), 1)}
    if request.config.getoption("--exhaustive"):
        counts = {torch.float32: 16, **dict.fromkeys(dtypes, 3)}
    for dtype, count in counts.items():
        calls = list_calls(op, dtype) if dtype in supported else []
        try:
            chosen = chance.sample(calls, min(count, len(calls)))
            check(op, dtype, chosen)
            if dtype == torch.float32 and name not in ONLY_CONTIGUOUS:
                # For unlike layouts, PyTorch's compiler may expect other strides than eager gives.
                reordered = _pytree.tree_map_only(torch.Tensor, reorder, chosen[: count // 2])
                check(op, dtype, reordered, checks_strides=False)
        except Exception as error:
            error.add_note(f"with {dtype}")
            raise


class Census(TorchDispatchMode):
    """The rules that have taken an op."""

    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        result = op(*args, **kwargs or {})
        if rules.find_name(op) not in self.names:
            graph = torch.fx.Graph()

            def make_node(tensor):
                (node := graph.placeholder("x")).meta["val"] = tensor
                return node

            operands = _pytree.tree_map_only(torch.Tensor, make_node, (args, kwargs or {}))
            (node := graph.call_function(op, *operands)).meta["val"] = result
            if translation.can_translate(node, take_all=True):
                self.names.add(rules.find_name(op))
        return result


def test_the_table_reaches_every_rule():
    with Census() as census:
        for op in OPS.values():
            supported = op.supported_dtypes("cpu")
            dtypes = [torch.complex64] * (op.name == "conj_physical") + [torch.float32, torch.int64]
            for dtype in [x for x in dtypes if x in supported][:1]:
                samples = filter(is_small_and_full, op.sample_inputs("cpu", dtype))
                for sample in itertools.islice(samples, 12):
                    op.op(sample.input, *sample.args, **sample.kwargs)
    # No sample calls these itself. test_torch_backend.py has them.
    indirect = {"__lshift__", "__rshift__", "_unsafe_view", "alias", "copy", "lift_fresh_copy"}
    indirect |= {"prims.convert_element_type", "prims.iota", "scatter.value"}
    assert set(rules.RULES) - census.names - indirect == set()
