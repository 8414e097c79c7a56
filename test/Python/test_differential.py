"""A slice of `make differential`."""

import pytest

from differential.judge import check


@pytest.mark.parametrize("first", range(0, 400, 50))
@pytest.mark.sweep(one_in=2)
def test_generated_functions(cpu, first):
    assert not "\n\n".join(filter(None, map(check, range(first, first + 50))))
