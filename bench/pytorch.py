"""Races unchanged PyTorch code under cwise, Inductor and eager mode, and prints Markdown tables.

Each contender has a process of its own and an empty cache. Its results and gradients are checked
against eager mode's. Then the contenders take turns.
"""

import argparse
import concurrent.futures
import contextlib
import functools
import multiprocessing
import os
import statistics
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from typing import Any

import torch

import cwise
import journal
from pytorch_cases import FUNCTIONS, MODELS
from report import format_table

Step = Callable[[], Any]
CONTENDERS: dict[str, Callable[[Any], Any]] = {
    "eager": lambda function: function,
    "Inductor": torch.compile,
    "back end": functools.partial(torch.compile, backend="cwise"),
    "cwise.jit": cwise.jit,
}
PEERS, OURS = list(CONTENDERS)[:2], list(CONTENDERS)[2:]
ROUNDS, TURN_SECONDS, PAUSE_SECONDS = 4, 0.12, 0.05

_step: Step


def make_step(contender: str, name: str, trains: bool, device: str) -> Step:
    torch.manual_seed(0)
    function: Any
    function, make_args = (FUNCTIONS | MODELS)[name]
    args = [x.to(device).requires_grad_(trains and x.is_floating_point()) for x in make_args()]
    variables = [x for x in args if x.requires_grad]
    if name in MODELS:
        function = function().to(device).train(trains)
        variables += function.parameters()
    call = CONTENDERS[contender](function)
    cotangents: list[Any] = []

    def step() -> Any:
        with torch.set_grad_enabled(trains):
            result = call(*args)
        if trains and not cotangents:
            weights = torch.linspace(-1, 2, result.numel(), device=device)
            cotangents.append(weights.view(result.shape).to(result.dtype))
        gradients = torch.autograd.grad(result, variables, cotangents) if trains else ()
        if device == "cuda":
            torch.cuda.synchronize()
        return result, *gradients

    return step


def enter(contender: str, name: str, trains: bool, device: str) -> float:
    """Makes the first call and checks it. Returns its seconds."""
    global _step
    warnings.simplefilter("ignore")
    torch.compiler.reset()
    expected = make_step("eager", name, trains, device)()
    _step = make_step(contender, name, trains, device)
    start = time.perf_counter()
    got = _step()
    elapsed = time.perf_counter() - start
    # A gradient that is 0 but for rounding has the error of the others.
    largest = max(x.abs().max().item() for x in expected)
    for x, y in zip(got, expected, strict=True):
        tolerance = 3e-2 if y.dtype == torch.bfloat16 else 1e-3
        size = max(y.abs().max().item(), 1e-2 * largest)
        torch.testing.assert_close(x, y, rtol=tolerance, atol=tolerance * size)
    return elapsed


def sample() -> list[float]:
    _step()
    samples: list[float] = []
    while sum(samples) < TURN_SECONDS:
        samples.append(timeit.timeit(_step, number=1))
    return samples


def race(
    processes: dict[str, concurrent.futures.Executor], name: str, trains: bool, device: str
) -> tuple[dict[str, float], dict[str, float]]:
    """Each contender's median milliseconds, and the seconds of its first call."""
    firsts = {x: p.submit(enter, x, name, trains, device).result() for x, p in processes.items()}
    samples: dict[str, list[float]] = {contender: [] for contender in processes}
    for _ in range(ROUNDS):
        for contender, process in processes.items():
            time.sleep(PAUSE_SECONDS)
            samples[contender] += process.submit(sample).result()
    return {x: 1e3 * statistics.median(times) for x, times in samples.items()}, firsts


def tabulate(processes: dict[str, Any], names: list[str], trains: bool, device: str) -> None:
    part = "training" if trains else "inference"
    times, firsts = {}, {}
    for name in names:
        times[name], firsts[name] = race(processes, name, trains, device)
        journal.note("passed", [f"{part}::{name}"])
    leads = {
        name: [min(map(ms.__getitem__, PEERS)) / ms[ours] for ours in OURS]
        for name, ms in times.items()
    }
    rows: list[Any] = [[name, *times[name].values(), *leads[name]] for name in names]
    if of_functions := [leads[name] for name in names if name in FUNCTIONS]:
        means = map(statistics.geometric_mean, zip(*of_functions, strict=True))
        rows.append(["The functions' geometric mean", *[""] * len(CONTENDERS), *means])
    medians = (statistics.median(x[contender] for x in firsts.values()) for contender in CONTENDERS)
    rows.append(["The median first call", *(1e3 * seconds for seconds in medians), "", ""])
    columns = [f"ms, {part}", *CONTENDERS, *(f"best peer / {ours}" for ours in OURS)]
    print(format_table(columns, rows), flush=True)


def time_tiny_calls() -> None:
    def function(a: Any, b: Any) -> Any:
        return torch.nn.functional.silu(a) * b

    x = torch.ones(8)
    calls = {"`a * b`": torch.mul, "eager `silu(a) * b`": function}
    calls |= {name: CONTENDERS[name](function) for name in reversed(OURS)}
    count, cells = 5000, []
    for call in calls.values():
        timer = timeit.Timer(functools.partial(call, x, x))
        cells.append(statistics.median(timer.repeat(7, count)) / count * 1e6)
    print(format_table(["", *calls], [["µs for 8 elements", *cells]]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", default=",".join(FUNCTIONS | MODELS), help="comma-separated")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    options = parser.parse_args()
    names = options.cases.split(",")
    if unknown := set(names).difference(FUNCTIONS, MODELS):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    journal.note("planned", (f"{part}::{x}" for part in ("inference", "training") for x in names))

    with contextlib.ExitStack() as stack:
        processes = {}
        for contender in CONTENDERS:
            cache = stack.enter_context(tempfile.TemporaryDirectory())
            os.environ.update(CWISE_CACHE_DIR=cache, TORCHINDUCTOR_CACHE_DIR=cache)
            pool = concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            processes[contender] = stack.enter_context(pool)
            # It starts now, with this cache.
            pool.submit(int).result()
        for trains in (False, True):
            tabulate(processes, names, trains, options.device)
        if options.device == "cpu":
            time_tiny_calls()


if __name__ == "__main__":
    main()
