"""Runs one contender in a process of its own, since one library's idle threads slow another."""

import dataclasses
import itertools
import math
import multiprocessing
import re
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import reference
from cases import CASES, EXTRA_CASES, SWEPT_CASES, Case
from contenders import CONTENDERS, Entry
from number_cases import NUMBER_CASES
from row_cases import ROW_CASES
from varied_cases import VARIED_CASES

ALL_CASES = (*CASES, *EXTRA_CASES, *NUMBER_CASES, *ROW_CASES, *SWEPT_CASES, *VARIED_CASES)
BY_NAME = {case.name: case for case in ALL_CASES}
# Short calls are timed in batches of about this length, which hides the clock's own cost.
BATCH_MS = 0.5
# After a pause, JAX takes about this long to reach its full speed.
WARM_UP_MS = 120

_entry: Entry | None = None


@dataclasses.dataclass(frozen=True)
class Course:
    """A case's arrays and right results, as files that every lane reads."""

    name: str
    inputs: list[Path]
    expected: list[Path]
    # What one call must read and write.
    read_bytes: int
    written_bytes: int

    @classmethod
    def lay_out(cls, case: Case, size: int, folder: Path) -> "Course":
        def save(prefix: str, arrays: list[np.ndarray]) -> list[Path]:
            paths = [folder / f"{prefix}{index}.npy" for index in range(len(arrays))]
            for path, array in zip(paths, arrays, strict=True):
                np.save(path, array)
            return paths

        arrays = case.make_arrays(size)
        expected = reference.compute(case, arrays)
        written = sum(x.size * (1 if x.dtype == bool else arrays[0].itemsize) for x in expected)
        read = sum(x.nbytes for x in arrays)
        return cls(case.name, save("input", arrays), save("expected", expected), read, written)

    def load(self) -> list[np.ndarray]:
        # A backward case's cotangent has the dtype of its first input.
        dtypes = itertools.cycle(x.dtype for x in BY_NAME[self.name].inputs)
        return [np.load(path).view(next(dtypes)) for path in self.inputs]

    def check(self, results: Iterable[np.ndarray]) -> None:
        expected = [np.load(path, mmap_mode="r") for path in self.expected]
        if expected:
            reference.check(BY_NAME[self.name], results, expected)


def _read_status(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert found
    return 1024 * int(found[1])


def _enter(contender: str, course: Course, target: str) -> float | None:
    global _entry
    _entry = None
    _entry = CONTENDERS[contender](BY_NAME[course.name], course.load(), target)
    return _call_and_check(course) if _entry else None


def _call_and_check(course: Course) -> float:
    entry = _entry
    assert entry
    results: list[Any] = []

    def keep() -> Any:
        results.extend(reference.as_list(entry.call()))
        return results

    start = time.perf_counter()
    entry.timer(keep, 1)
    elapsed = (time.perf_counter() - start) * 1e3
    course.check(map(entry.to_numpy, results))
    return elapsed


def _warm_up(entry: Entry) -> int:
    """Returns the number of calls in a batch."""
    start, calls = time.perf_counter(), 0
    while (elapsed := (time.perf_counter() - start) * 1e3) < WARM_UP_MS:
        entry.timer(entry.call, 1)
        calls += 1
    return math.ceil(BATCH_MS * calls / elapsed)


def _sample(total_ms: float) -> list[float]:
    assert _entry
    batch = _warm_up(_entry)
    batches: list[float] = []
    while sum(batches) < total_ms:
        batches.append(_entry.timer(_entry.call, batch))
    return [ms / batch for ms in batches]


def _alternate(
    contenders: Sequence[str], course: Course, total_ms: float
) -> dict[str, list[float]]:
    arrays = course.load()
    entries = {
        name: entry
        for name in contenders
        if (entry := CONTENDERS[name](BY_NAME[course.name], arrays, "cpu"))
    }
    for entry in entries.values():
        course.check(reference.as_list(entry.call()))
    batch = max(map(_warm_up, entries.values()), default=0)
    samples: dict[str, list[float]] = {name: [] for name in entries}
    while entries and batch * sum(map(sum, samples.values())) < total_ms * len(entries):
        for name, entry in entries.items():
            samples[name].append(entry.timer(entry.call, batch) / batch)
    return samples


def _measure_growth() -> int:
    import cwise

    assert _entry
    cwise.release_memory()
    # This resets the peak.
    Path("/proc/self/clear_refs").write_text("5")
    before = _read_status("VmRSS")
    _entry.call()
    return _read_status("VmHWM") - before


class Lane(ProcessPoolExecutor):
    def __init__(self, contender: str, target: str = "cpu") -> None:
        super().__init__(1, multiprocessing.get_context("spawn"))
        self.contender, self.target = contender, target

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.submit(function, *arguments).result()

    def enter(self, course: Course) -> float | None:
        """Makes a first call and checks it. Returns its milliseconds, if the case can be run."""
        return self._ask(_enter, self.contender, course, self.target)

    def check(self, course: Course) -> None:
        """Checks one more call, as warm as those that were timed."""
        self._ask(_call_and_check, course)

    def sample(self, total_ms: float) -> list[float]:
        """The milliseconds of warm calls."""
        return self._ask(_sample, total_ms)

    def alternate(
        self, contenders: Sequence[str], course: Course, total_ms: float
    ) -> dict[str, list[float]]:
        """As `sample`, for forms of cwise that take turns in this process, batch by batch."""
        return self._ask(_alternate, contenders, course, total_ms)

    def measure_growth(self) -> int:
        """The peak bytes that a call of cwise takes, its results included."""
        return self._ask(_measure_growth)
