"""Run the benchmarks named, or all the timed ones, and print them as Markdown tables."""

import importlib
import sys
from pathlib import Path

from benchmarks.harness import Row


def figure(value: float | None, unit: str) -> str:
    if value is None:
        return "not run"
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:,.0f} {unit}" if abs(value) >= 1000 else f"{value:.4g} {unit}".strip()


def line(row: Row) -> str:
    peer = f"{row.peer}: {figure(row.theirs, row.unit)}" if row.peer else ""
    ratio = f"{row.theirs / row.ours:,.2f}×" if row.theirs is not None and row.ours else ""
    return f"| {row.work} | {figure(row.ours, row.unit)} | {peer} | {ratio} | {row.target} |"


def main(names: list[str]) -> None:
    files = sorted(Path(__file__).parent.glob("[!_]*.py"))
    found = [file.stem for file in files if "\ndef measure(" in file.read_text("utf-8")]
    if names == ["all"]:
        names = found
    for name in names or [name for name in found if not name.endswith("_quality")]:
        if name not in found:
            sys.exit(f"unknown benchmark '{name}': choose from {', '.join(found)}, or all")
        print(f"\n## {name}\n\n| Work | evalkit | Peer | Ratio | Target |\n|---|---|---|---|---|")
        for row in importlib.import_module(f"benchmarks.{name}").measure():
            print(line(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
