"""The traced computation, with the dialect's meaning: no promotion, and no mutation."""

import dataclasses
import enum
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from . import context, extents
from .extents import Extent, Shape

DType = np.dtype[Any]
BOOL = np.dtype(bool)
ELEMENTWISE = frozenset(name.removeprefix("cwise.") for name in _core.elementwise_ops())
# The ops that give a float for a complex number, and all that take one.
_TO_PART = ("abs", "angle", "imag", "real")
ON_COMPLEX = frozenset(
    {
        *("add", "sub", "mul", "div", "neg", "square", "squared_diff", "safe_div", "pow", "sign"),
        *("reverse_div", "reverse_sub", "cast", "conj", "copy", "select", "sqrt", "rsqrt"),
        *("equal", "not_equal", "approx_equal", "is_finite", "is_inf", "is_nan", "exp", "expm1"),
        *("logical_and", "logical_nand", "logical_not", "logical_or", "logical_xor"),
        *("log", "log10", "log1p", "log2", "sin", "cos", "tan", "sinh", "cosh", "tanh"),
        *("asin", "acos", "atan", "asinh", "acosh", "atanh", *_TO_PART),
    }
)
# The floats of `ml_dtypes`, with MLIR's names for them.
EXTENSION_FLOATS = {"bfloat16": "bf16", "float8_e4m3fn": "f8E4M3FN", "float8_e5m2": "f8E5M2"}
# A captured array of more elements is passed to the program, and not written into it.
_MAX_INLINE = 64

clock = itertools.count()


class Op(enum.Enum):
    """What a node is. Each comment says what its attribute holds."""

    ALIAS = enum.auto()
    # The elements that a mask picks. It must be expanded again before it is printed.
    COMPRESS = enum.auto()
    CONCAT = enum.auto()  # The axis.
    CONSTANT = enum.auto()  # The array.
    ELEMENTWISE = enum.auto()  # The dialect's name for the op.
    EMPTY = enum.auto()
    EXTENT = enum.auto()  # The `Extent`.
    FILL_AROUND = enum.auto()  # The counts before and after each axis.
    GATHER = enum.auto()  # The first axis that is indexed.
    GRADIENT = enum.auto()  # Which result of its operand, a VJP.
    INPUT = enum.auto()  # An array that the caller supplies.
    INSERT = enum.auto()  # The `Slice`.
    IOTA = enum.auto()  # The axis.
    JOIN = enum.auto()  # The groups of the operand's axes.
    PAD = enum.auto()  # The axis, the boundary, and the counts before and after.
    POSITION = enum.auto()  # "min" or "max", and the axis.
    REDUCE = enum.auto()  # The combiner and the axes.
    ROLL = enum.auto()  # The axis and the shift.
    SCALAR = enum.auto()  # One of NumPy's scalars, which the prologue computes.
    SCAN = enum.auto()  # The combiner and the axis.
    SCATTER = enum.auto()  # The dialect's name for the op, and the first axis that is indexed.
    SLICE = enum.auto()  # The `Slice`.
    SPLIT = enum.auto()  # The groups of the result's axes.
    SQUEEZE = enum.auto()  # The axes.
    TRANSPOSE = enum.auto()  # The order.
    UNSQUEEZE = enum.auto()  # The axes.
    VJP = enum.auto()  # The `Function`.


def _get_location() -> Any:
    trace = context.active.get()
    return trace and trace.location


@dataclasses.dataclass(eq=False, slots=True)
class Node:
    """An array. In the operators, a number stands for a constant of the other operand's dtype."""

    op: Op
    operands: tuple["Node", ...]
    shape: Shape
    dtype: DType
    attribute: Any = None
    # Set on a Python float that is being differentiated, which must promote as a number.
    is_weak: bool = False
    serial: int = dataclasses.field(default_factory=clock.__next__)
    # The line of the user's that made it.
    location: Any = dataclasses.field(default_factory=_get_location)

    def __add__(self, other: "Node | float") -> "Node":
        return apply("add", self, other)

    def __sub__(self, other: "Node | float") -> "Node":
        return apply("sub", self, other)

    def __mul__(self, other: "Node | float") -> "Node":
        return apply("mul", self, other)

    def __truediv__(self, other: "Node | float") -> "Node":
        return apply("div", self, other)

    def __rtruediv__(self, other: float) -> "Node":
        return apply("div", other, self)

    def __neg__(self) -> "Node":
        return apply("neg", self)

    def __abs__(self) -> "Node":
        return apply("abs", self)

    def __and__(self, other: "Node | int") -> "Node":
        return apply("bitwise_and", self, other)

    def __or__(self, other: "Node") -> "Node":
        return apply("bitwise_or", self, other)

    def __invert__(self) -> "Node":
        return apply("bitwise_not", self)

    def __rshift__(self, other: int) -> "Node":
        return apply("shift_right", self, other)

    def __lt__(self, other: "Node | float") -> "Node":
        return test("less", self, other)

    def __le__(self, other: "Node | float") -> "Node":
        return test("less_equal", self, other)

    def __gt__(self, other: "Node | float") -> "Node":
        return test("greater", self, other)

    def __ge__(self, other: "Node | float") -> "Node":
        return test("greater_equal", self, other)

    def equals(self, other: "Node | float") -> "Node":
        return test("equal", self, other)

    def to(self, dtype: Any) -> "Node":
        dtype = supported(dtype)
        if dtype == self.dtype:
            return self
        # NumPy warns of such a cast, or else has a rule of its own.
        if self.is_complex and dtype.kind not in "bc":
            raise context.unsupported("a cast that drops an imaginary part", "take .real first")
        return Node(Op.ELEMENTWISE, (self,), self.shape, dtype, "cast")

    @property
    def is_complex(self) -> bool:
        return self.dtype.kind == "c"


# An array, or a Python number that is constant or known at each call.
Operand = Node | context.Value | int | float | complex
# The classes of Python's numbers, which take the precision of the arrays beside them.
NUMBERS = (int, float, complex)


def is_extension_float(dtype: DType) -> bool:
    """Its kind does not tell, since that is "f" for one of them and "V" for the others."""
    return dtype.type.__name__ in EXTENSION_FLOATS


def is_numpy_float(dtype: DType) -> bool:
    return issubclass(dtype.type, np.floating)


def is_float(dtype: DType) -> bool:
    return is_numpy_float(dtype) or is_extension_float(dtype)


def is_inexact(dtype: DType) -> bool:
    return dtype.kind == "c" or is_float(dtype)


def get_part_dtype(dtype: DType) -> DType:
    """That of a complex number's parts. Any other dtype is its own."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def supported(dtype: Any) -> DType:
    """`dtype` in native byte order, if cwise has it."""
    checked: DType = np.dtype(dtype)
    if not (checked.kind in "biu" or is_inexact(checked)) or get_part_dtype(checked).itemsize > 8:
        raise context.unsupported(
            f"dtype {checked}", "use bools, integers, or floats or parts of at most 64 bits"
        )
    return checked if checked.isnative else checked.newbyteorder()


def constant(data: Any) -> Node:
    """A snapshot of an array that the function did not get as an argument."""
    dtype = supported(np.asarray(data).dtype)
    array = np.array(data, dtype)
    shape = tuple(map(Extent, array.shape))
    if 0 < array.size <= _MAX_INLINE:
        return Node(Op.CONSTANT, (), shape, dtype, array)
    return Node(Op.INPUT, (), shape, dtype, context.current().add(array))


def convert(operand: Operand, dtype: Any) -> Node:
    """NumPy converts a number, so that one out of range raises as it would there."""
    if isinstance(operand, Node):
        return operand.to(dtype)
    dtype = supported(dtype)
    value = context.compute(dtype.type, operand)
    return (
        Node(Op.SCALAR, (), (), dtype, value)
        if isinstance(value, context.Value)
        else constant(value)
    )


def _unify(operands: Iterable[Operand]) -> tuple[Node, ...]:
    operands = list(operands)
    dtype = next(x.dtype for x in operands if isinstance(x, Node))
    return tuple(convert(x, dtype) for x in operands)


def require_real(construct: str, node: Node) -> None:
    if node.is_complex:
        raise context.unsupported(f"{construct} of complex numbers")


def _elementwise(op: str, operands: tuple[Node, ...], dtype: DType) -> Node:
    assert op in ELEMENTWISE, op
    if op not in ON_COMPLEX:
        require_real(op, operands[0])
    return Node(
        Op.ELEMENTWISE, operands, extents.broadcast(*(x.shape for x in operands)), dtype, op
    )


def apply(op: str, *operands: Operand) -> Node:
    """An op whose result has the dtype of its operands, or of their parts."""
    nodes = _unify(operands)
    dtype = nodes[0].dtype
    return _elementwise(op, nodes, get_part_dtype(dtype) if op in _TO_PART else dtype)


def scale(op: str, x: Node, y: Node) -> Node:
    """`mul` or `div`, where one operand may be complex and the other real."""
    return _elementwise(op, (x, y), (x if x.is_complex else y).dtype)


def make_complex(real: Operand, imag: Operand) -> Node:
    parts = _unify((real, imag))
    return _elementwise("complex", parts, np.result_type(parts[0].dtype, 1j))


def test(op: str, *operands: Operand) -> Node:
    """An op whose result is a bool."""
    return _elementwise(op, _unify(operands), BOOL)


def select(condition: Node, on_true: Operand, on_false: Operand) -> Node:
    sides = _unify((on_true, on_false))
    return _elementwise("select", (condition, *sides), sides[0].dtype)


def reduce(combiner: str, node: Node, axes: tuple[int, ...]) -> Node:
    if combiner in ("min", "max"):
        require_real("an extremum", node)
    shape = tuple(extent for axis, extent in enumerate(node.shape) if axis not in axes)
    return Node(Op.REDUCE, (node,), shape, node.dtype, (combiner, axes))


def stretch(node: Node, shape: Shape) -> Node:
    extents.assume_stretches_to(node.shape, shape)
    if extents.are_equal(node.shape, shape):
        return node
    return Node(
        Op.ELEMENTWISE, (Node(Op.EMPTY, (), shape, node.dtype), node), shape, node.dtype, "copy"
    )


def alias(node: Node, is_weak: bool = False) -> Node:
    """The same elements, under an identity of their own."""
    return Node(Op.ALIAS, (node,), node.shape, node.dtype, is_weak=is_weak)


def collect(roots: Iterable[Node]) -> list[Node]:
    """The roots and all that they depend on, operands first."""
    found = set(roots)
    pending = list(found)
    while pending:
        fresh = set(pending.pop().operands) - found
        found |= fresh
        pending += fresh
    return sorted(found, key=lambda node: node.serial)


@dataclasses.dataclass(frozen=True)
class Function:
    """A part of the graph, to be differentiated."""

    parameters: list[Node]
    body: list[Node]
    results: list[Node]


def pull_back(results: list[Node], variables: list[Node], cotangents: list[Node]) -> list[Node]:
    """The gradient for each variable, which is an alias that was made for the purpose."""
    varying = set(variables)
    body = []
    for node in collect(results):
        if node not in varying and (node.op is Op.CONSTANT or varying.intersection(node.operands)):
            body.append(node)
            if node.operands:
                varying.add(node)
    used = [*(operand for node in body for operand in node.operands), *results]
    inside = set(body)
    parameters = list(dict.fromkeys([*variables, *(x for x in used if x not in inside)]))
    call = Node(Op.VJP, (*parameters, *cotangents), (), BOOL, Function(parameters, body, results))
    return [Node(Op.GRADIENT, (call,), x.shape, x.dtype, i) for i, x in enumerate(variables)]
