"""Programs that users have stored keep loading, and keep their values.

The files in `stored` are never rewritten. When the dialect grows, running this file as
`python test_stored_programs.py NAME` adds a set that uses every op of the day.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

import oracle
from harness import Program, assert_close, assert_same, command, movement
from harness.commands import ROOT, load, output_of
from oracle.elements import ELEMENTS, array
from oracle.shapes import Dims, Equal, Numpy, Pdpd

STORED = Path(__file__).with_name("stored")
PROGRAMS = sorted(path.name for path in STORED.glob("*.mlir*"))


def write_every_op():
    p = Program()
    numbers = [[0.25, 1.5, -0.75], [3, 0.5, 2]]
    x = {
        e: p.argument(array(np.multiply(numbers, 4 if e == "i32" else 1), e), "even_axes_dynamic")
        for e in ("f32", "i32")
    }
    results = []
    for table, arity in ((oracle.UNARY, 1), (oracle.BINARY, 2)):
        for name, elements in table.items():
            element = "f32" if "f32" in elements else "i32"
            if arity == 1:
                results.append(p.op(name, x[element]))
                continue
            results.append(
                p.op(name, x[element], p.constant(array([[2, 3, 1], [1, 4, 2]], element)))
            )
            results.append(
                p.op(f"broadcast_{name}", x[element], p.constant(array([2, 1, 3], element)))
            )

    real, column = x["f32"], p.constant(array([5, 7], "f32"))
    modes = [(Numpy(), real), (Equal(), real), (Pdpd(0), column), (Dims((0,)), column)]
    results += [p.op("broadcast_mul", real, y, mode=mode) for mode, y in modes]
    near = p.op("approx_equal", real, p.op("square", real), tolerance=0.5)
    results += [near, p.op("select", near, real, results[0])]
    results.append(p.op("broadcast_select", near, real, p.constant(array(9, "f32"))))
    results += [p.cast(real, element) for element in ELEMENTS]
    results += [p.reduce(f"reduce_{name}", real, [1]) for name in ("sum", "prod", "min", "max")]
    results += [p.reduce("reduce_sum", real, [0], keepdims=True)]
    results += [p.sum_to(real, p.constant(array([0, 0, 0], "f32")))]
    results += [p.reduce(f"reduce_{name}", near, [1]) for name in ("any", "all")]
    results += [p.op("fma", real, real, real), p.op("broadcast_fma", real, real, results[-3])]
    z = p.op("complex", real, p.op("neg", real))
    results += [p.op(name, z) for name in oracle.ops_taking("complex<f32>", oracle.UNARY)]
    results += [
        p.op("mul", z, real),
        p.op("div", z, p.constant(array([[1j, 2, 3]] * 2, z.element))),
    ]
    for element in ("f8E4M3FN", "f8E5M2"):
        results.append(p.op("broadcast_mul", p.cast(real, element), p.constant(array(3, element))))
    return p, results + movement.use_every_op(p, real)


def store(name):
    program, results = write_every_op()
    text = STORED / f"{name}.mlir"
    text.write_text(program.text(*results))
    output_of(
        command(
            "cwise-opt",
            text,
            "--emit-bytecode",
            "-o",
            text.with_suffix(".mlirbc"),
            "--pass-pipeline=builtin.module(strip-debuginfo)",
        )
    )
    values = [np.asarray(oracle.nearest(result.expected())) for result in results]
    values = [x.view("V1") if x.dtype.name.startswith("float8") else x for x in values]
    inputs = {f"input{index}": x for index, x in enumerate(program.inputs)}
    np.savez_compressed(text.with_suffix(".npz"), *values, **inputs)


@pytest.mark.parametrize("name", PROGRAMS)
def test_same_values(cpu, tmp_path, name):
    stored = np.load((STORED / name).with_suffix(".npz"))
    inputs = [key for key in stored if key.startswith("input")]
    results = [key for key in stored if key not in inputs]
    for key in inputs:
        np.save(tmp_path / key, stored[key])
    flags = [*(f"--input={key}.npy" for key in inputs), *(f"--output={key}.npy" for key in results)]
    output_of(command("cwise-run", STORED / name, *flags, cwd=tmp_path))
    for key in results:
        got = load(tmp_path / f"{key}.npy")
        expected = stored[key].view(got.dtype)
        if got.dtype in (np.float32, np.complex64):
            assert_close(got, expected, rtol=3e-7, label=key)
        elif got.dtype == "V1":
            assert got.tobytes() == expected.tobytes(), key
        else:
            assert_same(got, expected, key)


def test_every_op_and_attribute_is_stored(cpu):
    rows = "".join(path.read_text() for path in (ROOT / "build/include/cwise/IR").glob("*.h.inc"))
    stored = "".join(path.read_text() for path in STORED.glob("*.mlir"))
    names = set(re.findall(r'"(cwise\.\w+)"', rows))
    assert "cwise.pdpd" in names
    assert names <= set(re.findall(r"cwise\.\w+", stored))


if __name__ == "__main__":
    store(sys.argv[1])
