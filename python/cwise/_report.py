"""What `explain` tells about a call."""

import contextlib
import dataclasses
import linecache
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from . import _core
from ._hooks.sites import Location


def _quote(location: Location) -> str:
    return f"\n  {location}  {linecache.getline(*location).strip()}".rstrip(" ")


def _count(runs: int) -> str:
    return f", {runs} times" * (runs > 1)


@dataclasses.dataclass
class Kernel:
    """One fused pass over memory. Its bytes and time are those of all its runs."""

    locations: tuple[Location, ...]
    runs: int = 0
    bytes: int = 0
    seconds: float = 0.0

    def __str__(self) -> str:
        cost = f"{self.bytes / 1e6:.3g} MB in {self.seconds * 1e3:.3g} ms"
        return f"Kernel{_count(self.runs)}: {cost}" + "".join(map(_quote, self.locations))


@dataclasses.dataclass
class Step:
    """A step that was left to NumPy, or to the array's own library."""

    location: Location
    reason: str
    runs: int = 0
    library: str = "NumPy"

    def __str__(self) -> str:
        return f"Left to {self.library}{_count(self.runs)}: {self.reason}{_quote(self.location)}"


@dataclasses.dataclass
class Compilation:
    """A program that had to be traced, and then compiled or read from the disk."""

    cause: str

    def __str__(self) -> str:
        return f"Compiled the following, for {self.cause}"


@dataclasses.dataclass
class Report:
    """Print it to read it."""

    result: Any = None
    # Why the function's Python ran, or None if the whole call was one program.
    python_reason: str | None = None
    # In the order in which each first happened.
    entries: dict[Hashable, Any] = dataclasses.field(default_factory=dict)

    @property
    def kernels(self) -> list[Kernel]:
        return [x for x in self.entries.values() if isinstance(x, Kernel)]

    @property
    def steps(self) -> list[Step]:
        return [x for x in self.entries.values() if isinstance(x, Step)]

    @contextlib.contextmanager
    def logging(self) -> Iterator[None]:
        _core.log_launches(True)
        try:
            yield
        finally:
            _core.log_launches(False)
            self.note_launches(())

    def note_step(self, location: Location, reason: str, library: str = "NumPy") -> None:
        step = Step(location, str(reason), library=library)
        self.entries.setdefault((location, reason), step).runs += 1

    def note_miss(self, cause: str) -> None:
        self.entries[len(self.entries)] = Compilation(cause)

    def note_launches(self, locations: Sequence[Location | None], program: Hashable = None) -> None:
        """Takes those since the last call. `locations` has one for each line of their program."""
        for lines, size, seconds in _core.take_launches():
            numbers = [int(line) for line in lines.split() if 0 < int(line) <= len(locations)]
            found = tuple(dict.fromkeys(filter(None, (locations[x - 1] for x in numbers))))
            kernel = self.entries.setdefault((program, lines, found), Kernel(found))
            kernel.runs += 1
            kernel.bytes += int(size)
            kernel.seconds += seconds

    def __str__(self) -> str:
        ran = f"The function's Python ran, since {self.python_reason}."
        head = ran if self.python_reason else "The whole call is one program."
        return "\n".join([head, *map(str, self.entries.values())])
