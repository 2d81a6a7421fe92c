"""What changed between two result folders."""

from collections import Counter

import pandas as pd

from evalkit.analyses.comparison.cells import record_cells, record_reading
from evalkit.analyses.comparison.views import changed_samples, changes, verdict
from evalkit.report.blocks import Cell, Examples, Paragraph, Section, Table, Tone
from evalkit.report.cells import count_cell, engine_cell, known, percent, percent_cell
from evalkit.report.ranges import Range, ranges_chart
from evalkit.report.rows import Row, p_cell, points, points_cell, points_interval, records
from evalkit.results.run import Run
from evalkit.results.totals import sources_called, spelt_out
from evalkit.stats.intervals import estimate
from evalkit.support.wording import bracketed, capitalised, listing

_MOST_SAMPLES = 10
_TONES: dict[str, Tone] = {"worse": "bad", "better": "good"}
_IN_A_COUNT = {
    "worse": "worse",
    "better": "better",
    "could be chance": "within chance",
    "cannot be tested": "untested",
    "no difference": "unchanged",
}
"""The verdicts, that which matters most first."""


def section(run: Run) -> Section | None:
    if not run.notes.changes:
        return None
    pairs, samples = records(changes(run)), changed_samples(run)
    worse, better = samples[samples["more_errors"] > 0], samples[samples["more_errors"] < 0]
    tables = [
        _table(run, pairs),
        _samples_table(run, "lost", worse),
        _samples_table(run, "gained", better[::-1]),
    ]
    main = [pair for pair in pairs if pair["rate"] == run.rate.name and known(pair["difference"])]
    main.sort(key=lambda pair: list(_IN_A_COUNT).index(change_verdict(run, pair)))
    chart = ranges_chart(
        "What changed",
        f"Change in {spelt_out(run.rate)} (percentage points)",
        [
            Range(_name(p), estimate(p["difference"], p["low"], p["high"]), p["engine"])
            for p in main
        ],
        run.labels,
        f"{'Right' if run.rate.higher_is_better else 'Left'} of the dashed line is better.",
        unit="points",
        mark=0,
    )
    answer = _answer(run, *main) if main else []
    return Section("Before and after", [t for t in tables if t.rows], answer, chart=chart)


def change_verdict(run: Run, pair: Row) -> str:
    if pair["different"]:
        rose = pair["difference"] > 0
        return "better" if rose == run.rates[pair["rate"]].higher_is_better else "worse"
    return verdict(pair)


def _name(pair: Row) -> str:
    now, then = pair["engine"].removeprefix("after/"), pair["other"].removeprefix("before/")
    return str(now) if now == then else f"{now} against {then}"


def _answer(run: Run, pair: Row, *rest: Row) -> list[Paragraph]:
    found, now, then = change_verdict(run, pair), pair["engine"], pair["other"]
    headline = f"{now} is {found} than {then}."
    if found == "no difference":
        headline = f"{now} reads just as well as {then}."
    elif not pair["different"]:
        headline = f"The change from {then} to {now} {found}."
    bounds = points_interval(pair["low"], pair["high"])
    said = (
        f"{capitalised(spelt_out(run.rate))} went from {percent(pair['before'])} to "
        f"{percent(pair['after'])}: {points(pair['difference'])} percentage points"
        f"{bracketed(bounds, '95% interval')}."
    )
    if known(more := pair["more_pages"]):
        said += f" About {more:,.0f} more {sources_called(run)} would settle it."
    if others := Counter(_IN_A_COUNT[change_verdict(run, each)] for each in rest):
        said += f" Other comparisons: {listing([f'{n} {how}' for how, n in others.items()])}."
    return [Paragraph(headline, _TONES.get(found, "plain")), Paragraph(said)]


def _table(run: Run, pairs: list[Row]) -> Table:
    judged = {pair["rate"]: run.judged_by(pair["rate"]) for pair in pairs}
    rows = [
        [
            Cell(_name(pair), engine=pair["engine"]),
            Cell(run.rates[pair["rate"]].title),
            Cell(found := change_verdict(run, pair), tone=_TONES.get(found, "plain")),
            points_cell(pair["difference"], pair["low"], pair["high"]),
            percent_cell(pair["before"]),
            percent_cell(pair["after"]),
            *record_cells(judged[pair["rate"]], pair["engine"], pair["other"]),
            p_cell(pair["p"]),
        ]
        for pair in pairs
    ]
    header = "Engine", "Measure", "Verdict", "Change (percentage points)", "Before", "After"
    reading = (
        f"On the {run.noun}s that both runs hold, with 95% intervals. {record_reading(run)} "
        "The p-value is how often luck alone gives such a change."
    )
    return Table("Changes", [*header, "Better on", "Worse on", "p-value"], rows, reading)


def _samples_table(run: Run, verb: str, samples: pd.DataFrame) -> Table:
    rows = [
        [
            Cell(
                row["sample"],
                examples=Examples(row["engine"], [row["sample"]], against=row["other"]),
            ),
            engine_cell(row["engine"]),
            count_cell(row["errors_before"]),
            count_cell(row["errors_after"]),
        ]
        for row in records(samples.head(_MOST_SAMPLES))
    ]
    noun = capitalised(run.noun)
    header = noun, "Engine", "Errors before", "Errors after"
    return Table(f"{noun}s that {verb} most", header, rows, "Errors are counted in characters.")
