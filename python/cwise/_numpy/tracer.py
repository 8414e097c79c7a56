"""The stand-in for an array, and the protocols by which NumPy hands it to us."""

import dataclasses
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from .._trace import context, extents, graph, movement, views
from .._trace.context import TraceError, unsupported
from .._trace.graph import DType, Node, Operand
from . import composed, dispatch, ufuncs
from .number import OPERATORS, Number, StandIn, is_stand_in

# The methods that are NumPy's function of the same name.
_FORWARDED = {
    *("all", "any", "max", "mean", "min", "ravel"),
    *("round", "squeeze", "std", "sum", "swapaxes", "var"),
    *("argmax", "argmin", "cumprod", "cumsum", "dot", "prod", "repeat", "take"),
}
# Those that `Tracer` defines itself, each under a leading underscore.
_DEFINED = {
    "astype",
    "clip",
    "conj",
    "conjugate",
    "copy",
    "fill",
    "flatten",
    "reshape",
    "transpose",
}
METHODS = _FORWARDED | _DEFINED
# An array of more rows is not taken apart, since each row would be a part of the program.
_MAX_ROWS = 16


@dataclasses.dataclass(frozen=True, eq=False)
class Method:
    """A bound method of a stand-in, in a form that an observer can recognise."""

    array: "Tracer"
    name: str

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.name in _FORWARDED:
            return getattr(np, self.name)(self.array, *args, **kwargs)
        if self.name == "__array_namespace__":
            return np
        rule = getattr(self.array, f"_{self.name}")
        return dispatch.call_rule(f"an array's .{self.name}", rule, args, kwargs)


@dataclasses.dataclass(eq=False)
class Storage:
    """The memory that an array shares with its views, and when the function touched it."""

    node: Node
    first_write: float = math.inf
    last_use: float = -math.inf
    is_partly_written: bool = False
    is_wholly_written: bool = False
    # Whether other code has a copy of the elements, which it takes for the array itself.
    is_copied_out: bool = False


class Tracer(StandIn):
    __slots__ = ("_base", "_node", "is_scalar", "storage", "views")

    def __init__(self, node: Node, is_scalar: bool = False) -> None:
        super().__init__()
        self.storage = Storage(node)
        self.views: tuple[views.View, ...] = ()
        # NumPy's scalars are immutable, so that `+=` rebinds them.
        self.is_scalar = is_scalar
        # What the views made of which version of the storage.
        self._base = self._node = node

    def read(self) -> Node:
        self.check_trace()
        self.storage.last_use = next(graph.clock)
        if self._base is not self.storage.node:
            self._base = self._node = self.storage.node
            for view in self.views:
                self._node = view.read(self._node)
        return self._node

    def write(self, value: Operand) -> None:
        self.check_trace()
        if self.is_scalar:
            raise TypeError(f"a {self.dtype} scalar cannot be written to")
        if self.storage.is_copied_out:
            raise unsupported("a write to an array that other code has been given", "use a .copy()")
        node = graph.convert(value, self.dtype)
        extra = range(len(node.shape) - self.ndim)
        if all(node.shape[axis].size == 1 for axis in extra):
            node = views.Squeeze(tuple(extra)).read(node)
        node = graph.stretch(node, self.extents)
        bases = [self.storage.node]
        for view in self.views[:-1]:
            bases.append(view.read(bases[-1]))
        for view, base in reversed(list(zip(self.views, bases, strict=False))):
            node = view.write(base, node)
        self.storage.node = graph.alias(node)
        is_part = any(
            type(view) in (views.Indexed, views.Part)
            or (type(view) is views.Slice and not view.is_whole(base))
            for view, base in zip(self.views, bases, strict=False)
        )
        self.storage.is_partly_written |= is_part
        self.storage.is_wholly_written |= not is_part
        self.storage.last_use = next(graph.clock)
        self.storage.first_write = min(self.storage.first_write, self.storage.last_use)

    def look(self, *more: views.View) -> "Tracer":
        self.check_trace()
        node = self._node
        for view in more:
            node = view.read(node)
        result = Tracer(node)
        if not self.is_scalar:
            result.storage, result._base = self.storage, self._base
            result.views = self.views + more
        return result

    def as_view(self) -> "Tracer":
        """A view of the whole array, for the rule of a function that returns one in NumPy."""
        return self if self.is_scalar else self.look(views.Squeeze(()))

    @property
    def extents(self) -> extents.Shape:
        return self._node.shape

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` takes the branch that it would without the decorator."""
        if self._node.is_weak:
            return float
        return self.dtype.type if self.is_scalar else np.ndarray

    @property
    def dtype(self) -> DType:
        return self._node.dtype

    @property
    def ndim(self) -> int:
        return len(self.extents)

    @property
    def shape(self) -> tuple[Any, ...]:
        self.check_trace()
        self.trace.reads_shapes = True
        return tuple(e.size if e.is_static else Number(e.get(), e) for e in self.extents)

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def device(self) -> str:
        return "cpu"

    @property
    def T(self) -> Any:
        return np.transpose(self)

    @property
    def mT(self) -> Any:
        return np.swapaxes(self, -1, -2)

    @property
    def real(self) -> "Tracer":
        return self._look_at_part("real") if self._node.is_complex else self

    @property
    def imag(self) -> "Tracer":
        if self._node.is_complex:
            return self._look_at_part("imag")
        zeros = Tracer(graph.convert(0, self.dtype), self.is_scalar)
        return zeros if self.is_scalar else zeros.look(views.Stretch(self.extents, ".imag"))

    def _look_at_part(self, name: str) -> "Tracer":
        part = self.look(views.Part(name))
        part.is_scalar = self.is_scalar
        return part

    def _astype(self, dtype: Any, *, casting: Any = "unsafe", copy: bool = True) -> "Tracer":
        if not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(
                f"cannot cast {self.dtype} to {np.dtype(dtype)} by the rule '{casting}'"
            )
        if not np.dtype(dtype).isnative:
            raise unsupported("a cast to another byte order")
        if not copy and dtype == self.dtype:
            return self
        return Tracer(graph.alias(self.read().to(dtype)), self.is_scalar)

    def _clip(self, min: Any = None, max: Any = None, out: Any = None) -> Any:
        return np.clip(self, min, max, out=out)

    def _reshape(self, *shape: Any, **options: Any) -> Any:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, **options)

    def _transpose(self, *axes: Any) -> Any:
        is_listed = len(axes) == 1 and isinstance(axes[0], tuple | list | None)
        return np.transpose(self, axes[0] if is_listed else axes or None)

    def _copy(self) -> "Tracer":
        return self.astype(self.dtype)

    def _conj(self) -> "Tracer":
        if self._node.is_complex:
            return deliver(graph.apply("conj", self.read()))
        return self

    _conjugate = _conj

    def _flatten(self, order: Any = "C") -> Any:
        return self.reshape(-1, order=order).copy()

    def _fill(self, value: Any) -> None:
        self[...] = value

    def __getattr__(self, name: str) -> Any:
        if name in METHODS or name == "__array_namespace__":
            return Method(self, name)
        if not name.startswith("_") and hasattr(np.ndarray, name):
            return getattr(self._evaluate(f"an array's .{name}"), name)
        raise AttributeError(f"'numpy.ndarray' object has no attribute '{name}'")

    def _evaluate(self, construct: str, is_branch: bool = False) -> Any:
        self.check_trace()
        return self.trace.supervisor.evaluate(self, construct, is_branch)

    def __getitem__(self, key: Any) -> Any:
        return dispatch.call_function(operator.getitem, (self, key), {})

    def __setitem__(self, key: Any, value: Any) -> None:
        dispatch.FUNCTIONS[operator.setitem](self, key, value)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return int(self.shape[0])

    def __iter__(self) -> Iterator["Tracer"]:
        if self.ndim and self.extents[0].size <= _MAX_ROWS:
            self.extents[0].assume_static()
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __bool__(self) -> bool:
        return bool(self._evaluate("a branch on an array", is_branch=True))

    def __float__(self) -> float:
        return float(self._evaluate("float() or a `math` function of an array"))

    def __complex__(self) -> complex:
        return complex(self._evaluate("complex() or a `cmath` function of an array"))

    def __int__(self) -> int:
        return int(self._evaluate("int() of an array", is_branch=True))

    def __round__(self, digits: Any = None) -> Any:
        return round(self._evaluate("round() of an array", is_branch=True), digits)

    def __index__(self) -> int:
        return operator.index(self._evaluate("an array as a Python int"))

    def __format__(self, specification: str) -> str:
        return format(self._evaluate("formatting an array", is_branch=True), specification)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        elements = self._evaluate("np.asarray of an array, as other libraries' functions call it")
        return np.array(elements, dtype, copy=copy)

    def __dlpack__(self, **kwargs: Any) -> NoReturn:
        raise unsupported("handing an array to another library")

    def __copy__(self) -> "Tracer":
        return self.astype(self.dtype)

    def __deepcopy__(self, memo: Any) -> "Tracer":
        return self.astype(self.dtype)

    def __repr__(self) -> str:
        return f"<traced {self.dtype} array of shape {extents.sizes(self.extents)}>"

    __hash__ = None  # type: ignore[assignment]


def holds_stand_in(value: Any) -> bool:
    """Whether it is a list or a tuple, perhaps nested, of which `np.array` would need one."""
    return type(value) in (list, tuple) and any(is_stand_in(x) or holds_stand_in(x) for x in value)


def get_operand(value: Any) -> Operand:
    if type(value) is Tracer:
        return value.read()
    if type(value) is Number:
        value.check_trace()
        return value.value
    if holds_stand_in(value):
        return get_node(dispatch.FUNCTIONS[np.stack](value))
    if hasattr(value, "__array__") and not is_plain_array(value):
        raise unsupported(f"a captured {type(value).__name__}", "pass a plain array as an argument")
    captured = context.current().supervisor.capture(value)
    if captured is not None:
        return captured  # type: ignore[no-any-return]
    return value if type(value) in (bool, *graph.NUMBERS) else graph.constant(value)


def get_node(value: Any) -> Node:
    """As `np.asarray` would make it."""
    operand = get_operand(value)
    node = graph.convert(operand, ufuncs.promote(operand))
    return graph.alias(node) if node.is_weak else node


def is_plain_array(value: Any) -> bool:
    """Other subclasses, such as masked arrays and matrices, have arithmetic of their own."""
    kind = type(value)
    return kind in (np.ndarray, np.memmap) or (
        issubclass(kind, np.generic) and kind is value.dtype.type
    )


def as_tracer(value: Any) -> Tracer:
    return value if type(value) is Tracer else Tracer(get_node(value))


def get_stored(value: Any, dtype: DType) -> Operand:
    """For a value that NumPy puts in an element of `dtype`."""
    operand = get_operand(value)
    # NumPy checks a scalar, and may raise, where it casts an array without a word.
    if (
        isinstance(operand, Node)
        and not isinstance(value, np.ndarray)
        and dtype.kind in "iu"
        and not np.can_cast(operand.dtype, dtype)
    ):
        raise unsupported("a scalar that may not fit its integer type")
    return operand


def raise_if(is_wrong: Any, error: Exception, result: Node) -> Node:
    """`result`, unless NumPy would raise `error` for some element of `is_wrong`."""
    trace = context.current()
    if trace.supervisor.can_evaluate(is_wrong):
        if is_wrong.any():
            raise error
        return result
    # A derivative whose program fails is traced again, and can then evaluate.
    return movement.unless(is_wrong.read(), result, must_fail=bool(trace.variables))


def get_mask(value: Any) -> Node:
    """For the arguments that NumPy does not convert to bools."""
    node = get_node(value)
    if node.dtype != bool:
        raise unsupported("a mask that is not of bools")
    return node


def get_destination(out: Any) -> Tracer:
    if type(out) is not Tracer:
        raise unsupported(
            "a write (`+=` or out=) to an array that is not traced",
            "write `a = a + b`, make it with np.zeros_like, or pass it as an argument",
        )
    return out


def deliver(node: Node, out: Any = None) -> Tracer:
    """A function's result, which like NumPy's is a scalar if it has no axes."""
    if out is None:
        return Tracer(graph.alias(node) if node.is_weak else node, is_scalar=not node.shape)
    destination = get_destination(out)
    extents.assume_stretches_to(node.shape, destination.extents)
    destination.write(node)
    return destination


def call_ufunc(
    ufunc: np.ufunc,
    inputs: Sequence[Any],
    out: Sequence[Any] | None = None,
    where: Any = True,
    dtype: Any = None,
    casting: Any = "same_kind",
    rule: Callable[..., Node] | None = None,
) -> Any:
    outs = [x if x is None else get_destination(x) for x in out or [None] * ufunc.nout]
    dtypes = [None if x is None else x.dtype for x in outs]
    nodes = ufuncs.call(ufunc, list(map(get_operand, inputs)), dtypes, dtype, casting, rule)
    if where is not True:
        if any(x is None for x in outs):
            raise unsupported("where= without out=", "use np.where")
        mask = get_mask(where)
        pairs = zip(nodes, map(get_node, outs), strict=True)
        nodes = tuple(graph.select(mask, new.to(old.dtype), old) for new, old in pairs)
    results = tuple(map(deliver, nodes, outs))
    return results if ufunc.nout > 1 else results[0]


def _operate(ufunc: np.ufunc, *inputs: Any, out: Tracer | None = None) -> Any:
    # `**` squares by another ufunc, whose dtype may differ.
    if ufunc is np.power and type(inputs[1]) is int and inputs[1] == 2 and inputs[0].ndim:
        ufunc, inputs = np.square, inputs[:1]
    if ufunc is np.matmul:
        return dispatch.call_ufunc(
            ufunc, "__call__", inputs, {} if out is None else {"out": (out,)}
        )
    rule = None
    if ufunc is np.power:
        if getattr(inputs[0], "dtype", None) == graph.BOOL and type(inputs[1]) is Number:
            raise unsupported("a power of bools, whose dtype depends on the exponent")
        if not any(isinstance(x, np.ndarray) for x in inputs):
            rule = composed.scalar_power
    try:
        result = call_ufunc(ufunc, inputs, None if out is None else [out], rule=rule)
    except TraceError as error:
        options = {} if out is None else {"out": out}
        return context.current().supervisor.fall_back(error, ufunc, inputs, options)
    if all(x.__class__ in (int, float) for x in inputs) and isinstance(result, np.float64):
        return Tracer(graph.alias(get_node(result), is_weak=True), is_scalar=True)
    return result


def _define_operator(name: str, ufunc: np.ufunc) -> None:
    def forward(*inputs: Any) -> Any:
        return _operate(ufunc, *inputs)

    def reflected(self: Tracer, other: Any) -> Any:
        return _operate(ufunc, other, self)

    def in_place(self: Tracer, other: Any) -> Any:
        return _operate(ufunc, self, other, out=None if self.is_scalar else self)

    methods: dict[str, Callable[..., Any]] = {
        f"__{name}__": forward,
        f"__r{name}__": reflected,
        f"__i{name}__": in_place,
    }
    for method, function in methods.items():
        if hasattr(np.ndarray, method):
            setattr(Tracer, method, function)


for _name, _ufunc in OPERATORS.items():
    _define_operator(_name, _ufunc)
