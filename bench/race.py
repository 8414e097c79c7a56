"""Races cwise against its peers on the CPU, checks every result, and writes a report."""

import argparse
import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import report
from cases import CASES, EXTRA_CASES, SWEPT_CASES, Case
from contenders import CPU_PEERS, OPTIONAL, OURS
from lane import BY_NAME, Course, Lane
from number_cases import NUMBER_CASES
from row_cases import ROW_CASES
from varied_cases import VARIED_CASES

BUILD = Path(__file__).resolve().parents[1] / "build"
PARTS = ("cases", "numbers", "rows", "sweep", "start", "variety")
# Contenders take turns, so that a slow spell of the machine falls on all alike.
ROUNDS = 7
ROW_ROUNDS = 4
TURN_MS = 30
# Long enough for the threads of the last contender to stop spinning.
PAUSE_SECONDS = 0.05
# These differ by less than the machine does from one turn to the next.
PAIRED = ("static", "dynamic")
SWEPT_SIZES = [10**power for power in range(1, 9)]
STARTED_CASES = ("tiny", "bias_gelu", "haversine")
# Cases with so little arithmetic that memory sets their pace.
STREAMED_CASES = {"add", "row_bias", "column_scale", "nchw_affine_relu", "rgb_normalize"}
STREAMED_CASES |= {"stencil_2d", "stencil_3d"}
AVX2_ONLY = {
    "CWISE_MAX_ARCH": "x86-64-v3",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "ATEN_CPU_CAPABILITY": "avx2",
    # Its usual cache would hand it code for the other width.
    "TORCHINDUCTOR_CACHE_DIR": str(BUILD / "inductor-avx2"),
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}


def show(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def time_streaming(course: Course) -> float:
    """The milliseconds that moving the case's bytes takes, with no other work."""
    inputs = round(course.read_bytes / course.written_bytes)
    command = [str(BUILD / "bin" / "cwise-stream"), str(inputs), str(course.written_bytes)]
    return float(subprocess.check_output(command))


def race(
    case: Case,
    size: int,
    lanes: Sequence[Lane],
    folder: Path,
    rounds: int = ROUNDS,
    paired: Sequence[str] = (),
) -> report.Heat:
    course = Course.lay_out(case, size, folder)
    heat = report.Heat(case.name, size, course.read_bytes, course.written_bytes)
    entered = []
    for lane in lanes:
        if (first_call_ms := lane.enter(course)) is not None:
            heat.first_call_ms[lane.contender] = first_call_ms
            entered.append(lane)
    samples: dict[str, list[float]] = {}
    for _ in range(rounds):
        for lane in entered:
            time.sleep(PAUSE_SECONDS)
            turn = lane.sample(TURN_MS)
            samples.setdefault(lane.contender, []).extend(turn)
            # A shared machine's bandwidth can halve within seconds.
            if lane.contender == "cwise" and case.name in STREAMED_CASES:
                time.sleep(PAUSE_SECONDS)
                heat.limit_shares.append(time_streaming(course) / statistics.median(turn))
    if paired:
        time.sleep(PAUSE_SECONDS)
        samples |= lanes[0].alternate(paired, course, rounds * TURN_MS)
    heat.ms = {name: statistics.median(times) for name, times in samples.items()}
    heat.peak_bytes = lanes[0].measure_growth()
    show(f"{case.name}, {size}: " + ", ".join(f"{n} {ms:.3g}" for n, ms in heat.ms.items()))
    return heat


def time_starts(case: Case, folder: Path) -> dict[str, float]:
    """The first call of a new process, on arrays so small that compiling is all of it."""
    samples: dict[str, list[float]] = {}

    def note(name: str, ms: float | None) -> None:
        assert ms is not None
        samples.setdefault(name, []).append(ms)

    course = Course.lay_out(case, 8, folder)
    for attempt in range(5):
        os.environ["CWISE_CACHE_DIR"] = str(folder / f"{case.name}{attempt}")
        for name, contender in (("JAX", "JAX"), ("cwise", "cwise"), ("cwise, cached", "cwise")):
            with Lane(contender) as lane:
                note(name, lane.enter(course))
    show(f"first calls of {case.name}: {samples}")
    return {name: statistics.median(times) for name, times in samples.items()}


def main() -> None:
    def names(text: str) -> list[str]:
        return list(filter(None, text.split(",")))

    parser = argparse.ArgumentParser(description=__doc__, epilog="Lists are comma-separated.")
    parser.add_argument("--parts", type=names, default=PARTS, help=f"among {', '.join(PARTS)}")
    parser.add_argument("--cases", type=names, default=[c.name for c in (*CASES, *EXTRA_CASES)])
    parser.add_argument("--rivals", type=names, default=[*OURS, *CPU_PEERS][1:])
    parser.add_argument(
        "--varied", default="", help="a pattern for the cases of the numbers, rows and variety"
    )
    parser.add_argument("--avx2", action="store_true", help="keep the libraries from AVX-512")
    parser.add_argument("--output", type=Path, default=BUILD / "bench")
    options = parser.parse_args()
    known = {*PARTS, *BY_NAME, *OURS, *OPTIONAL, *CPU_PEERS}
    if unknown := {*options.parts, *options.cases, *options.rivals} - known:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")

    if options.avx2:
        os.environ.update(AVX2_ONLY)
    results = report.Results()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CWISE_CACHE_DIR"] = name
        with contextlib.ExitStack() as stack:
            paired = [name for name in options.rivals if name in PAIRED]
            apart = [name for name in ("cwise", *options.rivals) if name not in PAIRED]
            lanes = [stack.enter_context(Lane(name)) for name in apart]
            if "cases" in options.parts:
                chosen = [BY_NAME[name] for name in options.cases]
                results.heats = [
                    race(case, case.size, lanes, folder, paired=paired) for case in chosen
                ]
        if "numbers" in options.parts:
            with contextlib.ExitStack() as stack:
                lanes = [stack.enter_context(Lane(name)) for name in report.NUMBER_CONTENDERS]
                chosen = [case for case in NUMBER_CASES if re.search(options.varied, case.name)]
                results.numbers = [race(case, case.size, lanes, folder) for case in chosen]
        if "rows" in options.parts:
            with contextlib.ExitStack() as stack:
                lanes = [stack.enter_context(Lane(name)) for name in report.ROW_CONTENDERS]
                chosen = [case for case in ROW_CASES if re.search(options.varied, case.name)]
                results.rows = [race(case, case.size, lanes, folder, ROW_ROUNDS) for case in chosen]
        if "sweep" in options.parts:
            with Lane("cwise") as ours, Lane("NumPy") as theirs:
                for case in SWEPT_CASES:
                    results.sweep += [race(case, n, (ours, theirs), folder) for n in SWEPT_SIZES]
        if "start" in options.parts:
            results.starts = {name: time_starts(BY_NAME[name], folder) for name in STARTED_CASES}
        if "variety" in options.parts:
            with contextlib.ExitStack() as stack:
                lanes = [stack.enter_context(Lane(name)) for name in report.VARIED_CONTENDERS]
                chosen = [case for case in VARIED_CASES if re.search(options.varied, case.name)]
                results.variety = [race(case, case.size, lanes, folder, 2) for case in chosen]
    print(report.write(results, options.output))
    show(f"The report and its chart are in {options.output}")


if __name__ == "__main__":
    main()
