"""The wheel in build/dist, or in each of $CWISE_DISTS, installed in a fresh environment."""

import itertools
import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SYSTEM_LIBRARIES = re.compile(r"ld-linux|linux-vdso|lib(c|dl|m|pthread|gcc_s|stdc\+\+)\.so")


@pytest.fixture(scope="module", params=os.environ.get("CWISE_DISTS", "build/dist").split())
def wheel(request):
    (path,) = (ROOT / request.param).glob("*.whl")
    return path


def find_python(wheel):
    version = "3." + re.search(r"-cp3(\d+)-", wheel.name)[1]
    if version == sysconfig.get_python_version():
        return sys.executable
    return subprocess.check_output([ROOT / "cmake" / "find-python.sh", version], text=True).strip()


@pytest.fixture(scope="module")
def prefix(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.check_call([find_python(wheel), "-m", "venv", folder])
    subprocess.check_call([folder / "bin" / "pip", "install", "--quiet", "--no-compile", wheel])
    return folder


@pytest.fixture
def run(prefix, tmp_path):
    def run(command, *arguments, **variables):
        environment = os.environ | {"CWISE_CACHE_DIR": str(tmp_path)} | variables
        return subprocess.check_output(
            [prefix / "bin" / command, *arguments], cwd=tmp_path, env=environment, text=True
        )

    return run


def test_contents(wheel, run):
    assert wheel.stat().st_size < 50e6
    assert {"cwise/_core.pyi", "cwise/py.typed"} <= set(zipfile.ZipFile(wheel).namelist())
    assert "\nRequires: bytecode, ml_dtypes, numpy\n" in run("pip", "show", "cwise")


def test_the_tag_is_true(wheel):
    tag, glibc = re.search(r"(manylinux_2_(\d+)_\w+)", wheel.name).groups()
    assert int(glibc) <= 34
    report = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel], text=True)
    assert f'is consistent with the following platform tag: "{tag}"' in " ".join(report.split())


def test_all_that_it_holds_has_a_licence(wheel):
    archive = zipfile.ZipFile(wheel)
    names = archive.namelist()
    texts = {Path(n).stem: archive.read(n).decode() for n in names if ".dist-info/licenses/" in n}
    assert "Apache License" in texts["LICENSE"]
    # These are linked statically.
    assert "LLVM Exceptions" in texts["LLVM"]
    assert "Wenzel Jakob" in texts["nanobind"]
    owners = {"runtime": "LICENSE", "sleef": "SLEEF", "z": "zlib", "zstd": "zstd"}
    bundled = re.findall(r"^cwise/lib/libcwise_(\w+)\.so", "\n".join(names), re.MULTILINE)
    assert "sleef" in bundled
    assert all("Copyright" in texts[owners[library]] for library in bundled)


def test_it_is_self_contained(prefix):
    (package,) = prefix.glob("lib/*/site-packages/cwise")
    for binary in [*package.glob("*.so"), *package.glob("bin/*")]:
        for line in subprocess.check_output(["ldd", binary], text=True).splitlines():
            assert SYSTEM_LIBRARIES.search(line) or re.search(f"libcwise.* => {package}", line)
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", package / "lib/libcwise.so"])
    assert all(line.split()[2].startswith(b"cwise") for line in symbols.splitlines())


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_examples(run, page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    run("python", "-c", "\n".join(examples))


def test_pytorchs_example(wheel, run):
    if find_python(wheel) != sys.executable:
        pytest.skip("PyTorch is installed for another version of Python")
    pytest.importorskip("torch")
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/pytorch.md").read_text(), re.DOTALL
    )
    borrow = f"import sys; sys.path.append({sysconfig.get_path('platlib')!r})\n"
    assert "Kernel" in run("python", "-c", borrow + example)


def test_commands(run, tmp_path):
    program = ROOT / "examples" / "softmax.mlir"
    assert "linalg.generic" in run("cwise-opt", program, "--convert-cwise-to-linalg")
    assert "0.25" in run("cwise-run", program, "--input=dense<1.0> : tensor<1x4xf32>")
    run("cwise-compile", program, "--emit=shared", "-o", "softmax.so")
    run("python", "-c", "import ctypes; ctypes.CDLL('./softmax.so')")


USES = {
    "cwise": "cwise.jit(lambda x: np.tanh(np.cbrt(x)))(x)",
    "jax": "jax.jit(lambda x: jax.numpy.tanh(jax.numpy.cbrt(x)))(x)",
    "numba": "numba.njit(lambda x: np.tanh(np.cbrt(x)))(x)",
    "torch": "torch.tanh(torch.from_numpy(x) ** (1 / 3))",
}


@pytest.mark.parametrize("order", [list(USES), list(reversed(USES))], ids="-".join)
def test_beside_other_compilers(wheel, run, order):
    if find_python(wheel) != sys.executable:
        pytest.skip("the other compilers are installed for another version of Python")
    for name in ("numba", "torch"):
        pytest.importorskip(name)
    lines = itertools.chain(
        [f"import sys; sys.path.append({sysconfig.get_path('platlib')!r})", "import numpy as np"],
        ["x = np.linspace(1, 2, 100_000, dtype='f')"],
        (f"import {name}" for name in order),
        (f"assert np.allclose({USES[name]}, np.tanh(np.cbrt(x)))" for name in order),
    )
    run("python", "-c", "\n".join(lines))


def test_opencl_beside_pytorch(wheel, run):
    vendors = ROOT / "build/pocl/etc/OpenCL/vendors"
    if not vendors.exists():
        pytest.skip("`make pocl` installs the driver")
    pytest.importorskip("torch")
    if find_python(wheel) != sys.executable:
        pytest.skip("PyTorch is installed for another Python")
    script = f"""
import sys, cwise
sys.path.append({sysconfig.get_path("purelib")!r})
import numpy as np, torch
x = torch.linspace(-3, 3, 1000)
got = cwise.jit(lambda x: np.tanh(x) * x, target="opencl")(x)
torch.testing.assert_close(got, torch.tanh(x) * x)
print(open("/proc/self/maps").read())
"""
    assert "libpocl" in run("python", "-c", script, OCL_ICD_VENDORS=str(vendors))
    program, ones = ROOT / "examples" / "softmax.mlir", "--input=dense<1.0> : tensor<1x4xf32>"
    assert "0.25" in run(
        "cwise-run", program, ones, "--target=opencl", OCL_ICD_VENDORS=str(vendors)
    )
