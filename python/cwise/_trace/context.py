"""The part of a traced function that stays in Python.

Arithmetic on Python numbers and on extents is replayed before each call, so it keeps Python's
own meaning: unbounded integers, doubles, and `ZeroDivisionError`.
"""

import contextlib
import contextvars
import dataclasses
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from .._core import Prologue
from .._keys import make_key


class TraceError(RuntimeError):
    """A function does something that cannot be compiled, where it has to be."""

    __module__ = "cwise"
    construct = ""
    # The user's file and line.
    location: object = None

    def describe(self) -> str:
        return f"cwise cannot compile {self.construct}" + (
            f" ({self.location})" if self.location else ""
        )


def unsupported(construct: str, way_out: str = "do it outside the function") -> TraceError:
    """The trace fails with this error even if the function catches it."""
    trace = active.get()
    location = trace and trace.location
    error = TraceError(
        f"{f'{location}: ' if location else ''}cwise cannot compile {construct}; {way_out}"
    )
    error.construct, error.location = construct, location
    if trace and not trace.failure:
        trace.failure = error
    return error


class Supervisor:
    """Decides what a stand-in does when it is used as more than a value of the program.

    This one is for cwise's own rules, whose Python needs no watching.
    """

    def call(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Calls a function of the user's."""
        return function(*args, **kwargs)

    def allow_fixing(self, construct: str) -> None:
        """Raises unless the trace may depend on a number's value."""

    def allow_branch(self) -> None:
        """Raises unless the trace may depend on one more test of numbers."""

    def capture(self, value: Any) -> Any:
        """The operand for an array or number that is no argument, or None to make it a constant."""

    def can_evaluate(self, array: Any) -> bool:
        """Whether `evaluate` would give the elements of a stand-in."""
        return False

    def evaluate(self, array: Any, construct: str, is_branch: bool = False) -> Any:
        """The elements of a stand-in."""
        raise unsupported(construct)

    def fall_back(
        self, error: TraceError, function: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        """The result of a call for which cwise has no rule."""
        raise error

    def check_containers(self, call: Any, result: Any) -> None:
        """Raises unless the result's containers may be made anew on each call."""


@dataclasses.dataclass(eq=False, slots=True)
class Value:
    """An argument, or an object that each call computes from the arguments."""

    serial: int
    # What it is in the call that is being traced.
    example: Any
    # Whether it depends on a number among the arguments, and not on shapes alone.
    varies: bool
    function: Callable[..., Any] | None = None
    operands: tuple["Value", ...] = ()


@dataclasses.dataclass(eq=False)
class Trace:
    supervisor: Supervisor = dataclasses.field(default_factory=Supervisor)
    values: list[Value] = dataclasses.field(default_factory=list)
    known: dict[Hashable, Value] = dataclasses.field(default_factory=dict)
    # Computed even if nothing uses them, because they may raise.
    checks: list[Value] = dataclasses.field(default_factory=list)
    # The checks on which the function's path, or whether it is one program, depends.
    decisions: list[Value] = dataclasses.field(default_factory=list)
    # The nodes of the arguments that are arrays, and of what is being differentiated.
    arguments: list[Any] = dataclasses.field(default_factory=list)
    variables: set[Any] = dataclasses.field(default_factory=set)
    # The user's line that is running.
    location: Any = None
    failure: TraceError | None = None
    reads_shapes: bool = False
    # Whether NumPy's results may not be in C order, though the arguments are.
    reorders_axes: bool = False
    # Whether NumPy would raise if some array of exponents had a negative element.
    has_integer_exponent: bool = False
    # Whether NumPy would warn of more than a floating-point error.
    numpy_warns: bool = False
    # Whether work may be left to NumPy where that is faster.
    may_leave_work: bool = False
    # Whether NumPy repeats the work if the program raises IndexError.
    has_fallback: bool = False
    # The nodes that may raise it.
    fallible: list[Any] = dataclasses.field(default_factory=list)
    # For each mask, the number of elements that it picks.
    mask_counts: dict[Hashable, Any] = dataclasses.field(default_factory=dict)

    def release(self) -> None:
        """Lets go of the call's arrays, which cycles among stand-ins would keep for a while."""
        for value in self.values:
            value.example = None
        self.failure = None

    def add(self, example: Any, varies: bool = False) -> Value:
        self.values.append(Value(len(self.values), example, varies))
        return self.values[-1]

    @contextlib.contextmanager
    def activate(self) -> Iterator[None]:
        token = active.set(self)
        try:
            yield
        finally:
            active.reset(token)

    @contextlib.contextmanager
    def supervised_by(self, supervisor: Supervisor) -> Iterator[None]:
        outer, self.supervisor = self.supervisor, supervisor
        try:
            yield
        finally:
            self.supervisor = outer

    def make_prologue(
        self, argument_count: int, wanted: Sequence[Value], only_decides: bool = False
    ) -> Prologue | None:
        """The steps from the arguments to `wanted`, and the checks."""
        needed = {*wanted, *(self.decisions if only_decides else self.checks)}
        if not needed:
            return None
        for value in reversed(self.values):
            if value in needed:
                needed.update(value.operands)
        later = [value for value in self.values[argument_count:] if value in needed]
        constants = [value for value in later if not value.function]
        computed = [value for value in later if value.function]
        order = [*self.values[:argument_count], *constants, *computed]
        places = {value: place for place, value in enumerate(order)}
        fixed = tuple(value.example for value in constants)
        steps = [(v.function, [places[x] for x in v.operands]) for v in later if v.function]
        return Prologue(fixed, steps, [places[value] for value in wanted])


active: contextvars.ContextVar[Trace | None] = contextvars.ContextVar("cwise", default=None)


def current() -> Trace:
    trace = active.get()
    assert trace, "stand-ins check that their trace is active"
    return trace


def prefer_library(construct: str, condition: Any = True) -> None:
    """Declines work that the arrays' library does faster if `condition` holds, where it may."""
    if current().may_leave_work and decide(condition):
        raise unsupported(f"{construct} to any gain")


def example(value: Any) -> Any:
    return value.example if isinstance(value, Value) else value


def compute(function: Callable[..., Any], *operands: Any) -> Any:
    """`function(*operands)`: a `Value` if an operand is one, and otherwise a constant."""
    if not any(isinstance(x, Value) for x in operands):
        return function(*operands)
    trace = current()
    key = (function, *(x if isinstance(x, Value) else make_key(x) for x in operands))
    if key not in trace.known:
        inputs = tuple(x if isinstance(x, Value) else trace.add(x) for x in operands)
        value = trace.add(function(*map(example, inputs)), any(x.varies for x in inputs))
        value.function, value.operands = function, inputs
        trace.known[key] = value
        if value.varies:
            trace.checks.append(value)
    return trace.known[key]


def check(function: Callable[..., Any], *operands: Any) -> Any:
    """As `compute`, for a function that is called to see whether it raises."""
    value = compute(function, *operands)
    if isinstance(value, Value):
        current().checks.append(value)
    return value


def _require_equal(actual: Any, traced: Any) -> None:
    if actual != traced:
        raise ValueError


def fix(value: Any) -> Any:
    """The example of `value`. The trace then serves only calls in which it is the same."""
    compared = compute(make_key, value) if isinstance(example(value), float | complex) else value
    check(_require_equal, compared, example(compared))
    return example(value)


def decide(value: Any) -> Any:
    """As `fix`, for a value that chooses what happens next."""
    chosen = fix(value)
    if isinstance(value, Value):
        current().decisions.append(current().checks[-1])
    return chosen
