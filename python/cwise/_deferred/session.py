"""The observer of a call whose Python runs.

Before each step it does one of three things: it records the step and hands the frame the result,
it lets the frame go on because the step is harmless, or it first flushes the tape.
"""

import dataclasses
import functools
import operator
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core, _interop, _report, _targets
from .._function import Function
from .._hooks import follow, sites
from .._hooks.sites import Ready, Site
from .._numpy import catalog, equivalents
from .._numpy.catalog import Effect
from .._torch import bridge
from .._trace.context import TraceError
from .._trace.graph import NUMBERS
from .._tracebacks import drop_our_frames
from . import arguments, inspection, rephrasing, steps, temporaries
from .tape import Tape

Operands = tuple[Any, ...] | None
_DECLINED: Any = object()
# The site's tuple, the handler's tuple and `getrefcount` itself each refer to an operand.
_HOOK_REFERENCES = 3


@dataclasses.dataclass(frozen=True)
class Policy:
    target: str
    is_strict: bool
    # Makes one of NumPy's functions take the arrays of other libraries.
    make_foreign: Callable[[Any], Callable[..., Any]]

    @property
    def takes_all(self) -> bool:
        """Whether even tiny work is compiled."""
        return self.is_strict or _targets.offloads(self.target)


def _name_kinds(values: Sequence[Any]) -> str:
    return " and a ".join(dict.fromkeys(type(x).__name__ for x in values))


class Session:
    def __init__(
        self, policy: Policy, report: _report.Report | None, activation: _core.Activation
    ) -> None:
        self._policy = policy
        self._takes_all = policy.takes_all
        self._report = report
        self._activation = activation
        self._tape = Tape(policy.target, report)
        # A refusal under `strict`, which no handler of the function may swallow.
        self._refusal: TraceError | None = None
        self._failure: BaseException | None = None

    def close(self, error: BaseException | None) -> None:
        if error is not None and error is self._failure:
            self._tape.abandon()
        self._flush()
        if self._refusal and error is not self._refusal:
            raise TraceError(*self._refusal.args) from None
        if self._refusal:
            drop_our_frames(self._refusal)

    def _flush(self) -> None:
        try:
            self._tape.flush()
        except BaseException as error:
            self._failure = error
            raise
        self._activation.is_pending = False

    def _leave(
        self, site: Site, reason: str, operands: Sequence[Any], only_reads: bool = False
    ) -> None:
        """Lets the frame take a step that involves arrays, or may."""
        if not (only_reads and inspection.is_plain(list(operands), self._tape.is_unfilled)):
            self._flush()
        if (self._report or self._policy.is_strict) and any(map(arguments.holds_array, operands)):
            if self._report:
                self._report.note_step(site.location, reason)
            if self._policy.is_strict and not isinstance(reason, steps.Rejection):
                self._refusal = TraceError(f"{site.location}: {reason}, and strict=True")
                raise self._refusal

    # Recording

    def _find_obstacle(self, operands: list[Any], outcome: steps.Outcome) -> str:
        if not _core.is_errstate_quiet():
            return "np.errstate asks for more than a warning"
        if outcome.written is not None and not _core.can_write(operands[outcome.written]):
            return steps.Rejection("the array cannot be written to")
        if outcome.has_integer_exponent:
            self._flush()
            if np.size(operands[1]) and np.min(operands[1]) < 0:
                return steps.Rejection("an integer has a negative exponent")
        return ""

    def _take(
        self,
        site: Site,
        function: Any,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        effect: Effect,
        only_reads: bool,
        reused: Any = None,
    ) -> Any:
        """Records a call and returns its result, or else prepares for the frame to make it.

        The result gets the strides of `reused`, if NumPy would put it into that operand.
        """
        values = (*args, *kwargs.values())
        try:
            items, operands = arguments.split(site, function, values, effect)
        except TypeError as error:
            self._leave(site, str(error), values)
            return _DECLINED
        arrays = tuple(x for x in operands if type(x) is np.ndarray and x.ndim)
        reason = "the arrays are tiny"
        if arrays and (
            self._takes_all
            or arguments.are_large(function, arrays, effect)
            or any(map(self._tape.is_unfilled, operands))
        ):
            call = steps.Call(
                function, items, tuple(kwargs), effect is Effect.MOVES, not self._takes_all
            )
            outcome = steps.infer(call, operands)
            reason = outcome if isinstance(outcome, str) else self._find_obstacle(operands, outcome)
            if isinstance(outcome, steps.Outcome) and not reason:
                if reused is not None:
                    layout = outcome.results[0]._replace(strides=reused.strides)
                    outcome = dataclasses.replace(outcome, results=(layout,))
                try:
                    return self._record(site, call, operands, outcome)
                except IndexError as error:
                    reason = steps.Rejection(error)
        self._leave(site, reason, values, only_reads)
        return _DECLINED

    def _record(
        self, site: Site, call: steps.Call, operands: list[Any], outcome: steps.Outcome
    ) -> Any:
        activation = self._activation
        activation.is_pending = True
        activation.note_work()
        record = self._tape.run_now if outcome.is_fallible else self._tape.record
        result = record(call, operands, outcome, site.location)
        # Neither a finalizer nor a debugger asks a hook before it looks at an array.
        if activation.has_finalizers or sys.gettrace():
            self._flush()
        return result

    # Calls

    def _follow(self, kwargs: dict[str, Any], callee: Any) -> Any:
        if type(callee) is types.FunctionType:
            return follow.make_twin(callee) if follow.is_followed(callee) else None
        if isinstance(callee, Function):
            inner = callee._get_inlined(self._policy, kwargs)
            return inner and self._follow(kwargs, inner)
        return follow.rebind(callee, functools.partial(self._follow, kwargs))

    def _call_compiled(
        self, site: Site, callee: Any, args: Sequence[Any], kwargs: dict[str, Any], effect: Effect
    ) -> Any:
        function, positional = callee, args
        if type(owner := getattr(callee, "__self__", None)) is np.ndarray:
            function, positional = rephrasing.get_method(callee.__name__), (owner, *args)
        elif any(
            _interop.is_ordinary(x) or bridge.needs_own_ops(x) for x in (*args, *kwargs.values())
        ):
            self._flush()
            self._activation.note_work()
            try:
                return Ready(self._policy.make_foreign(callee)(*args, **kwargs))
            except TraceError:
                pass
        only_reads = catalog.only_reads(callee, args, kwargs)
        if only_reads and type(callee) is np.ufunc:
            positional = arguments.view_memory_maps(positional)
        result = self._take(site, function, positional, kwargs, effect, only_reads)
        return None if result is _DECLINED else Ready(result)

    def _call(self, site: Site, callee: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Returns what the frame is to call instead, if anything."""
        effect = catalog.get_effect(callee, len(args))
        # Most calls end here, and the looks below cost as much as a step on a megabyte.
        is_unwatched = not (self._tape.steps or self._report or self._takes_all)
        if is_unwatched and effect is Effect.READS and callee not in inspection.CONVERTERS:
            return None
        if equal := rephrasing.find_equivalent(callee, args, kwargs, self._takes_all):
            return equal
        if inspection.is_harmless_call(callee, args, kwargs):
            return None
        if len(args) == 1 and type(args[0]) is np.ndarray and not kwargs:
            if callee is abs:
                result = self._take(
                    site, operator.abs, args, {}, Effect.ELEMENTWISE, only_reads=True
                )
                return None if result is _DECLINED else Ready(result)
            if callee is np.array:
                return self._call_compiled(site, np.copy, args, {}, Effect.COMPILED)
        if conversion := inspection.read_conversion(callee, args, kwargs):
            array, dtype = conversion
            return self._call_compiled(site, array.astype, (dtype,), {}, Effect.COMPILED)
        if movement := rephrasing.find_movement(callee, args, kwargs, self._takes_all):
            function, operands = movement
            return self._call_compiled(site, function, operands, {}, Effect.MOVES)
        if effect in (Effect.ELEMENTWISE, Effect.COMPILED, Effect.MOVES):
            return self._call_compiled(site, callee, args, kwargs, effect)
        values = [*args, *kwargs.values()]
        if effect is Effect.METADATA:
            kind = type(args[0]) if args else None
            is_sized = (kind is np.ndarray and args[0].ndim > 0) or (
                callee is len and kind in inspection.CONTAINERS
            )
            if not inspection.is_plain(values[bool(is_sized) :], self._tape.is_unfilled):
                self._flush()
            return None
        if effect is Effect.UNKNOWN and (twin := self._follow(kwargs, callee)):
            function = callee.__func__ if type(callee) is types.MethodType else callee
            if type(function) is types.FunctionType:
                site.note_followed(function.__code__, follow.get_rewritten(function.__code__))
            return twin
        is_bound = type(callee) in (types.BuiltinFunctionType, types.MethodType)
        owner = callee.__self__ if is_bound else None
        values += [owner] * hasattr(type(owner), "__array__")
        only_reads = effect is Effect.READS and not {"out", "overwrite_input"} & kwargs.keys()
        if _is_array_work(callee, owner):
            self._leave(
                site, f"cwise cannot compile {catalog.get_name(callee)}", values, only_reads
            )
        elif not (only_reads and inspection.is_plain(values, self._tape.is_unfilled)):
            self._flush()
        return temporaries.keep_shared(callee)

    # Handlers

    def on_call(self, site: Site, callee: Any, *operands: Any) -> Operands:
        other = self._call(site, callee, *sites.split_keywords(site, operands))
        return None if other is None else (other, *operands)

    def on_call_unpacked(self, site: Site, callee: Any, args: Any, *named: Any) -> Operands:
        if type(args) not in (tuple, list) or any(type(x) is not dict for x in named):
            self._flush()
            return None
        other = self._call(site, callee, args, named[0] if named else {})
        return None if other is None else (other, args, *named)

    def on_operator(self, site: Site, *operands: Any) -> Operands:
        function = site.detail
        reused = None
        if function not in sites.IN_PLACE:
            if temporaries.find_reused(function, operands, (True, True)) is not None:
                # The tape may refer to an operand, and so would a variable that named it here.
                self._flush()
                counts = sys.getrefcount(operands[0]), sys.getrefcount(operands[1])
                are_unshared = [count == _HOOK_REFERENCES for count in counts]
                reused = temporaries.find_reused(function, operands, are_unshared)
            operands = arguments.view_memory_maps(operands)
        if np.ndarray not in map(type, operands):
            is_write = function in sites.IN_PLACE and type(operands[0]) is list
            arrays = [x for x in operands if type(x) not in inspection.CONTAINERS]
            if is_write or not inspection.is_plain(operands, self._tape.is_unfilled):
                self._leave(
                    site, f"cwise does not compile the operators of a {_name_kinds(arrays)}", arrays
                )
            return None
        is_write = function in sites.IN_PLACE and type(operands[0]) in (np.ndarray, list)
        result = self._take(site, function, operands, {}, Effect.ELEMENTWISE, not is_write, reused)
        return None if result is _DECLINED else (Ready(result), None)[: len(operands)]

    def _take_indexing(self, site: Site, function: Any, *operands: Any) -> Any:
        """For a key with arrays in it. Its slices become constants."""
        array, key, *value = operands
        items = key if type(key) is tuple else (key,)
        if type(array) is not np.ndarray or not inspection.is_plain(key, lambda _: False):
            self._leave(site, "cwise cannot compile indexing by such a key", operands)
            return _DECLINED
        others = [x for x in items if type(x) is not slice]
        bounds = tuple((x.start, x.stop, x.step) if type(x) is slice else None for x in items)
        step = rephrasing.with_slices(function, bounds)
        return self._take(
            site, step, (array, others, *value), {}, Effect.MOVES, only_reads=not value
        )

    def on_get_item(self, site: Site, owner: Any, key: Any) -> Operands:
        kind = type(owner)
        if kind in inspection.CONTAINERS and inspection.is_plain(key, self._tape.is_unfilled):
            return None
        if kind is np.ndarray and inspection.is_view(owner, key):
            return None
        if arguments.holds_array(key) or type(key) is list:
            result = self._take_indexing(site, operator.getitem, owner, key)
            return None if result is _DECLINED else (Ready(result), None)
        if not inspection.is_plain((owner, key), self._tape.is_unfilled):
            self._flush()
        return None

    def on_set_item(self, site: Site, value: Any, owner: Any, key: Any) -> Operands:
        if arguments.holds_array(owner) and (arguments.holds_array(key) or type(key) is list):
            if self._take_indexing(site, operator.setitem, owner, key, value) is not _DECLINED:
                return None, Ready(None), None
            return None
        if (
            type(owner) is not np.ndarray
            or owner.dtype.hasobject
            or not inspection.is_view(owner, key)
        ):
            self._flush()
            return None
        source = value
        try:
            view = owner[key]
            if type(value) in NUMBERS or (
                isinstance(value, np.number) and not self._tape.is_unfilled(value)
            ):
                # NumPy's own conversion shows whether it raises.
                cell = np.empty((), view.dtype)
                with np.errstate(all="ignore"):
                    cell[...] = value
                source = cell[()]
        except (IndexError, OverflowError, TypeError, ValueError):
            return None
        # This ends `a[i] += b`, which has already written to the view.
        is_done = (
            type(value) is np.ndarray and _core.is_same_view(value, view) and view.flags.writeable
        )
        if not is_done and type(value) is np.ndarray and inspection.may_overtake(view, value):
            self._flush()
            return None
        if (
            is_done
            or self._take(site, equivalents.assign, (view, source), {}, Effect.COMPILED, False)
            is not _DECLINED
        ):
            return None, Ready(None), None
        return None

    def on_attribute(self, site: Site, owner: Any) -> None:
        if not inspection.has_plain_attribute(owner, site.detail):
            self.on_use(site, owner)

    def on_use(self, site: Site, value: Any) -> None:
        """A truth test or an iteration."""
        if not (
            type(value) in inspection.CONTAINERS
            or inspection.walks_containers(value)
            or inspection.is_plain(value, self._tape.is_unfilled)
        ):
            self._flush()

    def on_loop(self, site: Site, *iterator: Any) -> bool:
        """Flushing on each trip makes a loop one program, however many trips it takes."""
        is_idle = not self._takes_all and self._activation.is_idle(site)
        if is_idle or not (iterator and inspection.walks_containers(*iterator)):
            self._flush()
        return is_idle

    def on_identity(self, site: Site, left: Any, right: Any) -> None:
        """An unfilled array is the very one that is later filled."""

    def on_other(self, site: Site, *operands: Any) -> None:
        self._flush()

    # Another thread or a signal handler could read what is published, and a finalizer anything.
    on_binding = on_publish = on_other


def _is_array_work(callee: Any, owner: Any) -> bool:
    """Unlike printing an array, storing it in a list or an object, or taking its one number."""
    if arguments.holds_array(owner) and type(owner) not in inspection.CONTAINERS:
        return callee.__name__ not in ("item", "tolist")
    package = (getattr(callee, "__module__", None) or "builtins").partition(".")[0]
    if isinstance(callee, Function) or (isinstance(callee, type) and package != "numpy"):
        return False
    return callee is sum or package not in sys.stdlib_module_names
