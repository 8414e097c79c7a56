"""Times cwise on a GPU beside its peers, and prints a Markdown table, a row at a time.

cwise runs as `cwise-run`, and beside PyTorch also as a jitted function of its tensors. A time is
shown only if its result is right, at the size that was timed. A wrong result fails the run, and a
peer that this machine cannot run is named.
"""

import argparse
import ctypes
import dataclasses
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import journal
from cases import LARGE_CASES, Case
from contenders import GPU_PEERS, ON_TENSORS
from lane import Course, Lane
from mlir_text import write_program
from number_cases import NUMBER_CASES
from reference import WrongResult
from report import format_table
from row_cases import ROW_CASES

RUNNER = Path(os.environ.get("CWISE_BIN", Path(__file__).parents[1] / "build/bin"), "cwise-run")
STYLES = ("static", "dynamic")
PEER_MS = 20

Row = Sequence[str | float | None]


@dataclasses.dataclass
class Run:
    compile_ms: float
    ms: float
    gigabytes_per_second: float


def run_cwise(case: Case, course: Course, is_dynamic: bool, repeat: int) -> Run:
    folder = course.inputs[0].parent
    arrays = [np.load(path, mmap_mode="r").view(case.inputs[0].dtype) for path in course.inputs]
    (folder / "program.mlir").write_text(write_program(case, arrays, is_dynamic))
    results = [folder / f"result{index}.npy" for index in range(len(course.expected))]
    flags = ["--target=cuda", f"--repeat={repeat}", *["--vjp"] * case.backward]
    flags += [f"--input={path}" for path in course.inputs]
    flags += [f"--output={path}" for path in results]
    report = subprocess.check_output([RUNNER, folder / "program.mlir", *flags], text=True)
    loaded = map(np.load, results)
    course.check([x.view(case.inputs[0].dtype) if x.dtype.kind == "V" else x for x in loaded])
    found = re.match(r"compile (\S+) ms, median of \d+ runs (\S+) ms, (\S+) GB/s", report)
    assert found, report
    return Run(*map(float, found.groups()))


def time_lanes(lanes: Sequence[Lane], course: Course) -> dict[str, float | BaseException]:
    """They compile and are checked side by side, since a GPU's time is dear, but timed in turn."""
    unchecked = dataclasses.replace(course, expected=[])

    def enter(lane: Lane) -> None:
        if lane.enter(unchecked) is None:
            raise NotImplementedError("it cannot express this case")

    def sample(lane: Lane) -> float:
        return statistics.median(lane.sample(PEER_MS))

    errors: dict[str, BaseException] = {}

    def run_each(step: Callable[[Lane], Any], threads: int | None = None) -> dict[str, Any]:
        with ThreadPoolExecutor(threads) as pool:
            runs = {x.contender: pool.submit(step, x) for x in lanes if x.contender not in errors}
        errors.update({name: error for name, run in runs.items() if (error := run.exception())})
        return {name: run.result() for name, run in runs.items() if name not in errors}

    run_each(enter)
    times = run_each(sample, threads=1)
    run_each(lambda lane: lane.check(course))
    return times | errors


def time_case(case: Case, size: int, repeat: int, lanes: Sequence[Lane]) -> tuple[Row, bool]:
    """The case's row, and whether nothing failed."""
    runs: dict[str, Run] = {}
    outcomes: dict[str, float | BaseException] = {}
    with tempfile.TemporaryDirectory() as folder:
        course = Course.lay_out(case, size, Path(folder))
        for style in STYLES:
            try:
                runs[style] = run_cwise(case, course, style == "dynamic", repeat)
                outcomes[style] = runs[style].ms
            except (WrongResult, subprocess.CalledProcessError) as error:
                outcomes[style] = error
            # At once, since the time may run out in a peer's compiler.
            note(case, style, outcomes[style], must_run=True)
        outcomes |= time_lanes(lanes, course)

    times = {name: ms for name, ms in outcomes.items() if not isinstance(ms, BaseException)}
    names = [lane.contender for lane in lanes]
    verdicts = [
        # Wherever PyTorch runs, cwise must too.
        note(case, name, outcomes[name], must_run=name == ON_TENSORS and "PyTorch" in times)
        for name in names
    ]
    best = min((times[name] for name in names if name != ON_TENSORS and name in times), default=0)
    ours = times.get(ON_TENSORS, max((run.ms for run in runs.values()), default=0))
    static = runs.get("static")
    rates = [static.gigabytes_per_second, static.compile_ms] if static else [None, None]
    lead = best / ours if best and ours else None
    row = [case.name, *map(times.get, [*STYLES, *names]), lead, *rates]
    return row, all(verdicts) and len(runs) == len(STYLES)


def note(case: Case, contender: str, outcome: float | BaseException, must_run: bool) -> bool:
    """Tells whether the outcome is no failure."""
    name = f"{contender}::{case.name}"
    if not isinstance(outcome, BaseException):
        journal.note("passed", [name])
        return True
    is_failure = must_run or isinstance(outcome, WrongResult)
    reason = f"{type(outcome).__name__}: {outcome!s:.200}"
    journal.note("failed" if is_failure else "skipped", [name], reason)
    return not is_failure


def measure_device_copy(size: int, repeat: int) -> str:
    """The card's name and its copy bandwidth, reads and writes counted."""
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if status := getattr(driver, name)(*arguments):
            raise RuntimeError(f"{name} failed with {status}")

    context, source, copy, start, end = (ctypes.c_void_p() for _ in range(5))
    name, elapsed = ctypes.create_string_buffer(256), ctypes.c_float()
    call("cuInit", 0)
    call("cuDeviceGetName", name, len(name), 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    for buffer, event in ((source, start), (copy, end)):
        call("cuMemAlloc_v2", ctypes.byref(buffer), ctypes.c_size_t(size))
        call("cuEventCreate", ctypes.byref(event), 0)
    times = []
    for _ in range(repeat):
        call("cuEventRecord", start, None)
        call("cuMemcpyDtoDAsync_v2", copy, source, ctypes.c_size_t(size), None)
        call("cuEventRecord", end, None)
        call("cuEventSynchronize", end)
        call("cuEventElapsedTime", ctypes.byref(elapsed), start, end)
        times.append(elapsed.value)
    for buffer in (source, copy):
        call("cuMemFree_v2", buffer)
    bandwidth = 2 * size / max(statistics.median(times), 1e-6) / 1e6
    return f"{name.value.decode()}: a copy moves {bandwidth:.0f} GB/s"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default=",".join(GPU_PEERS), help="comma-separated")
    parser.add_argument("--cases", help="comma-separated (default: all)")
    parser.add_argument("--repeat", type=int, default=31)
    parser.add_argument("--size", type=int, help="one leading extent for every case")
    options = parser.parse_args()
    known = {case.name: case for case in (*LARGE_CASES, *NUMBER_CASES, *ROW_CASES)}
    chosen = options.cases.split(",") if options.cases else list(known)
    peers = list(filter(None, options.peers.split(",")))
    for given, choices in ((chosen, known), (peers, GPU_PEERS)):
        if unknown := set(given).difference(choices):
            parser.error(f"unknown: {', '.join(unknown)}; choose from {', '.join(choices)}")
    # Left alone, JAX would take most of the card's memory from the others.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    names = [ON_TENSORS] * ("PyTorch" in peers) + peers
    lanes = [Lane(name, "cuda") for name in names]
    journal.note("planned", (f"{x}::{case}" for case in chosen for x in (*STYLES, *names)))

    print(measure_device_copy(2**20 if options.size else 2**30, options.repeat), end="\n\n")
    columns = ["ms", *STYLES, *names, "best peer / cwise", "GB/s", "compile"]
    head = format_table(columns, [])
    print(head, end="", flush=True)
    status = 0
    for case in map(known.__getitem__, chosen):
        row, is_sound = time_case(case, options.size or case.gpu_size, options.repeat, lanes)
        print(format_table(columns, [row]).removeprefix(head), end="", flush=True)
        status |= not is_sound
    return status


if __name__ == "__main__":
    sys.exit(main())
