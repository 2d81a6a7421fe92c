"""What changed between two result folders."""

import pandas as pd

from evalkit.analyses.comparison.views import changed_samples, changes, verdict
from evalkit.report.blocks import Cell, Examples, Paragraph, Section, Table, Tone
from evalkit.report.cells import count_cell, engine_cell, known, percent, percent_cell
from evalkit.report.figures import Row, p_cell, points_cell, points_interval, records
from evalkit.results.run import Run

_MOST_SAMPLES = 10
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad"}


def section(results: Run) -> Section | None:
    if not results.notes.changes:
        return None
    pairs, samples = records(changes(results)), changed_samples(results)
    worse, better = samples[samples["more_errors"] > 0], samples[samples["more_errors"] < 0]
    tables = [
        _table(results, pairs),
        _samples_table("Samples that lost most", worse),
        _samples_table("Samples that gained most", better[::-1]),
    ]
    answers = [
        Paragraph(_answer(results, pair), _tone(results, pair))
        for pair in pairs
        if pair["rate"] == results.rate.name and known(pair["difference"])
    ]
    return Section("Before and after", [table for table in tables if table.rows], answers)


def change_verdict(run: Run, pair: Row) -> str:
    if pair["different"]:
        rose = pair["difference"] > 0
        return "better" if rose == run.rates[pair["rate"]].higher_is_better else "worse"
    return verdict(pair)


def _tone(run: Run, pair: Row) -> Tone:
    return _TONES.get(change_verdict(run, pair), "plain")


def _answer(run: Run, pair: Row) -> str:
    bounds = points_interval(pair["low"], pair["high"])
    figures = f"{percent(pair['after'])} {run.rate.title} against {percent(pair['before'])}"
    if pair["different"]:
        better = change_verdict(run, pair)
        return f"{pair['engine']} is {better} than {pair['other']}: {figures} ({bounds} points)."
    more = pair["more_pages"]
    settle = f"; about {more:,.0f} more pages or texts would settle it" if known(more) else ""
    return (
        f"{pair['engine']} has {figures} for {pair['other']}. "
        f"The change {verdict(pair, 'is ')}{settle}."
    )


def _table(run: Run, pairs: list[Row]) -> Table:
    rows = [
        [
            engine_cell(pair["engine"]),
            engine_cell(pair["other"]),
            Cell(run.rates[pair["rate"]].title),
            percent_cell(pair["before"]),
            percent_cell(pair["after"]),
            points_cell(pair["difference"], pair["low"], pair["high"]),
            Cell(change_verdict(run, pair), tone=_tone(run, pair)),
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
