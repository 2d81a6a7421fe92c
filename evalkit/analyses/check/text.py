"""The verdicts in sentences, for the report and the terminal."""

from __future__ import annotations

from collections.abc import Iterator

from evalkit.analyses.check.views import Gate, most_stable
from evalkit.report.cells import ABSENT, duration, known, number, percent
from evalkit.report.rows import Row
from evalkit.support.wording import bracketed, listing, plural


def subject(row: Row) -> str:
    return str(row["requirement"]) + bracketed(row["group"])


def error_digits(error: float | None) -> int:
    """Hull's requirements are often of hundredths of a per cent."""
    return 3 if error is not None and error < 0.01 else 2


def figure(row: Row) -> tuple[str, str]:
    """What was measured for a requirement, and its interval."""

    def shown(value: float) -> str:
        match row["kind"]:
            case "time":
                return duration(value)
            case "breaking_point":
                unit = row.get("unit", "") if known(value) else ""
                return f"{number(value)} {unit}".strip().replace(" %", "%")
            case "baseline":
                return f"{100 * value:+.2f} points" if known(value) else ABSENT
        return percent(value, error_digits(row["value"]) if row["kind"] == "reject" else 2)

    bounded = known(row["low"]) or known(row["high"])
    low, high = (shown(row[end]).replace(ABSENT, "?") for end in ("low", "high"))
    low = low.removesuffix(" points").removesuffix("%")
    return shown(row["value"]), f"{low} to {high}" if bounded else ""


def evidence(row: Row) -> str:
    value, bounds = figure(row)
    measured = f"{value} ({bounds})." if bounds else "" if value == ABSENT else f"{value}."
    return f"{measured} {row['note']}".strip()


def verdict_answer(gate: Gate) -> str:
    if gate.passed:
        return "Verdict: pass. Every requirement is met."
    if gate.requirements["verdict"].nunique() == 1 and gate.verdict != "fail":
        return "Verdict: too little data. No requirement is shown to pass or to fail."
    return f"Verdict: {gate.verdict}. {tallied(gate)}"


def tallied(gate: Gate) -> str:
    counts = gate.requirements["verdict"].value_counts()
    outcomes = {"pass": "passed", "fail": "failed", "too little data": "had too little data"}
    tallies = [f"{counts[key]:,} {outcome}" for key, outcome in outcomes.items() if key in counts]
    return f"Of {plural(counts.sum(), 'check')}, {listing(tallies)}."


def stability_answers(gate: Gate) -> Iterator[str]:
    """Which engine's error rises least, as in Hull's comparison of two cheque readers."""
    for first, rival, shown in most_stable(gate):
        rises = [
            f"{row['engine']} goes from {percent(row['error'], 3)} error at "
            f"{percent(row['accept'], 0)} accepted to {percent(row['further_error'], 3)} at "
            f"{percent(row['further_accept'], 0)}"
            for row in (first, rival)
        ]
        claim = (
            "No engine is clearly more stable"
            if not shown
            else f"{first['engine']} is the more stable"
        )
        yield f"{claim} for {subject(first)}: {rises[0]}, and {rises[1]}."
