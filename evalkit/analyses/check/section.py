"""The verdict on the study's requirements."""

from evalkit.analyses.check.text import (
    error_digits,
    evidence,
    figure,
    stability_answers,
    subject,
    verdict_answer,
)
from evalkit.analyses.check.views import Gate, study_gate
from evalkit.records import Estimate
from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table, Tone
from evalkit.report.cells import engine_cell, estimate_cell, percent_cell
from evalkit.report.figures import records
from evalkit.results.run import Run

_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "too little data": "warning"}
_MOST_NAMED = 3


def section(results: Run) -> Section | None:
    if not results.study.requirements:
        return None
    gate = study_gate(results)
    rows = records(gate.requirements)
    cells = [
        [
            Cell(row["verdict"], tone=_TONES[row["verdict"]]),
            Cell(f"{row['engine']}: {subject(row)}", engine=row["engine"]),
            Cell(figure(row)[0], row["value"], figure(row)[1]),
            Cell(row["note"]),
        ]
        for row in rows
    ]
    reading = "A pass or a fail needs the whole 95% interval on one side of the limit."
    header = "Verdict", "Requirement", "Measured", "Note"
    blocks: list[Block] = [Table("Verdicts", header, cells, reading)]
    if len(gate.stability):
        blocks += [*map(Paragraph, stability_answers(gate)), _stability(gate)]
    unmet = sorted((row for row in rows if row["verdict"] != "pass"), key=lambda r: r["verdict"])
    answers = [Paragraph(verdict_answer(gate), _TONES[gate.verdict])]
    for row in unmet[:_MOST_NAMED]:
        outcome = "fails" if row["verdict"] == "fail" else "has too little data for"
        text = f"{row['engine']} {outcome} “{subject(row)}”: {evidence(row)}"
        answers.append(Paragraph(text, _TONES[row["verdict"]]))
    return Section("Requirements", blocks, answers)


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
    header = "Requirement", "Engine", "Accepted", "Error", "Accepting more", "Error then"
    reading = "A stable engine's error barely rises when ten points more must be accepted."
    return Table("Stability", header, rows, reading)
