"""The verdict on the study's requirements."""

from evalkit.analyses.check.text import (
    error_digits,
    figure,
    stability_answers,
    subject,
    tallied,
    verdict_answer,
)
from evalkit.analyses.check.views import Gate, describe, study_gate
from evalkit.records import Estimate
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table, Tone
from evalkit.report.cells import engine_cell, estimate_cell, known, percent_cell
from evalkit.report.ranges import Range, ranges_chart
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.stats.intervals import estimate
from evalkit.study import decisions as stated
from evalkit.support.wording import bracketed, capitalised, listing
from evalkit.synthesis.plain import plain

_TONES: dict[str, Tone] = {"fail": "bad", "too little data": "warning", "pass": "good"}
"""The verdict that matters most is first."""
_OUTCOMES = {"fail": "fails", "too little data": "has too little data for", "pass": "meets"}


def section(run: Run) -> Section | None:
    if not run.study.requirements:
        return None
    gate = study_gate(run)
    rows = records(gate.requirements)
    for row in rows:
        wanted = run.study.requirements[row["number"] - 1]
        row["requirement"] = wanted.name or describe(wanted, run, plainly=True)
        if isinstance(wanted, stated.BreakingPoint):
            _, row["unit"], _, scale = plain(wanted.parameter)
            row |= {name: scale * row[name] for name in ("value", "low", "high")}
    rows.sort(key=lambda row: list(_TONES).index(row["verdict"]))
    blocks: list[Block] = [_verdicts(rows)]
    if len(gate.stability):
        blocks += [*map(Paragraph, stability_answers(gate)), _stability(gate)]
    first, headline = rows[0], _headline(gate, rows)
    value, bounds = figure(first)
    said = f"{first['engine']} {_OUTCOMES[first['verdict']]} “{subject(first)}”"
    if known(first["value"]):
        said += f": measured {value}{bracketed(bounds, '95% interval')}"
    said += f". {tallied(gate)}" if len(rows) > 1 else "."
    answer = [Paragraph(headline, _TONES[gate.verdict]), Paragraph(said)]
    gist = f"The verdict on the requirements: {gate.verdict}."
    chart = _chart(run, [row for row in rows if row["number"] == first["number"]])
    return Section("Requirements", blocks, answer, gist=gist, chart=chart)


def _headline(gate: Gate, rows: list[Row]) -> str:
    if gate.passed:
        return verdict_answer(gate)
    unmet = {row["engine"] for row in rows if row["verdict"] != "pass"}
    passing = list(dict.fromkeys(row["engine"] for row in rows if row["engine"] not in unmet))
    who = f"Only {listing(passing)} passed" if passing else "No engine passed"
    if len(unmet) == 1 and not passing:
        who = f"{rows[0]['engine']} {'did not pass' if gate.verdict == 'fail' else 'may yet pass'}"
    return f"Verdict: {gate.verdict}. {who}."


def _verdicts(rows: list[Row]) -> Table:
    noted = any(row["note"] for row in rows)
    lines = []
    for row in rows:
        value, aside = figure(row)
        cells = [
            engine_cell(row["engine"]),
            Cell(row["verdict"], tone=_TONES[row["verdict"]]),
            Cell(subject(row)),
            Cell(value, row["value"], aside, bounds=(row["low"], row["high"])),
        ]
        lines.append([*cells, Cell(row["note"])] if noted else cells)
    reading = "A pass or a fail needs the whole 95% interval on one side of the limit."
    header = "Engine", "Verdict", "Requirement", "Measured"
    return Table("Verdicts", (*header, "Note") if noted else header, lines, reading)


def _chart(run: Run, rows: list[Row]) -> Chart | None:
    """Of one requirement."""
    wanted, unit = run.study.requirements[rows[0]["number"] - 1], "share"
    match wanted:
        case stated.Accuracy():
            axis, limit = run.rates.named(wanted.rate).title, wanted.at_least or wanted.at_most
        case stated.Reject():
            axis, limit = f"error among the {wanted.level}s accepted", wanted.error
        case stated.Pages():
            axis, limit = f"{run.noun}s with over {100 * wanted.error:g}% error", wanted.share
        case stated.Failures():
            axis, limit = f"{run.noun}s that failed", wanted.at_most
        case stated.Time():
            axis, limit, unit = f"seconds a {run.noun}", wanted.seconds, "number"
        case stated.BreakingPoint():
            defect = plain(wanted.parameter)
            axis = f"{defect.name} at which it breaks{bracketed(defect.unit)}"
            limit, unit = defect.scale * wanted.beyond, "number"
        case stated.Baseline():
            rate = run.rates.named(wanted.rate)
            axis, unit = f"change in {rate.title} (percentage points)", "points"
            limit = (wanted.tolerance or 0) * (-1 if rate.higher_is_better else 1)
        case _:
            return None
    ranges = [
        Range(
            ", ".join(filter(None, [row["engine"], row["group"]])),
            estimate(row["value"], row["low"], row["high"]),
            row["engine"],
        )
        for row in rows
    ]
    title, reading = f"Required: {rows[0]['requirement']}", "The dashed line is the limit."
    return ranges_chart(
        title, capitalised(axis), ranges, run.labels, reading, unit=unit, mark=limit
    )


def _stability(gate: Gate) -> Table:
    rows = []
    for row in records(gate.stability):
        cells = [Cell(subject(row)), engine_cell(row["engine"])]
        for point in ("", "further_"):
            error = Estimate(*(row[point + name] for name in ("error", "low", "high")))
            cells += [
                percent_cell(row[f"{point}accept"], 1),
                estimate_cell(error, error_digits(error.value)),
            ]
        rows.append(cells)
    header = "Requirement", "Engine", "Accepted", "Error", "If more are accepted", "Error then"
    reading = "A stable engine's error barely rises when ten more in 100 must be accepted."
    return Table("Stability", header, rows, reading)
