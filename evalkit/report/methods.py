"""All that is needed to repeat the run, with no secret and no absolute path."""

from pathlib import PurePath
from typing import Any

import tomli_w

from evalkit.records import EngineInfo
from evalkit.report.blocks import Block, Cell, Code, Paragraph, Section, Table
from evalkit.report.cells import engine_cell
from evalkit.results.headline import signature
from evalkit.results.run import Run


def section(results: Run) -> Section:
    engines: list[list[Cell | str]] = [
        [engine_cell(e.label), e.name, e.version or "not identified", _options(e)]
        for e in results.engines
    ]
    blocks: list[Block] = [
        Paragraph(
            f"{results.rules.description} Errors are the edit distance from the truth. Every "
            "rate is a ratio of sums over samples, and a failure is scored as empty text. "
            "Intervals are 95%, over source pages: degraded copies of one page count as one."
        ),
        Table("Engines", ["Label", "Engine", "Version", "Options"], engines),
    ]
    if machine := results.notes.machine:
        blocks.append(Table("Software and machine", ["What", "Which"], list(machine.items())))
    blocks += [Code("Study", _study(results)), Code("Signature", signature(results))]
    return Section("Methods", blocks, question="methods")


def _options(engine: EngineInfo) -> str:
    return ", ".join(f"{name}={value}" for name, value in engine.options.items()) or "defaults"


def _study(results: Run) -> str:
    study = {"seed": results.study.seed} | (results.notes.study)
    study.pop("folder", None)
    if results.study.datasets or results.study.map:
        study["engines"] = [
            e.name
            if e.label == e.name and not e.options
            else {"label": e.label, "name": e.name, **e.options}
            for e in results.engines
        ]
    return tomli_w.dumps(_shareable(study))


def _shareable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shareable(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_shareable(item) for item in value]
    if isinstance(value, str) and PurePath(value).is_absolute():
        return PurePath(value).name
    return value
