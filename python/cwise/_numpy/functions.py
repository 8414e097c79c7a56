"""NumPy's elementwise functions that are no ufuncs, and the methods of those that are."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._trace import context, graph
from .._trace.context import unsupported
from . import dispatch, products, reductions, scans, tracer, ufuncs
from .number import is_stand_in
from .tracer import Tracer, as_tracer, deliver, get_destination, get_mask, get_node, get_operand


def where(condition: Any, *sides: Any) -> Tracer:
    if len(sides) != 2:
        raise unsupported("np.where with one argument, whose shape depends on the elements")
    operands = list(map(get_operand, sides))
    dtype = np.result_type(*map(ufuncs.make_sample, operands))
    mask = get_node(condition).to(bool)
    return Tracer(graph.select(mask, *(graph.convert(x, dtype) for x in operands)))


def clip(
    a: Any,
    a_min: Any = ...,
    a_max: Any = ...,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Tracer:
    node = get_node(a)
    if a_min is not ... or a_max is not ...:
        if a_min is ... or a_max is ... or min is not None or max is not None:
            raise ValueError("np.clip takes both a_min and a_max, or else min and max")
        min, max = a_min, a_max
    limits = {np.maximum: min, np.minimum: max}
    bounds = {ufunc: get_operand(limit) for ufunc, limit in limits.items() if limit is not None}
    dtype = ufuncs.promote(node, *bounds.values())
    if len(bounds) == 2 and graph.is_extension_float(dtype):
        # NumPy's ufunc for two bounds has no loop for these.
        dtype = np.dtype(np.float32)
    for ufunc, bound in bounds.items():
        if node.dtype.kind in "iu" and dtype.kind in "iu" and ufuncs.get_kind(bound) is int:
            # A bound that no element can pass is ignored.
            limit = np.iinfo(dtype).min if ufunc is np.maximum else np.iinfo(dtype).max
            bound = context.compute(_LOOSER[ufunc], bound, limit)
        operands = [node.to(dtype), graph.convert(bound, dtype)]
        (node,) = ufuncs.call(ufunc, operands, [None if out is None else out.dtype])
    return deliver(node, out)


_LOOSER: dict[np.ufunc, Callable[..., Any]] = {np.maximum: max, np.minimum: min}


def round(a: Any, decimals: int = 0, out: Any = None) -> Tracer:
    array: Any = as_tracer(a)
    decimals = operator.index(decimals)
    if decimals and (out is not None or array.dtype == bool):
        raise unsupported("np.round to decimals of bools, or with out=")
    if array.dtype.kind in "iu" and decimals >= 0:
        return deliver(array.read(), out)
    if array.dtype.kind == "c":
        parts = (round(part, decimals).read() for part in (array.real, array.imag))
        return deliver(graph.make_complex(*parts), out)
    scale = 10.0 ** abs(decimals)
    if decimals < 0:
        result = (np.rint(array / scale) * scale).astype(array.dtype)
    else:
        result = np.rint(array * scale) / scale if decimals else np.rint(array)
    return deliver(result.read(), out)


def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Tracer:
    result = node = get_node(x)
    if node.is_complex:
        parts = (Tracer(graph.apply(name, node)) for name in ("real", "imag"))
        result = graph.make_complex(
            *(nan_to_num(part, nan=nan, posinf=posinf, neginf=neginf).read() for part in parts)
        )
    elif graph.is_numpy_float(node.dtype):
        largest = np.finfo(node.dtype).max
        for is_met, value in [
            (graph.test("is_nan", node), nan),
            (node.equals(np.inf), largest if posinf is None else posinf),
            (node.equals(-np.inf), -largest if neginf is None else neginf),
        ]:
            result = graph.select(is_met, graph.convert(get_operand(value), node.dtype), result)
    return deliver(result)


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    if b.__class__ not in graph.NUMBERS:
        b = Tracer(get_node(b).to(ufuncs.promote(get_node(b), 1.0)))
    close = np.less_equal(abs(a - b), atol + rtol * abs(b)) & np.isfinite(b) | (a == b)
    return (close | np.isnan(a) & np.isnan(b) if equal_nan else close).as_view()


def angle(z: Any, deg: bool = False) -> Any:
    array: Any = as_tracer(z)
    radians = np.arctan2(array.imag if array.dtype.kind == "c" else 0, array.real)
    return radians * (180 / np.pi) if deg else radians


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Tracer:
    choices = list(map(get_operand, choicelist))
    dtype = np.result_type(*map(ufuncs.make_sample, [*choices, get_operand(default)]))
    result = graph.convert(get_operand(default), dtype)
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        result = graph.select(get_mask(condition), graph.convert(choice, dtype), result)
    return Tracer(result)


def polyval(p: Any, x: Any) -> Any:
    y: Any = np.zeros_like(as_tracer(x))
    for coefficient in p if is_stand_in(p) else np.asarray(p):
        y = y * as_tracer(x) + coefficient
    return y


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    target, source = get_destination(dst), get_operand(src)
    kind = ufuncs.get_kind(source)
    dtype = np.result_type(target.dtype, kind()) if isinstance(kind, type) else kind
    if not np.can_cast(dtype, target.dtype, casting):
        raise TypeError(f"cannot cast {dtype} to {target.dtype} by the rule '{casting}'")
    if where is not True:
        new = graph.convert(source, target.dtype)
        source = graph.select(get_mask(where), new, target.read())
    target.write(source)


def result_type(*arrays_and_dtypes: Any) -> Any:
    return np.result_type(
        *(ufuncs.make_sample(get_operand(x)) if is_stand_in(x) else x for x in arrays_and_dtypes)
    )


dispatch.FUNCTIONS |= {
    np.angle: angle,
    np.around: round,
    np.astype: lambda x, dtype, *, copy=True: as_tracer(x).astype(dtype, copy=copy),
    np.clip: clip,
    np.copy: lambda a: Tracer(get_node(a)),
    np.copyto: copyto,
    np.fix: np.trunc,
    np.imag: lambda val: val.imag,
    np.isclose: isclose,
    np.iscomplexobj: lambda x: get_node(x).is_complex,
    np.isneginf: lambda x: np.isinf(x) & np.signbit(x),
    np.isposinf: lambda x: np.isinf(x) & ~np.signbit(x),
    np.nan_to_num: nan_to_num,
    np.polyval: polyval,
    np.real: lambda val: val.real,
    np.result_type: result_type,
    np.round: round,
    np.select: select,
    np.where: where,
}


def _reduce(ufunc: np.ufunc, /, *inputs: Any, **kwargs: Any) -> Any:
    outs = {"out": kwargs["out"][0]} if "out" in kwargs else {}
    rule = reductions.OF_UFUNCS.get(ufunc)
    return dispatch.call_rule(f"{ufunc.__name__}.reduce", rule, inputs, {"axis": 0} | kwargs | outs)


def _accumulate(ufunc: np.ufunc, /, *inputs: Any, **kwargs: Any) -> Any:
    rule = functools.partial(scans.accumulate, ufunc) if ufunc in scans.COMBINERS else None
    return dispatch.call_rule(f"{ufunc.__name__}.accumulate", rule, inputs, kwargs)


def _call(ufunc: np.ufunc, /, *inputs: Any, **kwargs: Any) -> Any:
    if ufunc is np.matmul:
        return dispatch.call_rule("`@` (matmul)", products.matmul, inputs, kwargs)
    return dispatch.call_rule(ufunc.__name__, tracer.call_ufunc, (ufunc, inputs), kwargs)


def _outer(ufunc: np.ufunc, first: Any, second: Any, /, **kwargs: Any) -> Any:
    right = as_tracer(second)
    return _call(ufunc, as_tracer(first)[..., *[None] * right.ndim], right, **kwargs)


dispatch.UFUNC_METHODS.update(__call__=_call, accumulate=_accumulate, outer=_outer, reduce=_reduce)
