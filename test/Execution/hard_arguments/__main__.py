"""Prints the worst error of each op at its hardest arguments, and fails if a bound is broken."""

import argparse
import concurrent.futures
import functools
import sys

import numpy as np

from harness import Target
from harness.compare import difference
from oracle.elements import COMPLEX

from . import COMPLEX_OPS, ELEMENTS, OPS, operands, run, truth


def measure(options, name, element):
    """A cell of the table, and what is wrong, if anything."""
    flags = [f"--arch={options.arch}"] if options.arch else []
    [got] = run(Target("cpu"), [name], element, flags)
    expected, inputs = truth(name, element), operands(name, element)
    errors = np.where(expected.excuses(got), 0, expected.ulp_error(got))
    worst = np.argmax(errors)
    place = " at " + ", ".join(str(x[worst].item()) for x in inputs) if options.where else ""
    return f"{errors[worst]:.2f}{place}", difference(got, expected, operands=inputs)


def tabulate(options, names, elements):
    """Prints a table, and returns what is wrong."""
    print("| Op |", *(f"`{element}` |" for element in elements))
    print("| --- |" + " --: |" * len(elements))
    failures = []
    with concurrent.futures.ProcessPoolExecutor() as pool:
        start = functools.partial(pool.submit, measure, options)
        rows = {name: [start(name, element) for element in elements] for name in names}
        for name, row in rows.items():
            cells, wrong = zip(*(cell.result() for cell in row), strict=True)
            print(f"| `{name}` |", *(f"{cell} |" for cell in cells), flush=True)
            failures += [f"{name} in {e}: {w}" for e, w in zip(elements, wrong, strict=True) if w]
    print()
    return failures


def main():
    parser = argparse.ArgumentParser(prog="hard_arguments", description=__doc__)
    parser.add_argument("ops", nargs="*", help="default: all")
    parser.add_argument(
        "--types", default=",".join(ELEMENTS + COMPLEX), help="default: %(default)s"
    )
    parser.add_argument("--arch", help="compile for this CPU, such as x86-64-v3")
    parser.add_argument("--where", action="store_true", help="show the worst arguments")
    # `make accuracy` gives the same options to cwise-accuracy, which has these as well.
    parser.add_argument("--samples", help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    for name in set(options.ops) - {*OPS, *COMPLEX_OPS}:
        parser.error(f"'{name}' is not a transcendental op")
    failures = []
    for known, types in ((OPS, ELEMENTS), (COMPLEX_OPS, COMPLEX)):
        names = [name for name in options.ops or known if name in known]
        elements = [element for element in types if element in options.types.split(",")]
        if names and elements:
            failures += tabulate(options, names, elements)
    for failure in failures:
        print(f"error: {failure}", file=sys.stderr)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
