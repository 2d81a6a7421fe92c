"""Breaking points, the collection's estimate, the cost plan and the verdict in the terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_table, say
from evalkit.support.wording import capitalised

if TYPE_CHECKING:
    from evalkit.analyses.check.views import Gate
    from evalkit.analyses.cost.views import CostPlan
    from evalkit.results.run import Run

MOST_ROWS = 40

contract = options.together(
    click.option("--share", metavar="1%", help="The contract: under this share of pages..."),
    click.option("--error", metavar="2%", help="...may be over this character error rate."),
)


def print_decisions(run: Run) -> None:
    """Whichever of them the run has."""
    study = run.notes.study
    if study.get("loss") and run.compared:
        from evalkit.analyses.degradation.words import answers

        for answer in answers(run):
            say(f"\n{answer}")
    if run.notes.census:
        _print_collection(run)
    if study.get("costs"):
        from evalkit.analyses.cost.text import no_plan, plan_answer
        from evalkit.analyses.cost.views import study_plan

        if plan := study_plan(run):
            say(f"\n{' '.join(plan_answer(plan))} `evalkit cost` has the plan.")
        elif reason := no_plan(run):
            say(f"\n{reason}")
    if study.get("requirements"):
        from evalkit.analyses.check.text import verdict_answer
        from evalkit.analyses.check.views import study_gate

        say(f"\n{verdict_answer(study_gate(run))} `evalkit check` has the details.")


def print_some(header: Sequence[str], rows: list[Any], rest: str) -> None:
    print_table(header, rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        say(f"... and {len(rows) - MOST_ROWS:,} more, {rest}.")


def _print_collection(run: Run) -> None:
    from evalkit.analyses.census.text import answer
    from evalkit.analyses.census.views import collection, design, strata
    from evalkit.report.cells import ABSENT, interval, percent
    from evalkit.report.rows import estimate_of

    if not (drawn := design(run)) or not drawn.pages:
        return
    whole = "(the collection)" if drawn.whole else "(these strata)"
    rows = collection(run).assign(stratum=whole, size=drawn.covered).to_dict("records")
    rows += strata(run).to_dict("records") if len(drawn.strata) > 1 else []
    say(f"\nThat describes only the sample. {' '.join(answer(run))}\n")
    lines = [
        (
            *(row["stratum"], row["engine"], f"{row['size']:,}", f"{row['transcribed']:,}"),
            percent((accuracy := estimate_of(row, run.rate.name)).value),
            interval(accuracy) or ABSENT,
        )
        for row in rows
    ]
    header = (
        "Part",
        "Engine",
        "Pages",
        "Transcribed",
        capitalised(run.rate.title),
        "95% interval",
    )
    print_some(header, lines, "in the report")
    for remark in drawn.remarks():
        say(remark)


def print_plan(plan: CostPlan) -> None:
    from evalkit.analyses.cost import text
    from evalkit.report.cells import ABSENT, percent
    from evalkit.report.rows import Row

    def cost(row: Row) -> tuple[str, str]:
        return text.money(row["cost"]), text.money_interval(row["low"], row["high"]) or ABSENT

    def break_even(row: Row) -> str:
        ratio, bounds = text.break_even_text(row)
        return f"{ratio} ({bounds})" if bounds else ratio

    methods = [
        (
            *(text.method_name(row), *cost(row)),
            *(percent(1 - row["triage_rate"], 1), percent(row["error_rate"])),
            break_even(row),
        )
        for row in plan.methods.to_dict("records")
    ]
    print_table(("Method", "Cost", "95% interval", *text.HEADINGS), methods)
    say(text.BREAK_EVEN)
    cheapest = []
    for name, table in plan.strata.groupby("stratum", sort=False):
        rows = table.to_dict("records")
        best = next(row for row in rows if row["cheapest"])
        cheapest.append((name, f"{best['pages']:,}", text.cheapest_text(rows), *cost(best)))
    if len(cheapest) > 1:
        say()
        print_some(("Part", "Pages", "Cheapest", "Cost", "95% interval"), cheapest, "in --json")
    say(f"\n{' '.join(text.plan_answer(plan))}")
    for remark in plan.remarks:
        say(remark)


def print_gate(gate: Gate) -> None:
    from evalkit.analyses.check.text import evidence, stability_answers, subject, verdict_answer

    for row in gate.requirements.to_dict("records"):
        say(f"{row['verdict'].upper():<16} {row['engine']}: {subject(row)}")
        say(f"{'':<16} {evidence(row)}")
    say()
    for line in (*stability_answers(gate), *gate.remarks, verdict_answer(gate)):
        say(line)
