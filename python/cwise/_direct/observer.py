"""What the two observers of a trace share: the calls that stand-ins cannot intercept."""

import functools
import math
import operator
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._function import Function
from .._hooks import sites
from .._hooks.sites import Ready, Site
from .._numpy import creation, dispatch, equivalents
from .._numpy.number import Number, compute, is_stand_in
from .._numpy.tracer import Method, Tracer, as_tracer, get_node, get_operand, holds_stand_in
from .._trace import context, graph
from .meaning import Meaning

Operands = tuple[Any, ...] | None
_BUILTIN_OPERATORS: dict[Any, Any] = {
    **{function: function for function in sites.OPERATORS},
    **{abs: operator.abs, pow: operator.pow, divmod: divmod},
}
_AS_ARRAY = {np.asarray: False, np.asanyarray: False, np.array: True}
_ON_NUMBERS = {*graph.NUMBERS, *(x for x in vars(math).values() if callable(x))}
_SCALAR_TYPES = set(np.sctypeDict.values())
# These give a tuple.
_ON_NUMBERS -= {math.frexp, math.modf}
_MAX_CONSTANT_LENGTH = 4096
HASHABLE_CALLEES = (types.BuiltinFunctionType, types.FunctionType, type(np.sum), np.ufunc, type)


def _asks_for_many(values: Sequence[Any]) -> bool:
    """Whether an array that is made from these numbers may be too large for a constant."""
    return any(type(x) is int and abs(x) > _MAX_CONSTANT_LENGTH for x in values)


def _holds_array(key: Any) -> bool:
    return any(type(x) is Tracer for x in (key if type(key) is tuple else (key,)))


def _make_array(items: Any, /, dtype: Any = None) -> Tracer:
    node = get_node(items)
    if dtype is not None and not graph.is_inexact(np.dtype(dtype)) and node.dtype != dtype:
        raise context.unsupported("np.array of a list, in another integer dtype")
    return Tracer(graph.alias(node if dtype is None else node.to(dtype)))


class TraceObserver(context.Supervisor):
    def __init__(self, meaning: Meaning | None) -> None:
        """`meaning` is that of the library whose arrays the arguments are, unless it is NumPy."""
        self.meaning = meaning
        self.literals: frozenset[int] = frozenset()

    def resolve(self, callee: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """What to call in place of a callee that `redirect` does not know."""
        raise NotImplementedError

    def enter(self, site: Site) -> None:
        context.current().location = site.location
        self.literals = site.literals

    def close(self, error: BaseException | None) -> None:
        """Nothing is pending in a trace."""

    def call(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        hooked = _core.HookedCall(self.redirect(function, args, kwargs), lambda _: self, True)
        return hooked.run(tuple(args), kwargs)

    def operate(self, function: Callable[..., Any], *operands: Any) -> Any:
        if self.meaning and any(type(x) is Tracer for x in operands):
            return self.meaning.operate(function, operands)
        return function(*operands)

    def _convert(
        self, copies: bool, array: Any, dtype: Any = None, *, copy: Any = ..., order: Any = None
    ) -> Any:
        if self.meaning:
            raise context.unsupported("np.asarray of another library's array")
        if copy is False or order is not None:
            raise context.unsupported("np.asarray with copy=False or an order")
        return array.astype(dtype or array.dtype, copy=copies if copy is ... else bool(copy))

    def _find_maker(self, callee: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """The rule for a call that makes an array, which no protocol would bring to cwise."""
        values = [*args, *kwargs.values()]
        rule = creation.FILLED.get(callee)
        if callee in creation.COMPUTED and (holds_stand_in(values) or _asks_for_many(values)):
            rule = creation.COMPUTED[callee]
        if callee in _AS_ARRAY and holds_stand_in(args[0]):
            rule = _make_array
        if rule is None:
            is_traced = type(args[0]) is Tracer
            return equivalents.find_for_scipy(callee, args, kwargs) if is_traced else None

        def make(*args: Any, **kwargs: Any) -> Any:
            try:
                return dispatch.call_rule(f"numpy.{callee.__name__}", rule, args, kwargs)
            except context.TraceError as error:
                return self.fall_back(error, callee, args, kwargs)

        return make

    def redirect(self, callee: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """What to call in place of `callee`, which may be itself."""
        if isinstance(callee, Function):
            return callee._get_traceable()
        if type(callee) is Method and self.meaning:
            return functools.partial(self.meaning.call_method, callee)
        if type(callee) not in HASHABLE_CALLEES or not args:
            return self.resolve(callee, args, kwargs)
        first = args[0]
        if not self.meaning and (rule := self._find_maker(callee, args, kwargs)):
            return rule
        if type(first) is Tracer and not first.is_scalar:
            if (
                callee in _AS_ARRAY
                and len(args) <= 2
                and kwargs.keys() <= {"dtype", "copy", "order"}
            ):
                return functools.partial(self._convert, _AS_ARRAY[callee])
            if callee is len and first.ndim:
                return lambda array: array.shape[0]
        if len(args) <= 2 and (function := _BUILTIN_OPERATORS.get(callee)):
            return functools.partial(self.operate, function)
        if (
            not kwargs
            and all(type(x) in (Number, *graph.NUMBERS) for x in args)
            and any(map(is_stand_in, args))
        ):
            if callee in _ON_NUMBERS:
                return functools.partial(compute, callee)
            if callee in _SCALAR_TYPES and len(args) == 1:
                return lambda x: Tracer(graph.convert(get_operand(x), callee), is_scalar=True)
        if callee is type and len(args) == 1 and is_stand_in(first) and not self.meaning:
            return lambda x: x.__class__
        if callee is np.isscalar and is_stand_in(first) and not self.meaning:
            return lambda x: type(x) is Number or x.is_scalar
        return self.resolve(callee, args, kwargs)

    def on_call(self, site: Site, callee: Any, *operands: Any) -> Operands:
        self.enter(site)
        return self.redirect(callee, *sites.split_keywords(site, operands)), *operands

    def on_call_unpacked(self, site: Site, callee: Any, args: Any, *named: Any) -> Operands:
        self.enter(site)
        args = tuple(args)
        return self.redirect(callee, args, named[0] if named else {}), args, *named

    def on_operator(self, site: Site, *operands: Any) -> Operands:
        self.enter(site)
        if not self.meaning:
            return None
        return (Ready(self.operate(site.detail, *operands)), None)[: len(operands)]

    def on_get_item(self, site: Site, owner: Any, key: Any) -> Operands:
        self.enter(site)
        if self.meaning and type(owner) is Tracer:
            return Ready(self.meaning.get_item(owner, key)), None
        if any(owner is grid for grid in creation.GRIDS):
            try:
                return Ready(creation.index_grid(owner, key)), None
            except context.TraceError as error:
                return Ready(self.fall_back(error, operator.getitem, (owner, key), {})), None
        # A constant table knows nothing of stand-ins.
        if type(owner) is np.ndarray and _holds_array(key) and not self.meaning:
            return Ready(as_tracer(owner)[key]), None
        return None

    def on_set_item(self, site: Site, value: Any, owner: Any, key: Any) -> Operands:
        self.enter(site)
        if self.meaning and type(owner) is Tracer:
            self.meaning.check_set_item(owner, key, value)
        return None

    def on_attribute(self, site: Site, owner: Any) -> Operands:
        self.enter(site)
        if self.meaning and type(owner) is Tracer:
            self.meaning.check_attribute(owner, site.detail)
        return None

    def on_loop(self, site: Site, *iterator: Any) -> bool:
        return False

    def on_use(self, site: Site, value: Any) -> None:
        self.enter(site)

    def on_other(self, site: Site) -> None:
        self.enter(site)

    def on_identity(self, site: Site, left: Any, right: Any) -> None:
        self.enter(site)
