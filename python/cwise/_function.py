"""Running a compiled function on any kind of array. The extension serves the plainest calls."""

import contextlib
import dataclasses
import functools
import sys
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from . import _core, _interop, _targets, _tree
from ._torch import bridge

_MAX_SPECIALIZATIONS = 256
_MAX_SERVED = 16

# From a call's arguments, the prologue's values and the results, to what the call returns.
Pack = Callable[[Sequence[Any]], Any]


@dataclasses.dataclass(frozen=True)
class Refusal:
    """A call is not one program."""

    reason: str
    # Whether that holds for every call that the specialization recognises.
    is_lasting: bool


def gains_from_contiguity(arguments: Sequence[Any]) -> bool:
    """Whether all arrays are contiguous, and one has several axes. Rank 1 has no code to spare."""
    arrays = [x for x in arguments if isinstance(x, np.ndarray)]
    return all(x.flags.c_contiguous for x in arrays) and any(x.ndim > 1 for x in arrays)


class Specialization:
    """A `Variant`, whose members the extension describes, and what the general path needs."""

    refusal: Refusal | None = None
    # For each line of the program's text, where it comes from.
    locations: tuple[Any, ...] = ()
    # What the function read besides its arguments, if it may have to be traced again as it was.
    snapshot: Any = None

    def __init__(
        self,
        program: _core.Program | None,
        arguments: Sequence[Any],
        extents: Sequence[tuple[int, int, int]] | None = None,
        prologue: _core.Prologue | None = None,
        inputs: Sequence[int] = (),
        outputs: Sequence[int | None] = (),
        pack: Pack | None = None,
        *,
        may_keep_gil: bool = False,
        guards: Sequence[_core.Guard] = (),
        needs_c_order: bool = False,
        needs_contiguous: bool = False,
        needs_quiet_errstate: bool = False,
    ) -> None:
        """Without `extents`, the arguments may have any shapes."""
        types = [
            (x.dtype, x.ndim) if isinstance(x, np.ndarray) else (type(x), -1) for x in arguments
        ]
        if extents is None:
            extents = [(x, 0, sys.maxsize) for x in range(sum(max(rank, 0) for _, rank in types))]
        self.variant = _core.Variant(
            *(program, types, extents, prologue, list(inputs), outputs, pack, may_keep_gil),
            *(guards, needs_c_order, needs_contiguous, needs_quiet_errstate),
        )
        self.inputs = inputs
        self.outputs = outputs
        self.pack: Pack = pack or (lambda values: values[-1])


# Makes a specialization from a structure, its leaves as NumPy's, the target and the leaves.
Specialize = Callable[[Any, Sequence[Any], str, Sequence[Any]], Specialization]


@dataclasses.dataclass
class Table:
    """What has been compiled for a function, and for those that are derived from it."""

    specializations: dict[Hashable, tuple[Specialization, ...]] = dataclasses.field(
        default_factory=dict
    )
    derived: dict[Hashable, "Table"] = dataclasses.field(default_factory=dict)
    # How many have ever been added.
    count: int = 0

    def add(self, key: Hashable, made: Specialization) -> None:
        known = self.specializations.pop(key, ())
        self.specializations[key] = (made, *known[:_MAX_SPECIALIZATIONS])
        self.count += 1
        for oldest in list(self.specializations)[:-_MAX_SPECIALIZATIONS]:
            self.specializations.pop(oldest, None)


def make_readable(leaf: Any) -> Any:
    """An exact ndarray that is aligned and in native byte order, by a copy if need be."""
    if not isinstance(leaf, np.ndarray):
        return leaf
    is_ready = _core.is_aligned(leaf) and leaf.dtype.isnative
    if type(leaf) is _interop.DeviceView:
        if not is_ready:
            raise ValueError("an array on the GPU is not aligned to the size of its elements")
        return leaf
    if is_ready and type(leaf) is np.ndarray:
        return leaf
    return np.asarray(leaf) if is_ready else np.array(leaf, leaf.dtype.newbyteorder("="))


def _describe_tensors(
    leaves: Sequence[Any],
    owners: dict[int, _interop.Library],
    chosen: Specialization,
    heeds_modes: bool,
) -> _core.TensorCall | None:
    """How the extension makes the call, if it is on PyTorch's tensors and simple enough."""
    gpus = {owner.gpu for owner in owners.values()}
    are_tensors = list(map(bridge.is_tensor, leaves))
    is_simple = (
        len(gpus) == 1
        and sum(are_tensors) == len(owners)
        and (gpus == {None} or not any(type(x) is np.ndarray for x in leaves))
        # PyTorch must be told of a write.
        and all(place is None for place in chosen.outputs)
    )
    if not (is_simple and bridge.is_available()):
        return None
    return bridge.describe_call(are_tensors, gpus.pop(), heeds_modes=heeds_modes)


class _GpuCall:
    """A call's work on one stream. It places the results, of which none may overlap an input."""

    def __init__(
        self,
        library: _interop.Library,
        owners: dict[int, _interop.Library],
        stream: int,
        arrays: tuple[Any, ...],
    ) -> None:
        self.library = library
        self.owners = owners
        self.stream = stream
        self.arrays = arrays
        self.made: dict[int, Any] = {}

    def _place(self, chosen: Specialization, index: int, shape: Any, dtype: Any) -> Any:
        maker = self.library
        if (written := chosen.outputs[index]) is not None:
            target = self.arrays[written]
            inputs = (self.arrays[i] for i in chosen.inputs if i < len(self.arrays))
            if type(target) is np.ndarray or not any(
                type(x) is _interop.DeviceView and np.may_share_memory(x, target) for x in inputs
            ):
                return target
            # The target's own library is to copy the result over.
            maker = self.owners[written]
        self.made[index] = maker.make_empty(shape, dtype)
        return _interop.view(self.made[index], self.stream)

    def run(self, chosen: Specialization) -> list[Any] | None:
        place = functools.partial(self._place, chosen)
        try:
            values = chosen.variant.run(self.arrays, place, self.library.gpu or 0, self.stream)
        except BaseException:
            # Kernels may have been queued all the same. The first error is the one to report.
            with contextlib.suppress(RuntimeError):
                self._hand_back()
            raise
        if values is not None:
            self._hand_back()
        return values

    def _hand_back(self) -> None:
        """Even a library whose arrays are only read must not change or free them too soon."""
        libraries = {type(x): x for x in self.owners.values() if x.gpu is not None}
        for library in libraries.values():
            library.follow(self.stream)


class Function(_core.Dispatcher):
    """A call is a hashable structure and a list of leaves, which are arrays and numbers."""

    def __init__(self, target: str, table: Table) -> None:
        super().__init__()
        self._target = target
        self._table = table
        self._routes: dict[Specialization, _core.Route] = {}

    def _specialize(
        self, structure: Any, arrays: Sequence[Any], target: str, leaves: Sequence[Any]
    ) -> Specialization:
        """`arrays` are the `leaves`, as NumPy's arrays where they are another library's."""
        raise NotImplementedError

    def _get_inlined(self, policy: Any, kwargs: dict[str, Any]) -> Callable[..., Any] | None:
        """The Python function whose steps a jitted caller may take for its own, if any."""
        return None

    def _get_traceable(self) -> Callable[..., Any]:
        """What to call on stand-ins."""
        raise NotImplementedError

    def _add_route(
        self,
        structure: Any,
        leaves: Sequence[Any],
        chosen: Specialization,
        delegate: Any = None,
    ) -> None:
        """Lets the extension serve such calls by itself, or hand them to `delegate`."""
        if chosen in self._routes:
            return
        owners = _interop.find_owners(leaves)
        tensors = _describe_tensors(leaves, owners, chosen, heeds_modes=True)
        if owners and not tensors:
            return
        is_flat = structure is None or structure == _tree.get_flat_structure(len(leaves))
        route = _core.Route(None if is_flat else structure, chosen.variant, delegate, tensors)
        self._routes = dict([(chosen, route), *list(self._routes.items())[:_MAX_SERVED]])
        self._serve(tuple(self._routes.values()))

    def _execute(
        self,
        structure: Any,
        leaves: Sequence[Any],
        used: list[Specialization],
        may_write: bool = True,
        specialize_once: Specialize | None = None,
    ) -> Any:
        """The result, or a `Refusal`. Appends the specialization that it chose to `used`."""
        owners = _interop.find_owners(leaves)
        library = _interop.choose(owners.values())
        gpu = library.gpu if library else None
        stream = library.get_stream() if library and gpu is not None else 0
        seen = list(leaves)
        for position, owner in owners.items():
            seen[position] = owner.view(stream)
        arrays = tuple(map(make_readable, seen))
        on_gpu = _GpuCall(library, owners, stream, arrays) if library and gpu is not None else None

        is_blocked, returned = False, None

        def run(chosen: Specialization) -> list[Any] | None:
            nonlocal is_blocked, returned
            is_blocked = not may_write and any(place is not None for place in chosen.outputs)
            if is_blocked:
                return []
            if chosen.refusal:
                return chosen.variant.run(arrays, on_gpu and np.empty)
            if tensors := _describe_tensors(leaves, owners, chosen, heeds_modes=False):
                returned = _core.Route(None, chosen.variant, None, tensors).call(tuple(leaves))
                if returned is not None:
                    return []
            for place in chosen.outputs:
                if place is not None and place in owners:
                    owners[place].prepare_write(seen[place], stream)
            return on_gpu.run(chosen) if on_gpu else chosen.variant.run(arrays)

        target = _targets.for_arrays_on(gpu) if on_gpu and gpu is not None else self._target
        # What an operator means, and which numbers are constants, depend on these too.
        kinds = [(at, type(leaves[at]), _interop.is_tracked(leaves[at])) for at in owners]
        key: Any = (structure, target, *kinds)
        for chosen in () if specialize_once else self._table.specializations.get(key, ()):
            if (values := run(chosen)) is not None:
                break
        else:
            chosen = (specialize_once or self._specialize)(structure, arrays, target, leaves)
            if not specialize_once and (not chosen.refusal or chosen.refusal.is_lasting):
                self._table.add(key, chosen)
            values = [] if chosen.refusal else run(chosen)
        used.append(chosen)
        if returned is not None:
            return returned
        if is_blocked and not chosen.refusal:
            return Refusal("autograd cannot follow a write to an argument", is_lasting=False)
        if chosen.refusal or values is None:
            # Only another thread can have changed a global since it was read.
            return chosen.refusal or Refusal("a global has just changed", is_lasting=False)

        values[: len(leaves)] = leaves
        for index, place in enumerate(chosen.outputs):
            position = index - len(chosen.outputs)
            made = on_gpu.made.get(index) if on_gpu else None
            if place is not None:
                if made is not None:
                    leaves[place][...] = made
                elif arrays[place] is not seen[place]:
                    seen[place][...] = arrays[place]
                if place in owners:
                    owners[place].note_write()
                values[position] = leaves[place]
            elif library and on_gpu:
                values[position] = library.adopt_filled(made)
            elif library:
                values[position] = library.adopt(np.asarray(values[position]))
        return chosen.pack(tuple(values))
