"""What changed between two result folders."""

import pandas as pd

from evalkit.report.blocks import Cell, Examples, Paragraph, Section, Table, Tone
from evalkit.report.cells import count_cell, engine_cell, known, percent, percent_cell
from evalkit.report.figures import Row, p_cell, points_cell, points_interval, records
from evalkit.report.sections.comparison import verdict
from evalkit.results.changes import NOTE, changed_samples, changes
from evalkit.results.run import Run

_MOST_SAMPLES = 10


def section(results: Run) -> Section | None:
    if not results.note(NOTE):
        return None
    pairs, samples = records(changes(results)), changed_samples(results)
    worse, better = samples[samples["more_errors"] > 0], samples[samples["more_errors"] < 0]
    tables = [
        _table(pairs),
        _samples_table("Samples that lost most", worse),
        _samples_table("Samples that gained most", better[::-1]),
    ]
    findings = [
        Paragraph(_answer(pair), _tone(pair))
        for pair in pairs
        if pair["rate"] == "character_accuracy" and known(pair["difference"])
    ]
    return Section("Before and after", [table for table in tables if table.rows], findings)


def change_verdict(pair: Row) -> str:
    if pair["different"]:
        return "better" if pair["difference"] > 0 else "worse"
    return verdict(pair)


def _tone(pair: Row) -> Tone:
    return "plain" if not pair["different"] else "good" if pair["difference"] > 0 else "bad"


def _answer(pair: Row) -> str:
    bounds = points_interval(pair["low"], pair["high"])
    figures = f"{percent(pair['after'])} character accuracy against {percent(pair['before'])}"
    if pair["different"]:
        better = change_verdict(pair)
        return f"{pair['engine']} is {better} than {pair['other']}: {figures} ({bounds} points)."
    more = pair["more_pages"]
    settle = f"; about {more:,.0f} more pages or texts would settle it" if known(more) else ""
    return (
        f"{pair['engine']} has {figures} for {pair['other']}. "
        f"The change {verdict(pair, 'is ')}{settle}."
    )


def _table(pairs: list[Row]) -> Table:
    rows = [
        [
            engine_cell(pair["engine"]),
            engine_cell(pair["other"]),
            Cell(pair["rate"].replace("_", " ")),
            percent_cell(pair["before"]),
            percent_cell(pair["after"]),
            points_cell(pair["difference"], pair["low"], pair["high"]),
            Cell(change_verdict(pair), tone=_tone(pair)),
            p_cell(pair["p"]),
        ]
        for pair in pairs
    ]
    header = "Engine", "Against", "Measure", "Before", "After", "Change (points)", "Verdict", "p"
    reading = "Paired tests on the samples that both folders hold, with 95% intervals."
    return Table("Changes", header, rows, reading)


def _samples_table(title: str, samples: pd.DataFrame) -> Table:
    rows = [
        [
            Cell(row["sample"], examples=Examples(samples=[row["sample"]])),
            engine_cell(row["engine"]),
            count_cell(row["errors_before"]),
            count_cell(row["errors_after"]),
        ]
        for row in records(samples.head(_MOST_SAMPLES))
    ]
    return Table(title, ["Sample", "Engine", "Errors before", "Errors after"], rows)
