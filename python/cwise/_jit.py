"""`cwise.jit`: who runs a call. See docs/architecture.md for the three ways."""

import contextlib
import functools
import os
import pkgutil
import types
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, TypeVar, overload

import numpy as np

from . import _arguments, _cache, _core, _interop, _out, _targets, _tree
from ._arguments import Options, Role
from ._deferred.session import Policy, Session
from ._direct import proof, tracing
from ._direct.meaning import Meaning
from ._direct.reads import Reads, Snapshot
from ._direct.rerun import Rerun
from ._function import Function, Refusal, Specialization, Table, make_readable
from ._hooks import follow
from ._report import Report
from ._torch import bridge, modules, routing
from ._trace import context, graph
from ._tracebacks import drop_our_frames

P = ParamSpec("P")
R = TypeVar("R")


class Integration(Protocol):
    """A library whose arrays need more than their memory to be read."""

    def claims(self, leaf: Any) -> bool: ...

    def apply(self, function: "Jitted[Any, Any]", structure: Any, leaves: Sequence[Any]) -> Any: ...


INTEGRATIONS: list[Integration] = []


def _call_plainly(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)


@functools.lru_cache(maxsize=512)
def _make_foreign(function: Callable[..., Any]) -> Callable[..., Any]:
    return Jitted(function, Options(Role.RULE, has_out=True, standard_name=function.__name__))


def _find_meaning(leaves: Sequence[Any]) -> Meaning | None:
    owners = _interop.find_owners(leaves)
    has_numpy = any(type(x) is np.ndarray for x in leaves)
    return Meaning(list(owners.values()), has_numpy) if owners else None


def _find_obstacle(leaves: Sequence[Any]) -> str | None:
    """Why a function's Python must run, whatever it does."""
    if not _core.is_errstate_quiet():
        return "np.errstate asks for more than a warning"
    for leaf in leaves:
        if type(leaf) is np.ndarray:
            if not (_core.is_aligned(leaf) and leaf.dtype.isnative):
                return "an array is unaligned or byte-swapped"
        elif _interop.is_foreign(leaf) and not _interop.is_ordinary(leaf):
            return f"a {type(leaf).__name__} is more to its library than an array"
    return None


if TYPE_CHECKING:

    class _Typed(Function, Generic[P, R]):
        @overload
        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
        @overload
        def __call__(self, *args: Any, out: Any, **kwargs: Any) -> R: ...
        def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

else:
    # The extension's classes allow no second base.
    class _Typed(Function):
        __class_getitem__ = classmethod(types.GenericAlias)


class Jitted(_Typed[P, R]):
    """A function whose work on arrays is fused and compiled."""

    __name__: str
    __qualname__: str

    def __init__(self, function: Callable[P, R], options: Options, table: Table | None = None):
        super().__init__(options.target, table or Table())
        functools.update_wrapper(self, function, updated=())
        if type(function) is types.FunctionType:
            for name, value in vars(function).items():
                vars(self).setdefault(name, value)
        self._function: Callable[..., Any] = function
        self._options = options
        self._router = routing.Router(function, options, Jitted._call)
        self._is_disabled = options.role is Role.FUNCTION and os.environ.get(
            "CWISE_DISABLE", "0"
        ) not in ("", "0")

    def explain(self, /, *args: Any, **kwargs: Any) -> Report:
        """Makes the call, and reports what was fused, what NumPy ran, and why."""
        report = Report()
        with report.logging():
            result = _core.call_in_default_float_mode(lambda: self._route(args, kwargs, report))
            report.result = result.run(args, kwargs) if type(result) is _core.Delegation else result
        return report

    def mlir(self, /, *args: Any, **kwargs: Any) -> str:
        """The program for these arguments, in the cwise dialect."""
        structure, leaves = _arguments.flatten(self._options, args, kwargs, keeps_objects=True)
        seen = [_interop.view(x, 0) if _interop.is_foreign(x) else x for x in leaves]
        record = context.Trace(Rerun(_find_meaning(leaves), target=None))
        try:
            traced = tracing.trace(self._invoke, structure, list(map(make_readable, seen)), record)
        except Exception as error:
            raise drop_our_frames(error)  # noqa: B904
        text = traced.print().text
        if all(node.op is not graph.Op.VJP for node in graph.collect(traced.results)):
            return text
        # The trace only declares a derivative, and parsing gives it its body.
        with _cache.compiler_lock:
            return _cache.parse(text.encode(), "", (), vjp=False).print()

    def _derive(
        self, key: Hashable, function: Callable[..., Any], options: Options
    ) -> "Jitted[..., Any]":
        """A related function, whose programs outlive it under `key`."""
        return Jitted(function, options, self._table.derived.setdefault(key, Table()))

    def _takes_out(self, kwargs: dict[str, Any]) -> bool:
        return "out" in kwargs and not self._options.has_out

    # On stand-ins

    def _invoke(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        function = self._function
        if self._options.role is Role.FUNCTION:
            supervisor = context.current().supervisor

            def function(*args: Any, **kwargs: Any) -> Any:
                return supervisor.call(self._function, args, kwargs)

        if self._takes_out(kwargs):
            return _out.call_filling(function, *args, **kwargs)
        return function(*args, **kwargs)

    def _get_traceable(self) -> Callable[..., Any]:
        return lambda *args, **kwargs: self._invoke(args, kwargs)

    def _prove(
        self, structure: Any, arrays: Sequence[Any], record: context.Trace, target: str
    ) -> tuple[tracing.Traced, bool]:
        if self._options.role is Role.RULE:
            return tracing.trace(self._invoke, structure, arrays), False
        is_function = self._options.role is Role.FUNCTION
        return proof.prove(
            self._invoke, structure, arrays, record, not _targets.offloads(target), is_function
        )

    def _specialize(
        self, structure: Any, arrays: Sequence[Any], target: str, leaves: Sequence[Any]
    ) -> Specialization:
        # Autograd traces again for the backward pass, and must then find the same numbers.
        tracked = [at for at, x in enumerate(leaves) if _interop.is_tracked(x)]
        reads = Reads(lifts_numbers=not tracked)
        is_function = self._options.role is Role.FUNCTION
        prover = proof.Prover(_find_meaning(leaves), reads, takes_torch=is_function and not tracked)
        record = context.Trace(prover, has_fallback=is_function)
        record.may_leave_work = is_function and not (
            self._options.is_strict or _targets.offloads(target)
        )
        try:
            traced, needs_c_order = self._prove(structure, arrays, record, target)
            if tracked and is_function:
                proof.check_autograd(traced, tracked)
        except Exception as error:
            if self._options.role is Role.RULE:
                raise
            if type(self._function) is types.FunctionType:
                reads.guard_function(self._function)
            return proof.refuse(error, record, arrays, reads)
        made = tracing.specialize(traced, arrays, target, reads.guards, needs_c_order, is_function)
        made.snapshot = None if reads.lifts_numbers else reads.snapshot
        return made

    def _invoke_as_before(
        self, snapshot: Snapshot | None, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        """Within another trace, with the globals that an earlier proof found."""
        with context.current().supervised_by(proof.Prover(None, Reads(False, snapshot))):
            return self._invoke(args, kwargs)

    def _rerun(
        self, args: Sequence[Any], kwargs: dict[str, Any], used: list[Specialization]
    ) -> Any:
        def specialize(structure: Any, arrays: Any, target: str, leaves: Any) -> Specialization:
            record = context.Trace(Rerun(_find_meaning(leaves), target))
            traced = tracing.trace(self._invoke, structure, arrays, record)
            return tracing.specialize(traced, arrays, target)

        structure, leaves = _arguments.flatten(self._options, args, kwargs, keeps_objects=True)
        return self._execute(structure, leaves, used, specialize_once=specialize)

    # On real arrays

    def _get_inlined(self, policy: Policy, kwargs: dict[str, Any]) -> Callable[..., Any] | None:
        """The function, if a caller under `policy` may take its steps for its own."""
        options = self._options
        is_alike = (
            options.target in (_targets.DEFAULT, policy.target)
            and options.is_strict <= policy.is_strict
        )
        is_plain = options.role is Role.FUNCTION and not self._takes_out(kwargs)
        return self._function if is_alike and is_plain and not self._is_disabled else None

    def _hook(self, kwargs: dict[str, Any], report: Report | None) -> _core.HookedCall:
        function: Any = self._function
        outer = _out.call_filling if self._takes_out(kwargs) else _call_plainly
        is_followed = type(function) is types.FunctionType and follow.is_followed(function)
        twin = None
        if not self._is_disabled:
            twin = follow.make_twin(function if is_followed and outer is _call_plainly else outer)
        if outer is not _call_plainly or (twin and not is_followed):
            function = functools.partial(twin or outer, function)
        else:
            function = twin or function
        policy = Policy(self._target, self._options.is_strict, _make_foreign)
        if policy.takes_all and not twin and not self._is_disabled:
            raise context.unsupported("this kind of function, or on this version of Python")
        session = functools.partial(Session, policy, report)
        return _core.HookedCall(function, session, policy.takes_all or report is not None)

    def _delegate(self, is_torch_code: bool, kwargs: dict[str, Any], report: Report | None) -> Any:
        """What runs a call that is not one program."""
        if not is_torch_code:
            return self._router.hide_from_dynamo(self._hook(kwargs, report))
        captured = self._router.captured
        return functools.partial(captured.explain, report) if report else captured.call

    def _route(self, args: Sequence[Any], kwargs: dict[str, Any], report: Report | None) -> Any:
        """The result, or the `Delegation` that is to compute it."""
        role = self._options.role
        if (name := self._options.standard_name) and any(map(bridge.needs_own_ops, args)):
            return bridge.call_in_own_ops(name, *args, **kwargs)
        used: list[Specialization] = []
        known = self._table.count
        try:
            structure, leaves = _arguments.flatten(self._options, args, kwargs)
            obstacle = _find_obstacle(leaves) if role is Role.FUNCTION else None
        except RecursionError:
            obstacle = "an argument holds itself"
        is_plain = role is Role.FUNCTION and not (self._is_disabled or self._takes_out(kwargs))
        is_torch_code = is_plain and not obstacle and self._router.is_torch_code(args, leaves)
        if self._is_disabled or obstacle:
            result: Any = Refusal(obstacle or "CWISE_DISABLE is set", is_lasting=False)
        elif role is Role.RULE and (kind := _tree.find_opaque(structure)):
            raise context.unsupported(
                f"an argument of type {kind.__name__}", "pass arrays and numbers"
            )
        elif is_torch_code and self._router.must_capture(leaves):
            result = Refusal("PyTorch's autograd or autocast is to follow it", is_lasting=False)
        elif integration := next((x for x in INTEGRATIONS if any(map(x.claims, leaves))), None):
            result = integration.apply(self, structure, leaves)
        else:
            try:
                result = self._execute(structure, leaves, used)
            except IndexError as error:
                if role is Role.RULE:
                    raise
                # The program has written nothing, and the function's Python is to find the cause.
                result = Refusal(f"it raises {error!r}", is_lasting=False)
            is_refused = type(result) is Refusal
            if not is_refused or (result.is_lasting and role is Role.FUNCTION):
                delegate = None
                if is_refused:
                    delegate = self._delegate(is_torch_code, kwargs, None)
                self._add_route(structure, leaves, used[0], delegate)
        if type(result) is Refusal:
            if report:
                report.python_reason = result.reason
            if role is Role.FUNCTION:
                return _core.Delegation(self._delegate(is_torch_code, kwargs, report))
            if any(x.claims(leaf) for x in INTEGRATIONS for leaf in leaves):
                raise context.TraceError(
                    f"cwise cannot differentiate this call, since {result.reason}"
                )
            result = self._rerun(args, kwargs, used)
        if report:
            if self._table.count != known:
                report.note_miss("other dtypes, layouts or globals" if known else "its first call")
            report.note_launches(used[-1].locations if used else ())
        return result

    def _call(self, /, *args: Any, **kwargs: Any) -> Any:
        if context.active.get():
            return self._invoke(args, kwargs)
        try:
            return self._route(args, kwargs, None)
        except Exception as error:
            raise drop_our_frames(error)  # noqa: B904

    if not TYPE_CHECKING:

        def __call__(self, /, *args, **kwargs):
            """Only Dynamo comes here, which can follow no call that is written in C."""
            if routing.is_traced_by_dynamo(id(self._router)) and not self._takes_out(kwargs):
                return self._function(*args, **kwargs)
            return _core.Dispatcher.__call__(self, *args, **kwargs)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        is_traced = routing.is_traced_by_dynamo(id(self._router))
        return functools.partial(self, instance) if is_traced else _Bound(self, instance)

    def __reduce__(self) -> Any:
        with contextlib.suppress(AttributeError, ImportError, ValueError):
            if pkgutil.resolve_name(f"{self.__module__}:{self.__qualname__}") is self:
                if self.__module__ != "__main__":
                    return self.__qualname__
                # cloudpickle must send a script's function by value, yet pickle must find it.
                self._function.__qualname__ = f"{self.__qualname__}.__wrapped__"
        return Jitted, (self._function, self._options)

    def __repr__(self) -> str:
        return f"cwise.jit({self._function!r})"


_core.bypass_python_call(Jitted)


class _Bound(functools.partial[Any]):
    """A jitted method. Unlike Python's bound methods, it binds `explain` and `mlir` too."""

    def __getattr__(self, name: str) -> Any:
        if name in ("explain", "mlir"):
            return functools.partial(getattr(self.func, name), *self.args)
        if name in ("__name__", "__qualname__", "__self__"):
            return getattr(types.MethodType(self.func, *self.args), name)
        raise AttributeError(name)

    def __eq__(self, other: object) -> bool:
        return type(other) is _Bound and self.func is other.func and self.args[0] is other.args[0]

    def __hash__(self) -> int:
        return hash((self.func, id(self.args[0])))


@overload
def jit(
    function: Callable[P, R],
    /,
    *,
    target: str = ...,
    static_argnames: str | Iterable[str] = ...,
    strict: bool = ...,
) -> Jitted[P, R]: ...


@overload
def jit(
    *, target: str = ..., static_argnames: str | Iterable[str] = ..., strict: bool = ...
) -> Callable[[Callable[P, R]], Jitted[P, R]]: ...


def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    target: str = "cpu",
    static_argnames: str | Iterable[str] = (),
    strict: bool = False,
) -> Any:
    """Fuses and compiles the array work of a function, which does all else as it did.

    `target` is where host arrays are computed: "cpu", "cuda" or "opencl". Numbers named in
    `static_argnames` are compiled in as constants. With `strict`, array work that would be left to
    NumPy raises `TraceError`.
    """
    decorate = functools.partial(jit, target=target, static_argnames=static_argnames, strict=strict)
    if function is None:
        return decorate
    if modules.has_python_forward(function):
        return modules.jit_module(function, decorate)
    if isinstance(function, staticmethod | classmethod):
        return type(function)(decorate(function.__func__))
    options = _arguments.read_options(function, target, static_argnames, strict)
    if isinstance(function, Jitted):
        inner = function._options
        names = inner.static_names | options.static_names
        options = _arguments.read_options(
            function._function, target, names, strict or inner.is_strict
        )
    return Jitted(function, options)
