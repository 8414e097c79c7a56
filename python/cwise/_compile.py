"""`cwise.compile`: a function of MLIR text as a Python callable."""

import operator
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from . import _cache, _interop, _targets
from ._function import Function, Specialization, Table
from ._numpy.number import is_stand_in
from ._numpy.tracer import is_plain_array
from ._trace import context, graph


def _convert(number: complex, dtype: np.dtype[Any]) -> Any:
    """As NumPy takes a Python number beside an array of `dtype`."""
    is_rounded = graph.is_float(dtype) and type(number) is not complex
    if not is_rounded and np.result_type(dtype, number) != dtype:
        raise TypeError(f"an argument of dtype {dtype} cannot take {number!r}")
    return dtype.type(number)


class Compiled(Function):
    """The entry of an MLIR module. It takes arrays of exactly its types, and numbers."""

    def __init__(self, source: bytes, entry: str, target: str, vjp: bool) -> None:
        super().__init__(_targets.check(target), Table())
        self._source, self._entry, self._vjp = source, entry, vjp
        types = _cache.parse(source, entry, (), vjp=False).get_argument_types()
        # A cotangent is unranked if its result is.
        self._is_unranked = vjp or any(rank < 0 for _, rank in types)
        # Only a call tells which device to compile for.
        if not self._is_unranked and not _targets.has_devices(target):
            _cache.get_program(source, target, entry, (), False)

    def _call(self, /, *args: Any, out: Any = None) -> Any:
        outs = () if out is None else out if isinstance(out, tuple) else (out,)
        for leaf in (*args, *outs):
            if is_stand_in(leaf) or getattr(leaf, "requires_grad", False):
                self._get_traceable()
            is_number = type(leaf) in (bool, *graph.NUMBERS)
            if not (is_number or is_plain_array(leaf) or _interop.is_foreign(leaf)):
                raise TypeError(f"expected an array or a number, not a {type(leaf).__name__}")
        used: list[Specialization] = []
        result = self._execute(len(args), [*args, *outs], used)
        if not outs:
            self._add_route(None, args, used[0])
        return result

    def _get_traceable(self) -> NoReturn:
        raise context.unsupported("a call of a function of cwise.compile", "use cwise.jit")

    def _specialize(
        self, structure: Any, arrays: Sequence[Any], target: str, leaves: Sequence[Any]
    ) -> Specialization:
        count: int = structure
        ranks = tuple(map(np.ndim, arrays[:count])) if self._is_unranked else ()
        module = _cache.parse(self._source, self._entry, ranks, self._vjp)
        types, results = module.get_argument_types(), module.count_results()
        if count != len(types):
            raise TypeError(f"the function takes {len(types)} argument(s), but got {count}")
        outs = range(count, len(arrays))
        if outs and (
            len(outs) != results or not all(isinstance(arrays[i], np.ndarray) for i in outs)
        ):
            raise TypeError(f"out= takes an array for each of the {results} result(s)")

        trace = context.Trace()
        inputs: list[context.Value] = [trace.add(leaf, varies=True) for leaf in arrays][:count]
        with trace.activate():
            for index, (dtype, _) in enumerate(types):
                if type(arrays[index]) in (bool, *graph.NUMBERS):
                    inputs[index] = context.compute(_convert, inputs[index], dtype)
                elif arrays[index].dtype != dtype:
                    raise TypeError(f"argument {index} must be {dtype}, not {arrays[index].dtype}")
        for index in outs:
            graph.supported(arrays[index].dtype)
        extras = [value for value in inputs if value.function]
        order = [*trace.values[: len(arrays)], *extras]
        return Specialization(
            _cache.get_program(self._source, target, self._entry, ranks, self._vjp),
            arrays,
            None,
            trace.make_prologue(len(arrays), extras),
            list(map(order.index, inputs)),
            list(outs) or [None] * results,
            None
            if results == 1 and not self._vjp
            else operator.itemgetter(slice(len(order), None)),
        )

    def __reduce__(self) -> Any:
        return Compiled, (self._source, self._entry, self._target, self._vjp)


def compile(
    source: str | bytes, /, entry: str | None = None, target: str = "cpu", *, vjp: bool = False
) -> Compiled:
    """Compiles MLIR text or bytecode.

    `entry` defaults to the only public function, else `main`. With `vjp`, the result is its
    vector-Jacobian product. A call returns one array, or a tuple for any other number.
    """
    if not isinstance(source, str | bytes):
        raise TypeError(f"expected MLIR text or bytecode, not a {type(source).__name__}")
    return Compiled(
        source.encode() if isinstance(source, str) else source, entry or "", target, vjp
    )
