"""Products that sum over a few elements. Longer ones are left to NumPy's libraries."""

import functools
import itertools
import operator
import string
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from .._trace import context, extents, graph, views
from .._trace.context import unsupported
from .._trace.graph import Node
from . import dispatch
from .tracer import Tracer, as_tracer, deliver

_MAX_TERMS = 4
# A name for each axis of an array.
Labels = Sequence[Hashable]


def _check_terms(name: str, summed: Sequence[extents.Extent]) -> None:
    count = extents.multiply(summed).get()
    if not context.decide(context.compute(range(1, _MAX_TERMS + 1).__contains__, count)):
        raise unsupported(f"{name} over more than {_MAX_TERMS} elements")
    for extent in summed:
        extent.assume_static()


def _take_term(array: Tracer, labels: Labels, chosen: dict[Hashable, int], kept: Labels) -> Node:
    """The elements at the `chosen` indices, with their other axes placed as in `kept`."""
    own = [label for label in labels if label not in chosen]
    key = [chosen.get(label, slice(None, None, 1)) for label in labels]
    order = views.Transpose(tuple(own.index(label) for label in kept if label in own))
    units = views.Unsqueeze(tuple(at for at, label in enumerate(kept) if label not in own))
    return array.look(*views.index(array.extents, key), order, units).read()


def _contract(name: str, operands: Sequence[Any], labels: Sequence[Labels], kept: Labels) -> Tracer:
    arrays = list(map(as_tracer, operands))
    dtype = np.result_type(*(array.dtype for array in arrays))
    if dtype.kind not in "iufc" or (dtype.kind == "f" and dtype.itemsize < 4):
        raise unsupported(f"{name} in {dtype}")
    summed: dict[Hashable, extents.Extent] = {}
    for array, own in zip(arrays, labels, strict=True):
        for label, extent in zip(own, array.extents, strict=True):
            if label not in kept:
                extents.require_equal(summed.setdefault(label, extent), extent)
    _check_terms(name, list(summed.values()))
    terms = []
    for indices in itertools.product(*(range(extent.size) for extent in summed.values())):
        chosen = dict(zip(summed, indices, strict=True))
        factors = [
            _take_term(*pair, chosen, kept).to(dtype) for pair in zip(arrays, labels, strict=True)
        ]
        terms.append(functools.reduce(operator.mul, factors))
    return deliver(graph.alias(functools.reduce(operator.add, terms)))


def matmul(x1: Any, x2: Any, /) -> Tracer:
    first, second = np.ndim(x1), np.ndim(x2)
    if not (first and second):
        raise ValueError("matmul: an operand has no axes")
    left = [*range(2 - first, 0), "row", "sum"][-first:]
    right = [*range(2 - second, 0), "sum", "column"] if second > 1 else ["sum"]
    kept = [*range(2 - max(first, second), 0), *(x for x in ("row", "column") if x in left + right)]
    return _contract("`@` (matmul)", (x1, x2), (left, right), kept)


def _pair_axes(name: str, a: Any, b: Any, axis_of_b: int) -> Tracer:
    """Sums over the last axis of `a` and one of `b`."""
    if not (np.ndim(a) and np.ndim(b)):
        raise unsupported(f"{name} of a scalar")
    left: list[Hashable] = [*range(np.ndim(a) - 1), "sum"]
    right: list[Hashable] = [*range(-np.ndim(b), 0)]
    right[max(axis_of_b, -len(right))] = "sum"
    return _contract(name, (a, b), (left, right), [x for x in left + right if x != "sum"])


def outer(a: Any, b: Any) -> Any:
    return np.multiply.outer(as_tracer(a).flatten(), as_tracer(b).flatten())


def einsum(subscripts: Any, /, *operands: Any, optimize: Any = False) -> Tracer:
    if type(subscripts) is not str or len(operands) < 2 or optimize:
        raise unsupported("this form of np.einsum")
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    if not set(inputs.replace(",", "") + output) <= set(string.ascii_letters + "."):
        raise ValueError("invalid subscript")

    def read(term: str, rank: int) -> list[Hashable]:
        before, dots, after = term.partition("...")
        spanned = rank - len(before) - len(after) if dots else 0
        labels: list[Hashable] = [*before, *range(-spanned, 0), *after]
        if len(set(labels)) != rank or len(labels) != rank or "." in labels:
            raise unsupported("np.einsum with such subscripts")
        return labels

    labels = [read(*pair) for pair in zip(inputs.split(","), map(np.ndim, operands), strict=True)]
    spanned = len({x for own in labels for x in own if type(x) is int})
    if not arrow:
        output = "..." + "".join(sorted(x for x in inputs if x.isalpha() and inputs.count(x) == 1))
    kept = read(output, len(output.replace("...", "")) + spanned)
    if not set(kept) <= {x for own in labels for x in own}:
        raise ValueError("an output subscript never appears in an input")
    context.current().reorders_axes |= len(kept) > 1
    return _contract("np.einsum", operands, labels, kept)


def cross(a: Any, b: Any) -> Any:
    first, second = as_tracer(a), as_tracer(b)
    dtype = np.promote_types(first.dtype, second.dtype)
    for array in (first, second):
        if not array.ndim or array.extents[-1].size != 3:
            raise unsupported("np.cross of other than 3 components")
        array.extents[-1].assume_static()
    u, v = ([array.astype(dtype)[..., at] for at in range(3)] for array in (first, second))
    components = [u[i] * v[j] - u[j] * v[i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return as_tracer(np.stack(components, axis=-1)).as_view()


dispatch.FUNCTIONS |= {
    np.cross: cross,
    np.dot: lambda a, b: _pair_axes("np.dot", a, b, -2),
    np.einsum: einsum,
    np.inner: lambda a, b, /: _pair_axes("np.inner", a, b, -1),
    np.outer: outer,
}
