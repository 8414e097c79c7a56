"""The steps that have been put off, and the arrays that wait for them.

A step's result is a real array from the start, whose elements are set only when the tape is
flushed. It is then stored only if something still refers to it.
"""

import dataclasses
import functools
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core, _report, _tree
from .._direct import tracing
from .._function import Specialization
from .._hooks.sites import Location
from .._trace import context
from .steps import Call, Layout, Outcome

# These bound the time to compile a tape, and the memory that its inputs keep alive.
_MAX_STEPS = 128
_MAX_ARRAYS = 16
_MAX_WRITES = 8
_MAX_PROGRAMS = 1024


class Step(NamedTuple):
    call: Call
    # A value that an earlier step made, or if negative the complement of an input's place.
    operands: tuple[int, ...]
    written: int | None


@dataclasses.dataclass(slots=True)
class _Unfilled:
    """Memory that is to get a value of the tape."""

    # Gives the array, or None once nothing else refers to it.
    get_array: Callable[[], Any]
    value: int


class Overlap(Exception):
    """An array is a part of one that is unfilled, or the reverse."""


def _replay(steps: Sequence[Step], stored: Sequence[int], *arguments: Any) -> None:
    """The tape as a function of its inputs, and then of the arrays that take its values."""
    values: list[Any] = []
    for number, (call, places, written) in enumerate(steps, 1):
        # A program serves every place in the source that has these steps.
        context.current().location = number
        operands = [values[place] if place >= 0 else arguments[~place] for place in places]
        if written is not None:
            operands[written] = operands[written].copy()
        results = call.run(operands)
        if written is not None:
            results = operands[written]
        values += results if type(results) is tuple else [results]
    for array, value in zip(arguments[-len(stored) :], stored, strict=True):
        array[...] = values[value]


_programs: dict[Hashable, tuple[Specialization, ...]] = {}


class Tape:
    def __init__(self, target: str, report: _report.Report | None) -> None:
        self._target = target
        self._report = report
        self._clear()

    def _clear(self) -> None:
        self.steps: list[Step] = []
        self._locations: list[Location] = []
        self._value_count = 0
        self._inputs: list[Any] = []
        # The place of each input that is an array, by its identity.
        self._places: dict[int, int] = {}
        # The steps' own results by their identities, and the older arrays that they write to.
        self._new: dict[int, _Unfilled] = {}
        self._written: list[_Unfilled] = []

    def _find(self, operand: Any) -> _Unfilled | None:
        entry = self._new.get(id(operand))
        if type(operand) is not np.ndarray:
            # A scalar is kept alive, so its identity cannot have passed to another.
            return entry if entry and getattr(entry.get_array(), "base", None) is operand else None
        if entry and entry.get_array() is operand:
            return entry
        base = operand.base
        entry = self._new.get(id(base))
        if not (entry and base is not None and entry.get_array() is base):
            overlapping = (x for x in self._written if _core.may_overlap(operand, x.get_array()))
            entry = next(overlapping, None) if self._written else None
        if entry and not _core.is_same_view(operand, entry.get_array()):
            raise Overlap
        return entry

    def is_unfilled(self, operand: Any) -> bool:
        try:
            return self._find(operand) is not None
        except Overlap:
            return True

    def _add_input(self, operand: Any) -> int:
        place = len(self._inputs)
        if type(operand) is np.ndarray:
            place = self._places.setdefault(id(operand), place)
        if place == len(self._inputs):
            self._inputs.append(operand)
        return ~place

    def _make_result(self, layout: Layout, value: int) -> Any:
        if layout.shape:
            array: Any = _core.make_empty(layout.dtype, layout.shape, layout.strides, layout.bytes)
            self._new[id(array)] = _Unfilled(weakref.ref(array), value)
            return array.view() if layout.is_view else array
        scalar, view = _core.make_scalar(layout.dtype)
        self._new[id(scalar)] = _Unfilled(lambda: view, value)
        return scalar

    def _is_full(self) -> bool:
        return (
            len(self.steps) >= _MAX_STEPS
            or len(self._places) >= _MAX_ARRAYS
            or len(self._written) >= _MAX_WRITES
        )

    def record(self, call: Call, operands: Sequence[Any], outcome: Outcome, at: Location) -> Any:
        """Puts the call off, and returns what it returns."""
        if not self.steps:
            # An interrupt may have come between a run and the end of its flush.
            self._clear()
        try:
            if self._is_full():
                raise Overlap
            found = list(map(self._find, operands))
        except Overlap:
            self.flush()
            found = [None] * len(operands)
        places = [
            entry.value if entry else self._add_input(x)
            for x, entry in zip(operands, found, strict=True)
        ]
        first = self._value_count
        self._value_count += len(outcome.results) or 1
        self.steps.append(Step(call, tuple(places), outcome.written))
        self._locations.append(at)
        if outcome.written is not None:
            array = operands[outcome.written]
            if entry := found[outcome.written]:
                entry.value = first
            else:
                self._written.append(_Unfilled(lambda: array, first))
            return array if outcome.returns_written else None
        layout = outcome.results[0]
        if len(outcome.results) > 1:
            return tuple(self._make_result(x, i) for i, x in enumerate(outcome.results, first))
        if layout.shape or np.issubdtype(layout.dtype, np.number):
            return self._make_result(layout, first)
        # There is only one `np.True_`, so a truth value cannot be set later.
        array = np.empty((), layout.dtype)
        self._new[id(array)] = _Unfilled(lambda: array, first)
        self.flush()
        return array[()]

    def run_now(self, call: Call, operands: Sequence[Any], outcome: Outcome, at: Location) -> Any:
        """For a call that may raise IndexError. If it does, the call has left no trace."""
        if self._written or outcome.written is not None:
            self.flush()
        try:
            result = self.record(call, operands, outcome, at)
            self.flush()
        except IndexError:
            if self.steps:
                self._value_count -= len(outcome.results)
                self._new = {key: x for key, x in self._new.items() if x.value < self._value_count}
                del self.steps[-1], self._locations[-1]
            raise
        return result

    def _compile(self, stored: tuple[int, ...], arguments: tuple[Any, ...]) -> Specialization:
        replay = functools.partial(_replay, self.steps, stored)
        structure = _tree.get_flat_structure(len(arguments))
        traced = tracing.trace(lambda args, _: replay(*args), structure, arguments)
        return tracing.specialize(traced, arguments, self._target)

    def _run(self, program: Specialization, arguments: tuple[Any, ...]) -> bool:
        """Tells whether the program suited the arguments."""
        steps, self.steps = self.steps, []
        # Writes cannot be repeated, so they are not interrupted. Other work may be taken up again.
        may_stop = not self._written
        try:
            if program.variant.run(arguments, may_stop=may_stop) is not None:
                return True
        except BaseException as error:
            if may_stop or isinstance(error, MemoryError):
                self.steps = steps
            else:
                self._clear()
            raise
        self.steps = steps
        return False

    def flush(self) -> None:
        """Fills every array that is still referred to."""
        if not self.steps:
            return
        entries = [(x.value, x.get_array()) for x in (*self._new.values(), *self._written)]
        live = [entry for entry in entries if entry[1] is not None]
        if live:
            stored, arrays = zip(*sorted(live, key=lambda entry: entry[0]), strict=True)
            if self._report:
                # Any so far come from other functions that were called.
                self._report.note_launches(())
            program = self._find_and_run(stored, (*self._inputs, *arrays))
            if self._report:
                self._report.note_launches(
                    [x and self._locations[x - 1] for x in program.locations], program
                )
        self._clear()

    def _find_and_run(self, stored: tuple[int, ...], arguments: tuple[Any, ...]) -> Specialization:
        key = (self._target, stored, *self.steps)
        known = _programs.get(key, ())
        for program in known:
            if self._run(program, arguments):
                return program
        if self._report:
            self._report.note_miss(
                "other dtypes or layouts" if known else "a new sequence of steps"
            )
        made: Any = _core.call_in_default_float_mode(lambda: self._compile(stored, arguments))
        if len(_programs) == _MAX_PROGRAMS:
            del _programs[next(iter(_programs))]
        _programs[key] = (made, *known)
        has_run = self._run(made, arguments)
        assert has_run, "a program suits the call that it was made for"
        return made  # type: ignore[no-any-return]

    def abandon(self) -> None:
        """After a failure to flush, leaves no array with another's old elements."""
        for entry in self._new.values():
            if (array := entry.get_array()) is not None:
                array[...] = 0
        self._clear()
