"""The manual's examples run, and print what it says.

An `mlir` block that opens with `// NAME.mlir` is saved under that name. In a `console` block each
`$` line is run, and must print the lines below it, where `...` stands for any text. An `sh` block
is only for the commands that make and the GPU kit run, which have tests of their own.
"""

import os
import re
import subprocess
import sys

import pytest

from harness import EXAMPLES, command
from harness.commands import BIN, ROOT, output_of
from stock_mlir import find_tool

PAGES = sorted(
    str(path.relative_to(ROOT)) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
)


def find_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def as_pattern(shown):
    words = (r"\s*".join(map(re.escape, part.split())) for part in shown.split("..."))
    return r"\s*" + ".*?".join(words) + r"\s*"


@pytest.mark.parametrize("page", PAGES)
def test_examples(cpu, tmp_path, page):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    (tmp_path / "build").symlink_to(BIN.parent)
    for block in find_blocks(page, "mlir"):
        if name := re.match(r"// (\w+\.mlir)\n", block):
            (tmp_path / name[1]).write_text(block)
            output_of(command("cwise-opt", name[1], cwd=tmp_path))
    # Only a page that names Debian's folder of MLIR's tools finds them, wherever they really are.
    folders = str(BIN), os.path.dirname(sys.executable), os.environ["PATH"]
    environment = os.environ | {"PATH": os.pathsep.join(folders)}
    exports = ""
    for block in find_blocks(page, "console"):
        for line, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            if line.startswith("export "):
                exports += line.replace("/usr/lib/llvm-22/bin", str(find_tool(""))) + "\n"
            shell = ["bash", "-o", "pipefail", "-c", exports + line]
            run = subprocess.run(
                shell, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            printed = run.stdout + run.stderr
            assert re.fullmatch(as_pattern(shown), printed, re.S), f"{line}\n{printed}"
            assert run.returncode == ("error:" in shown), f"{line}\n{printed}"
    if blocks := find_blocks(page, "python"):
        environment["CWISE_CACHE_DIR"] = str(tmp_path)
        subprocess.run([sys.executable, "-c", "\n".join(blocks)], env=environment, check=True)
    for link in re.findall(r"\]\((?!\w+:)([^)#]+)", (ROOT / page).read_text()):
        assert ((ROOT / page).parent / link).exists(), link


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_that_do_not_run_here_exist(cpu, page):
    targets = re.search(r"^\.PHONY:((?:.*\\\n)*.*)", (ROOT / "Makefile").read_text(), re.M)[
        1
    ].split()
    for target in re.findall(r"(?:^|`)make ([a-z-]+[a-z])\b(?!-)", (ROOT / page).read_text(), re.M):
        assert target in targets
    for line in "".join(find_blocks(page, "sh")).splitlines():
        assert line.startswith(("make ", "python3 gpu-kit/")), f"use a console block for: {line}"


def test_the_versions_agree(cpu):
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1]
    for tool in ("cwise-opt", "cwise-run", "cwise-compile", "cwise-lsp-server"):
        assert f"cwise {newest}\n" in output_of(command(tool, "--version"))
    asked = [sys.executable, "-c", "import cwise; print(cwise.__version__)"]
    assert subprocess.check_output(asked, text=True) == f"{newest}\n"


def test_the_references_are_current(cpu, tmp_path):
    subprocess.run([sys.executable, ROOT / "docs" / "generate.py", tmp_path], check=True)
    for name in ("ops.md", "passes.md"):
        assert (ROOT / "docs" / name).read_text() == (tmp_path / name).read_text(), "run make docs"
