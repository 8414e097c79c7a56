"""Checks a run of seeds, and saves each failure as a small program."""

import argparse
import concurrent.futures
import functools
import sys
from pathlib import Path

from harness import Target
from harness.opencl import install_layer

from . import find_mismatch, generate, save, shrink


def check(targets, options, seed):
    graph = generate(seed)
    if not find_mismatch(graph, targets, rewrites=seed % options.rewrite_one_in == 0):
        return None
    graph = shrink(graph, lambda simpler: find_mismatch(simpler, targets))
    options.failures.mkdir(parents=True, exist_ok=True)
    path = options.failures / f"seed-{seed}.mlir"
    save(graph, find_mismatch(graph, targets), path)
    return path


def main():
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    parser.add_argument("--targets", default="cpu,gpu-emu", help="default: %(default)s")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20000)
    parser.add_argument(
        "--rewrite-one-in", type=int, default=1, help="canonicalize and fold only this share"
    )
    parser.add_argument("--jobs", type=int, help="default: one per core")
    parser.add_argument("--failures", type=Path, default=Path("build/fuzz"))
    options = parser.parse_args()

    targets = [Target(name) for name in options.targets.split(",")]
    if Target("opencl") in targets:
        install_layer()
    seeds = range(options.first, options.first + options.count)
    failures = 0
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        paths = pool.map(functools.partial(check, targets, options), seeds)
        for done, path in enumerate(paths, 1):
            failures += path is not None
            if path or done % 100 == 0 or done == len(seeds):
                print(f"{done} of {len(seeds)} programs, {failures} wrong", path or "", flush=True)
    return int(failures > 0)


sys.exit(main())
