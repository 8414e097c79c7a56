"""Where the operators and methods of another library's arrays mean what NumPy's do.

The library is asked, on arrays of one element. Whatever is in doubt is refused, and left to it.
"""

import functools
import math
import operator
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _interop
from .._hooks import sites
from .._numpy.number import Number
from .._numpy.tracer import Method, Tracer
from .._torch import bridge
from .._trace import context, graph

_ARITHMETIC = {
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.pow),
    *(operator.neg, operator.abs, operator.and_, operator.or_, operator.xor, operator.invert),
}
_ORDERINGS = {"__lt__", "__le__", "__gt__", "__ge__"}
_REDUCTIONS = {"all", "any", "max", "mean", "min", "sum"}


def _refuse(construct: str) -> context.TraceError:
    return context.unsupported(
        f"{construct}, which the array's library may define otherwise than NumPy",
        "call NumPy's function",
    )


def _get_number(operand: Any) -> Any:
    return operand.value.example if type(operand) is Number else operand


def _check_is_basic(key: Any) -> None:
    if any(
        isinstance(x, bool | np.ndarray | list | tuple) or type(x) is Tracer
        for x in (key if type(key) is tuple else (key,))
    ):
        raise _refuse("indexing by a mask or an index array")


class Meaning:
    def __init__(self, libraries: Sequence[_interop.Library], is_mixed: bool) -> None:
        """`is_mixed` says that some arrays of the call are NumPy's, or a third library's."""
        self._library = libraries[0]
        self._is_mixed = is_mixed or len(set(map(type, libraries))) > 1

    @property
    def can_write(self) -> bool:
        """Whether the library is known to be able to write to its arrays by itself."""
        return bool(self._library.is_mutable)

    def owns(self, callee: Any) -> bool:
        """Whether it is one of the library's own functions."""
        module = getattr(callee, "__module__", None) or ""
        package = self._library.namespace.__name__.partition(".")[0]
        return package != "numpy" and module.partition(".")[0] == package

    def find_torch_rule(self, callee: Any) -> Callable[..., Any] | None:
        """What to call on stand-ins for a function of PyTorch's, or for a method of this name."""
        if self._is_mixed or not (bridge.is_tensor(self._library.model) and bridge.is_available()):
            return None
        from .._torch import pointwise

        if isinstance(callee, str) and callee not in _REDUCTIONS:
            callee = getattr(type(self._library.model), callee, None)
        elif not self.owns(callee):
            return None
        if not pointwise.is_pointwise(getattr(callee, "__name__", "_")):
            return None
        return functools.partial(pointwise.trace, callee, self._library.gpu is None)

    def _follows_numpy(self, method: str) -> bool:
        """A library that lacks the method has no meaning to keep."""
        defined = getattr(type(self._library.model), method, None)
        # Every class inherits an ordering from `object`, which only raises.
        is_lacking = defined is None or (method in _ORDERINGS and defined is vars(object)[method])
        return self._library.follows_numpy or is_lacking

    def _make_sample(self, operand: Any) -> Any:
        if type(operand) is not Tracer:
            return _get_number(operand)
        return self._library.make_sample((1,) * operand.ndim, operand.dtype)

    def _require_dtype(self, name: str, compute: Callable[[], Any], result: Tracer) -> None:
        try:
            with warnings.catch_warnings(action="error"):
                theirs, ours = compute(), self._make_sample(result)
                agrees = (type(theirs), theirs.dtype, theirs.shape) == (
                    type(ours),
                    ours.dtype,
                    ours.shape,
                )
        except Exception:
            agrees = False
        if self._is_mixed or not agrees:
            raise _refuse(name)

    def _takes_number(self, function: Any, place: int, x: Any, dtype: np.dtype[Any]) -> bool:
        """Whether the library computes with a number as NumPy does."""
        is_constant = type(x) in (int, float)
        if dtype.kind == "c":
            return function is not operator.pow
        if not graph.is_float(dtype):
            # Out of range, a number wraps there and raises here.
            return is_constant and function is not operator.pow
        # PyTorch keeps a number's digits beside 16 bits.
        if dtype.itemsize < 4 and not (is_constant and float(dtype.type(x)) == x):
            return False
        # Libraries differ in which powers are square roots, and which quotients are products.
        if function is operator.pow:
            return place == 1 and is_constant and abs(x) != 0.5
        if function is operator.truediv and place == 0:
            return is_constant and x == 1
        if function is operator.truediv and not self._library.divides_exactly:
            return is_constant and abs(math.frexp(x)[0]) == 0.5
        return is_constant or type(x) is Number

    def _rounds_alike(self, function: Any, operands: Sequence[Any], dtype: np.dtype[Any]) -> bool:
        arrays = [x for x in operands if type(x) is Tracer]
        # A float that comes from integers has a dtype that the user can set.
        if graph.is_inexact(dtype) and not any(graph.is_inexact(x.dtype) for x in arrays):
            return False
        if function is operator.pow and len(arrays) == 2:
            return False
        return all(
            type(x) is Tracer or self._takes_number(function, place, x, dtype)
            for place, x in enumerate(operands)
        )

    def operate(self, function: Any, operands: Sequence[Any]) -> Any:
        plain = sites.IN_PLACE.get(function, function)
        name = plain.__name__.strip("_")
        if function is not plain and self._library.is_mutable is False:
            raise _refuse(f"the operator {name} in place")
        if self._follows_numpy(f"__{name}__"):
            return function(*operands)
        is_comparison = plain in sites.COMPARISONS
        if not (is_comparison or plain in _ARITHMETIC):
            raise _refuse(f"the operator {name}")
        # A comparison promotes as a sum does.
        promoting = operator.add if is_comparison else plain
        result = promoting(*operands)
        self._require_dtype(
            f"the operator {name} on these dtypes",
            lambda: promoting(*map(self._make_sample, operands)),
            result,
        )
        if not self._rounds_alike(plain, operands, result.dtype):
            raise _refuse(f"the operator {name} with this number")
        first = operands[0]
        if function is not plain and type(first) is Tracer:
            if not self._library.is_mutable or first.is_scalar or first.dtype != result.dtype:
                raise _refuse(f"the operator {name} in place")
        elif not is_comparison:
            return result
        return function(*operands)

    def call_method(self, method: Method, /, *args: Any, **kwargs: Any) -> Any:
        result = method(*args, **kwargs)
        if not self._follows_numpy(method.name):
            sample = self._make_sample(method.array)
            numbers = list(map(_get_number, args)), {k: _get_number(x) for k, x in kwargs.items()}
            theirs = getattr(sample, method.name)
            self._require_dtype(
                f".{method.name}()", lambda: theirs(*numbers[0], **numbers[1]), result
            )
        return result

    def check_attribute(self, array: Tracer, name: str) -> None:
        is_known = name in ("shape", "ndim", *_REDUCTIONS) or (name == "T" and array.ndim == 2)
        if name in ("device", "__array_namespace__") or not (is_known or self._follows_numpy(name)):
            raise _refuse(f".{name}")

    def get_item(self, array: Tracer, key: Any) -> Tracer:
        _check_is_basic(key)
        result = array[key]
        if not self._library.follows_numpy:
            slices = [x for x in (key if type(key) is tuple else (key,)) if type(x) is slice]
            if any(x.step is not None and x.step < 0 for x in slices) and not self._follows_numpy(
                "__getitem__"
            ):
                raise _refuse("a negative step")
        # Outside NumPy, one element is a view too.
        return result if result.ndim else array[*(key if type(key) is tuple else (key,)), ...]

    def check_set_item(self, array: Tracer, key: Any, value: Any) -> None:
        _check_is_basic(key)
        if self._library.is_mutable is False:
            raise _refuse("an assignment")
        if self._follows_numpy("__setitem__") or self._follows_numpy("__getitem__"):
            return
        self.get_item(array, key)
        is_alike = type(value) is Tracer and value.dtype == array.dtype
        if self._is_mixed or not self._library.is_mutable or not is_alike:
            raise _refuse("this assignment")
