"""The complex functions: the Array API standard's special cases, and their accuracy."""

import itertools
import math

import numpy as np
import pytest

from hard_arguments import COMPLEX_OPS, complex_numbers
from harness import CPU_ARCHITECTURES, Program, optimize
from harness.compare import assert_same, report
from oracle.elements import COMPLEX, array, limits

pytestmark = pytest.mark.parametrize("element", COMPLEX)

# What each word stands for among the arguments. `+x` is finite and positive.
ARGUMENTS = {"+0": [0.0], "-0": [-0.0], "+1": [1.0], "-1": [-1.0], "nan": [math.nan]}
ARGUMENTS |= {"+inf": [math.inf], "-inf": [-math.inf], "+x": [1e-30, 0.5, 2.0, 4.0, 1e30]}
ARGUMENTS |= {"±0": [0.0, -0.0], "±inf": [math.inf, -math.inf]}
ARGUMENTS["±x"] = [sign * x for x in ARGUMENTS["+x"] for sign in (1, -1)]
ARGUMENTS["finite"] = ARGUMENTS["±0"] + ARGUMENTS["±x"]
ARGUMENTS["any"] = ARGUMENTS["finite"] + ARGUMENTS["±inf"] + ARGUMENTS["nan"]

# A case is the parts of an argument, and then those of the result. There `±` leaves a sign open,
# `c` and `s` are the signs of the cosine and the sine of the argument's imaginary part, and `q` is
# a quarter of pi.
_LOG = """-0 +0 -inf +4q; +0 +0 -inf +0; finite +inf +inf +2q; finite nan nan nan; -inf +x +inf +4q;
    +inf +x +inf +0; -inf +inf +inf +3q; +inf +inf +inf +1q; ±inf nan +inf nan; nan finite nan nan;
    nan +inf +inf nan; nan nan nan nan"""
CASES = {
    "exp": """±0 +0 +1 +0; finite +inf nan nan; finite nan nan nan; +inf +0 +inf +0; -inf +x c0 s0;
        -inf +0 +0 +0; +inf +x cinf sinf; -inf +inf ±0 ±0; +inf +inf ±inf nan; -inf nan ±0 ±0;
        +inf nan ±inf nan; nan +0 nan +0; nan ±x nan nan; nan nan nan nan""",
    "expm1": """±0 +0 +0 +0; finite +inf nan nan; finite nan nan nan; +inf +0 +inf +0;
        -inf +x -1 s0; +inf +x cinf sinf; -inf +inf -1 ±0; +inf +inf ±inf nan; -inf nan -1 ±0;
        +inf nan ±inf nan; nan +0 nan +0; nan ±x nan nan; nan nan nan nan""",
    "log": _LOG,
    "log2": _LOG,
    "log10": _LOG,
    "log1p": "-1 +0 -inf +0;" + _LOG.split(";", 2)[2],
    "sqrt": """±0 +0 +0 +0; any +inf +inf +inf; finite nan nan nan; -inf +x +0 +inf;
        +inf +x +inf +0; -inf nan nan ±inf; +inf nan +inf nan; nan finite nan nan;
        nan nan nan nan""",
    "sinh": """+0 +0 +0 +0; +0 +inf ±0 nan; +0 nan ±0 nan; +x +inf nan nan; +x nan nan nan;
        +inf +0 +inf +0; +inf +x cinf sinf; +inf +inf ±inf nan; +inf nan ±inf nan; nan +0 nan +0;
        nan ±x nan nan; nan nan nan nan""",
    "cosh": """+0 +0 +1 +0; +0 +inf nan ±0; +0 nan nan ±0; ±x +inf nan nan; ±x nan nan nan;
        +inf +0 +inf +0; +inf +x cinf sinf; +inf +inf +inf nan; +inf nan +inf nan; nan ±0 nan ±0;
        nan ±x nan nan; nan nan nan nan""",
    "tanh": """+0 +0 +0 +0; ±x +inf nan nan; +0 +inf +0 nan; ±x nan nan nan; +0 nan +0 nan;
        +inf +x +1 +0; +inf +inf +1 ±0; +inf nan +1 ±0; nan +0 nan +0; nan ±x nan nan;
        nan nan nan nan""",
    "acos": """±0 +0 +2q -0; ±0 nan +2q nan; finite +inf +2q -inf; ±x nan nan nan; -inf +x +4q -inf;
        +inf +x +0 -inf; -inf +inf +3q -inf; +inf +inf +1q -inf; ±inf nan nan ±inf;
        nan finite nan nan; nan +inf nan -inf; nan nan nan nan""",
    "acosh": """±0 +0 +0 +2q; finite +inf +inf +2q; ±x nan nan nan; +0 nan nan ±2q;
        -inf +x +inf +4q; +inf +x +inf +0; -inf +inf +inf +3q; +inf +inf +inf +1q;
        ±inf nan +inf nan; nan finite nan nan; nan +inf +inf nan; nan nan nan nan""",
    "asinh": """+0 +0 +0 +0; +x +inf +inf +2q; finite nan nan nan; +inf +x +inf +0;
        +inf +inf +inf +1q; +inf nan +inf nan; nan +0 nan +0; nan ±x nan nan; nan +inf ±inf nan;
        nan nan nan nan""",
    "atanh": """+0 +0 +0 +0; +0 nan +0 nan; +1 +0 +inf +0; +x +inf +0 +2q; ±x nan nan nan;
        +inf +x +0 +2q; +inf +inf +0 +2q; +inf nan +0 nan; nan finite nan nan; nan +inf ±0 +2q;
        nan nan nan nan""",
}
ODD, EVEN = ("sinh", "tanh", "asinh", "atanh"), ("cosh",)
# The standard defines these by a quarter turn of the argument, and all but `cos` of the result.
TURNED = {"sinh": "sin", "cosh": "cos", "tanh": "tan", "asinh": "asin", "atanh": "atan"}


def list_cases(name):
    """Each argument, the result's parts, and whether each part's sign is open."""
    unit = math.pi / 4 / {"log2": math.log(2), "log10": math.log(10)}.get(name, 1)
    for case in CASES[name].split(";"):
        x, y, *words = case.split()
        for a, b in itertools.product(ARGUMENTS[x], ARGUMENTS[y]):
            signs = {"+": 1, "-": -1, "±": 1, "n": 1}
            if math.isfinite(b):
                signs |= {"c": math.cos(np.float32(b)), "s": math.sin(np.float32(b))}
            sizes = [word.lstrip("+-±cs") for word in words]
            sizes = [int(size[0]) * unit if size[-1] == "q" else float(size) for size in sizes]
            re, im = (math.copysign(x, signs[w[0]]) for x, w in zip(sizes, words, strict=True))
            is_open = [word[0] == "±" for word in words]
            b = float(np.float32(b))
            yield (a, b), (re, im), is_open
            yield (a, -b), (re, -im), is_open
            if name in ODD + EVEN:
                yield (-a, -b), (re, im) if name in EVEN else (-re, -im), is_open


def find_faults(arguments, got, expected, is_open, element):
    """Only a multiple of pi may be inexact."""
    for z, value, parts, free in zip(arguments, got, expected, is_open, strict=True):
        for own, wanted, is_free in zip((value.real, value.imag), parts, free, strict=True):
            slack = 2 * limits(element).eps * (abs(wanted) != 1)
            is_near = math.isclose(abs(own), abs(wanted), rel_tol=slack)
            is_right = is_near and (is_free or np.signbit(own) == np.signbit(wanted))
            if not (math.isnan(own) if math.isnan(wanted) else is_right):
                yield f"{value} at {z}, not {parts}"


@pytest.mark.parametrize("source", ["argument", "constant"])
def test_special_cases(target, element, source):
    tables = {name: list(list_cases(name)) for name in CASES}
    for name, turned in TURNED.items():
        tables[turned] = [
            ((b, -a), *((parts, free) if name in EVEN else ((parts[1], -parts[0]), free[::-1])))
            for (a, b), parts, free in tables[name]
        ]
    p = Program("dynamic")
    inputs = {name: array([complex(*x[0]) for x in rows], element) for name, rows in tables.items()}
    results = p.run(target, *(p.op(name, getattr(p, source)(z)) for name, z in inputs.items()))
    report(
        (name, fault)
        for (name, rows), got in zip(tables.items(), results, strict=True)
        for fault in find_faults(inputs[name], got, *list(zip(*rows, strict=True))[1:], element)
    )


INF, NAN = math.inf, math.nan
OTHER_CASES = [
    ("abs", [complex(INF, NAN)], INF),
    ("abs", [complex(NAN, -INF)], INF),
    ("abs", [complex(-0.0, -3)], 3),
    ("abs", [complex(NAN, 1)], NAN),
    ("sign", [complex(-0.0, -0.0)], 0j),
    ("sign", [complex(INF, NAN)], complex(NAN, NAN)),
    ("sign", [complex(-INF, 2)], complex(-1, 0)),
    ("sqrt", [complex(-4, -0.0)], complex(0, -2)),
    ("div", [1 - 2j, 0j], complex(INF, -INF)),
    ("div", [0j, 0j], complex(NAN, NAN)),
    ("div", [3 + 4j, complex(INF, 1)], 0j),
    ("div", [6 + 0j, 3 + 0j], 2 + 0j),
    ("div", [complex(1, -0.0), 4 + 0j], complex(0.25, -0.0)),
    ("div", [0.1 + 0.7j, 0.1 + 0.7j], 1 + 0j),
    ("div", [1 + 1j, complex(0, NAN)], complex(NAN, NAN)),
    ("safe_div", [1 + 1j, complex(-0.0, 0)], 0j),
    ("pow", [complex(NAN, INF), 0j], 1 + 0j),
    ("pow", [0j, 2 + 0j], 0j),
    ("pow", [0j, -1 + 0j], complex(INF, NAN)),
    ("pow", [1 + 0j, 5 + 0j], 1 + 0j),
    ("mul", [complex(INF, 1), 2 + 0j], complex(INF, NAN)),
    ("mul", [complex(INF, 1), 2.0], complex(INF, 2)),
    ("mul", [-2.0, complex(0, INF)], complex(-0.0, -INF)),
    ("div", [complex(INF, 1), 2.0], complex(INF, 0.5)),
]


@pytest.mark.parametrize("source", ["argument", "constant"])
def test_special_arithmetic(target, element, source):
    def make(number):
        whole = array(number, element)
        return whole if isinstance(number, complex) else whole.real

    p = Program()
    ops = [p.op(name, *map(getattr(p, source), map(make, xs))) for name, xs, _ in OTHER_CASES]
    for (name, operands, expected), got in zip(OTHER_CASES, p.run(target, *ops), strict=True):
        assert_same(got, make(expected), f"{name} of {operands}")


def check_accuracy(target, element, names, flags=()):
    p = Program("dynamic")
    results = [
        p.op(name, *map(p.argument, complex_numbers.build(name, element, count=20)))
        for name in names
    ]
    p.check(target, *results, flags=flags)


def test_accuracy(target, element):
    """`make accuracy-hard` draws a hundred times as many."""
    check_accuracy(target, element, COMPLEX_OPS)


@pytest.mark.parametrize("arch", CPU_ARCHITECTURES[1:2])
def test_accuracy_without_fma(cpu, element, arch):
    check_accuracy(cpu, element, COMPLEX_OPS, [f"--arch={arch}"])


def test_exp_of_an_imaginary_number_needs_no_exp(target, element):
    """And it has the bits of the general formula."""
    angles = array([0, -0.0, 1e-30, 0.3, -7, 1e20, INF, NAN], element).real
    outcomes = []
    for source in ("constant", "argument"):
        p = Program()
        unit = getattr(p, source)(array(complex(-0.0, -2), element))
        scaled = p.op("broadcast_mul", p.argument(angles[:, None]), unit)
        result = p.op("exp", p.op("broadcast_div", scaled, p.argument(angles)))
        assert ("cwise.exp" in optimize(p.text(result), "--canonicalize")) == (source == "argument")
        outcomes += p.run(target, result)
    assert_same(*outcomes)
