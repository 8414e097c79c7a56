"""Times cwise on a GPU beside its peers, checks the results, and prints a Markdown table.

cwise runs as `cwise-run`, and beside PyTorch also as a jitted function of its tensors. A peer
that this machine cannot run is reported, and its column is left empty.
"""

import argparse
import ctypes
import dataclasses
import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from cases import LARGE_CASES, Case
from contenders import GPU_PEERS, ON_TENSORS
from lane import Course, Lane
from mlir_text import write_program
from report import format_table

RUNNER = Path(os.environ.get("CWISE_BIN", Path(__file__).parents[1] / "build/bin"), "cwise-run")
# Results are checked at this size at most, which keeps the float64 reference quick.
CHECKED_SIZE = 64
PEER_MS = 20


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


def run_lanes(lanes: list[Lane], course: Course) -> dict[str, float]:
    """They compile side by side, since a GPU's time is dear, and are then timed in turn."""

    def enter(lane: Lane) -> bool:
        try:
            return lane.enter(course) is not None
        except Exception as error:
            print(f"{lane.contender} cannot run {course.name}: {error!r:.200}", file=sys.stderr)
            return False

    with ThreadPoolExecutor() as pool:
        entered = list(itertools.compress(lanes, pool.map(enter, lanes)))
    return {lane.contender: statistics.median(lane.sample(PEER_MS)) for lane in entered}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default=",".join(GPU_PEERS), help="comma-separated")
    parser.add_argument("--cases", help="comma-separated (default: all)")
    parser.add_argument("--repeat", type=int, default=31)
    parser.add_argument("--size", type=int, help="one leading extent for every case")
    options = parser.parse_args()
    cases = [c for c in LARGE_CASES if not options.cases or c.name in options.cases.split(",")]
    # Left alone, JAX would take most of the card's memory from the others.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    peers = list(filter(None, options.peers.split(",")))
    names = [ON_TENSORS] * ("PyTorch" in peers) + peers
    lanes = [Lane(name, "cuda") for name in names]

    print(measure_device_copy(2**20 if options.size else 2**30, options.repeat), end="\n\n")
    rows = []
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            small = min(options.size or case.gpu_size, case.size // 16, CHECKED_SIZE)
            course = Course.lay_out(case, small, Path(folder))
            for is_dynamic in (False, True):
                run_cwise(case, course, is_dynamic, repeat=1)
            course = Course.lay_out(case, options.size or case.gpu_size, Path(folder), False)
            static, dynamic = (run_cwise(case, course, d, options.repeat) for d in (False, True))
            times = run_lanes(lanes, course)
        best = min(filter(None, map(times.get, peers)), default=None)
        lead = best and best / times.get(ON_TENSORS, max(static.ms, dynamic.ms))
        rates = [static.gigabytes_per_second, static.compile_ms]
        rows.append([case.name, static.ms, dynamic.ms, *map(times.get, names), lead, *rates])
        print(rows[-1], file=sys.stderr, flush=True)
    columns = ["ms", "static", "dynamic", *names]
    print(format_table([*columns, "best peer / cwise", "GB/s", "compile"], rows))


if __name__ == "__main__":
    main()
