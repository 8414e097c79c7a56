"""The race's results as Markdown tables and a chart."""

import dataclasses
import importlib.metadata
import os
import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from cases import CASES
from contenders import CPU_PEERS, OPTIONAL

VARIED_CONTENDERS = ("cwise", "NumPy", "PyTorch", "JAX")
ROW_CONTENDERS = ("cwise", "PyTorch", "torch.compile", "JAX")
NUMBER_CONTENDERS = ("cwise", *(name for name in CPU_PEERS if name != "stock MLIR"))
PACKAGES = ("numpy", "numexpr", "numba", "torch", "jax")


@dataclasses.dataclass
class Heat:
    """One case at one size."""

    name: str
    size: int
    read_bytes: int
    written_bytes: int
    ms: dict[str, float] = dataclasses.field(default_factory=dict)
    first_call_ms: dict[str, float] = dataclasses.field(default_factory=dict)
    # For each round, the time of plain streaming over that of cwise.
    limit_shares: list[float] = dataclasses.field(default_factory=list)
    peak_bytes: int = 0

    def get_best_peer(self) -> str | None:
        return min(filter(CPU_PEERS.__contains__, self.ms), key=self.ms.__getitem__, default=None)

    def get_ratio(self, slow: str | None, fast: str = "cwise") -> float | None:
        return self.ms[slow] / self.ms[fast] if slow in self.ms and fast in self.ms else None

    def get_lead(self) -> float | None:
        return self.get_ratio(self.get_best_peer())


@dataclasses.dataclass
class Results:
    heats: list[Heat] = dataclasses.field(default_factory=list)
    numbers: list[Heat] = dataclasses.field(default_factory=list)
    rows: list[Heat] = dataclasses.field(default_factory=list)
    sweep: list[Heat] = dataclasses.field(default_factory=list)
    variety: list[Heat] = dataclasses.field(default_factory=list)
    starts: dict[str, dict[str, float]] = dataclasses.field(default_factory=dict)


def format_number(x: float | None) -> str:
    return "-" if x is None else f"{x:.0f}" if x >= 1000 else f"{x:.3g}"


def format_table(columns: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    rule = ["---", *["--:"] * (len(columns) - 1)]
    cells = ([x if isinstance(x, str) else format_number(x) for x in row] for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in (columns, rule, *cells))


def describe_machine() -> str:
    info = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", info)
    vectors = next((name for name in ("avx512f", "avx2", "asimd") if name in info), "sse")
    vectors = os.environ.get("CWISE_MAX_ARCH", vectors)
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in PACKAGES)
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else os.uname().machine} ({vectors}); {versions}."


def tabulate_peers(heats: Sequence[Heat], names: Sequence[str]) -> str:
    names = [name for name in names if any(name in heat.ms for heat in heats)]

    def make_row(heat: Heat) -> list[str | float | None]:
        lead = heat.get_lead()
        verdict = f"**lost**, {lead:.2f}" if lead and lead < 1 else lead
        return [heat.name, *map(heat.ms.get, names), verdict]

    return format_table(["ms", *names, "best peer / cwise"], map(make_row, heats))


def tabulate_ours(heats: Sequence[Heat]) -> str:
    def make_row(heat: Heat) -> list[str | float | None]:
        share = statistics.median(heat.limit_shares) if heat.limit_shares else None
        return [
            heat.name,
            *map(heat.ms.get, ("1 thread", "static", "dynamic")),
            heat.get_ratio("dynamic", "static"),
            (heat.read_bytes + heat.written_bytes) / heat.ms["cwise"] / 1e6,
            share and f"{share:.0%}",
            heat.first_call_ms["cwise"] - heat.ms["cwise"],
            f"{heat.peak_bytes / 1e6:.1f} / {heat.written_bytes / 1e6:.1f}",
        ]

    columns = ["", "1 thread, ms", "static, ms", "dynamic, ms", "dynamic / static", "GB/s"]
    columns += ["of the limit", "first call's extra, ms", "peak / results, MB"]
    return format_table(columns, map(make_row, heats))


def tabulate_sweep(heats: Sequence[Heat]) -> str:
    def describe(heat: Heat) -> str:
        return f"{format_number(heat.ms['cwise'] * 1e3)} ({heat.get_lead():.2f})"

    names = list(dict.fromkeys(heat.name for heat in heats))
    rows = (
        [f"{size:,}", *(describe(heat) for heat in heats if heat.size == size)]
        for size in sorted({heat.size for heat in heats})
    )
    return format_table(["Elements", *(f"`{name}`: µs (NumPy / cwise)" for name in names)], rows)


def tabulate_starts(starts: dict[str, dict[str, float]]) -> str:
    columns = list(next(iter(starts.values())))
    return format_table(["ms", *columns], ([name, *ms.values()] for name, ms in starts.items()))


def draw(heats: Sequence[Heat], title: str, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    leads = {heat.name: (lead, heat.get_best_peer()) for heat in heats if (lead := heat.get_lead())}
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    lengths = [lead for lead, _ in leads.values()]
    colours = ["#2b7bba" if lead >= 1 else "#c0392b" for lead in lengths]
    bars = axes.barh(list(leads), lengths, color=colours)
    axes.bar_label(bars, [f" {lead:.1f}× {peer}" for lead, peer in leads.values()], fontsize=9)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.set(title=title, xlabel="times as fast as the best peer", xlim=(0, 1.3 * max(lengths)))
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "cwise"}):
        figure.savefig(path, metadata={"Date": None})


def summarize(heats: Sequence[Heat]) -> str | None:
    leads = list(filter(None, map(Heat.get_lead, heats)))
    if not leads:
        return None
    mean = statistics.geometric_mean(leads)
    return f"Geometric mean of {len(leads)} cases: {mean:.2f} times the best peer"


def write(results: Results, folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    sections = [describe_machine() + "\n"]
    if results.heats:
        sections += [
            "### Beside the peers\n",
            tabulate_peers(results.heats, ["cwise", *OPTIONAL, *CPU_PEERS]),
        ]
        counted = [heat for heat in results.heats if heat.name in (case.name for case in CASES)]
        if summary := summarize(counted):
            sections.append(summary + ".\n")
            draw(counted, summary, folder / "speed.svg")
        sections += ["### cwise alone\n", tabulate_ours(results.heats)]
    if results.numbers:
        sections += ["### Complex numbers and 8-bit floats\n"]
        sections += [tabulate_peers(results.numbers, NUMBER_CONTENDERS)]
        sections.append(f"{summarize(results.numbers)}.\n")
    if results.rows:
        sections += ["### Rows\n", tabulate_peers(results.rows, ROW_CONTENDERS)]
        sections.append(f"{summarize(results.rows)}.\n")
    if results.sweep:
        sections += ["### By size\n", tabulate_sweep(results.sweep)]
    if results.starts:
        sections += ["### The first call of a new process\n", tabulate_starts(results.starts)]
    if results.variety:
        sections += ["### Other functions, types and shapes\n"]
        sections += [tabulate_peers(results.variety, VARIED_CONTENDERS)]
    text = "\n".join(sections)
    (folder / "report.md").write_text(text)
    return text
