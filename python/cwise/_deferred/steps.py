"""One call of NumPy's as a step of a tape, and what it gives without being run."""

import dataclasses
import math
import sys
import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core, _tree
from .._direct.tracing import make_stand_in
from .._numpy.tracer import Tracer
from .._trace import context, extents

_MAX_KNOWN = 4096


class Call(NamedTuple):
    """A function and its constant arguments. Each None in `items` stands for an operand."""

    function: Callable[..., Any]
    items: tuple[_tree.Structure, ...]
    # The names of the last items.
    keywords: tuple[str, ...]
    # Whether the integers among the operands may decide the shape of the result.
    counts: bool = False
    # Whether NumPy may take it where that is faster.
    is_optional: bool = False

    def run(self, operands: Sequence[Any]) -> Any:
        items = _tree.unflatten((list, (), self.items), operands)
        count = len(items) - len(self.keywords)
        if trace := context.active.get():
            trace.has_fallback, trace.may_leave_work = True, self.is_optional
        return self.function(*items[:count], **dict(zip(self.keywords, items[count:], strict=True)))


class Layout(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    bytes: int
    # Whether NumPy gives a view of a new array. Its operators never reuse the memory of a view.
    is_view: bool


@dataclasses.dataclass(frozen=True, slots=True)
class Outcome:
    # The new values. One of rank 0 is a scalar.
    results: tuple[Layout, ...] = ()
    # The operand that is written, and whether the call returns it.
    written: int | None = None
    returns_written: bool = False
    # Whether NumPy would raise for a negative element of the second operand.
    has_integer_exponent: bool = False
    # Whether the program may raise IndexError, for NumPy to take over.
    is_fallible: bool = False


def _describe(operand: Any, counts: bool) -> Any:
    """All about an operand that decides the outcome."""
    kind = type(operand)
    if kind is np.ndarray:
        return operand.dtype, operand.shape, operand.strides, _core.is_aligned(operand)
    if kind is int and counts:
        return operand
    # An int out of a dtype's range is an error.
    return (operand < 0, max(operand, ~operand).bit_length()) if kind is int else kind


def _shrink(operand: Any) -> Any:
    """A small array of ones, whose axes lie in memory in the same order."""
    if type(operand) is not np.ndarray:
        return type(operand)(1)
    shape = tuple(min(size, 3) for size in operand.shape)
    moving = [size if step else 1 for size, step in zip(shape, operand.strides, strict=True)]
    # Some functions ask whether an array is dense.
    gap = not (operand.flags.c_contiguous or operand.flags.f_contiguous)
    padded: Any = np.ones_like(operand, shape=[size + gap for size in moving])
    ones = padded[*map(slice, moving), ...]
    return ones if tuple(moving) == shape else np.broadcast_to(ones, shape)


def _lay_out(result: Tracer, model: Any) -> Layout:
    shape = extents.sizes(result.extents)
    if math.prod(shape) * result.dtype.itemsize > sys.maxsize:
        raise ValueError("the result is too big")
    order = list(range(len(shape)))
    if model is not None:
        if any(size > 1 and small < 2 for size, small in zip(shape, model.shape, strict=True)):
            raise context.unsupported("a result whose order of axes is not known")
        order.sort(key=lambda axis: -model.strides[axis])
    strides, step = [0] * len(shape), result.dtype.itemsize
    for axis in reversed(order):
        strides[axis] = step
        step *= max(shape[axis], 1)
    size = math.prod(shape) * result.dtype.itemsize
    is_view = bool(result.views) or getattr(model, "base", None) is not None
    return Layout(result.dtype, shape, tuple(strides), size, is_view)


def _infer(call: Call, operands: Sequence[Any], trace: context.Trace) -> Outcome | str:
    arrays = [x for x in operands if type(x) is np.ndarray]
    if not all(_core.is_aligned(x) and x.dtype.isnative for x in arrays):
        raise context.unsupported("an array that is unaligned or byte-swapped")
    with trace.activate():
        stand_ins = [make_stand_in(trace.add(x, type(x) is not np.ndarray)) for x in operands]
        before = {place: x.storage.node for place, x in enumerate(stand_ins) if type(x) is Tracer}
        returned = call.run(stand_ins)
    if trace.numpy_warns:
        return Rejection("NumPy warns of so few elements")
    written = [place for place, node in before.items() if stand_ins[place].storage.node is not node]
    outcome = Outcome(
        has_integer_exponent=trace.has_integer_exponent, is_fallible=bool(trace.fallible)
    )
    if written:
        if len(written) > 1 or not (returned is None or returned is stand_ins[written[0]]):
            raise context.unsupported("a call that has several results and takes out=")
        return dataclasses.replace(
            outcome, written=written[0], returns_written=returned is not None
        )

    results = returned if type(returned) is tuple else (returned,)
    if trace.mask_counts and any(
        type(extent) is extents.MaskCount for x in results for extent in x.extents
    ):
        raise extents.refuse_mask()
    storages = [stand_ins[place].storage for place in before]
    if any(type(x) is not Tracer or not (x.ndim or x.is_scalar) for x in results):
        raise context.unsupported("a call with such a result")
    if any(x.storage in storages for x in results):
        return Rejection("the call makes no new array")
    models: Any = [None] * len(results)
    is_reordered = trace.reorders_axes or not all(map(_core.follows_c_order, arrays))
    if is_reordered and any(x.ndim > 1 for x in results):
        # NumPy itself shows how it orders the axes.
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            models = call.run(
                [x if call.counts and type(x) is int else _shrink(x) for x in operands]
            )
        models = models if type(returned) is tuple else (models,)
    layouts = tuple(map(_lay_out, results, models))
    return dataclasses.replace(outcome, results=layouts)


_known: dict[Hashable, Outcome | str] = {}


def infer(call: Call, operands: Sequence[Any]) -> Outcome | str:
    """The outcome, or why the call is left to NumPy."""
    key = (call, *[_describe(x, call.counts) for x in operands])
    outcome = _known.get(key)
    if outcome is None:
        trace = context.Trace()
        try:
            outcome = _infer(call, operands, trace)
        except context.TraceError as error:
            outcome = f"cwise cannot compile {error.construct}"
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            # NumPy is to raise its own error, or to show that there is none.
            return Rejection(error)
        finally:
            trace.release()
        if len(_known) == _MAX_KNOWN:
            _known.clear()
        _known[key] = outcome
    return outcome


class Rejection(str):
    """The reason for a call that is no work: NumPy will refuse it, or return what it is given."""
