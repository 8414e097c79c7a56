"""A quick, seeded slice of `make accuracy`."""

import pytest

from harness import CPU_ARCHITECTURES, command, error_of
from harness.commands import output_of


@pytest.mark.parametrize("arch", CPU_ARCHITECTURES)
def test_every_function_meets_its_bound(cpu, arch):
    table = output_of(command("cwise-accuracy", "--quick", "--samples=20000", f"--arch={arch}"))
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    assert {"`exp`", "`pow`", "`digamma`"} <= {row[0] for row in rows}
    for name, *errors in rows:
        assert all(map(float.__le__, map(float, errors), [1.0, 1.0, 2.0, 2.0])), name


def test_unknown_function(cpu):
    assert "'add' is not a transcendental op" in error_of(command("cwise-accuracy", "add"))
