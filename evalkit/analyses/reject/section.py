"""Error against reject: how much of the output can be trusted unseen."""

import pandas as pd

from evalkit.analyses.reject import views as reject
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table
from evalkit.report.cells import engine_cell, known, percent, percent_cell
from evalkit.report.curves import draw_band
from evalkit.report.figures import Row, rate_cell, records
from evalkit.results.run import Run
from evalkit.scoring.judging import Level
from evalkit.support.wording import listing

_HEADLINE_ERROR = 0.01
_HOPELESS = 0.9
"""Whole pages are nearly all wrong somewhere, which leaves no curve to draw."""
_WELL_CALIBRATED = 0.02
_FEWEST_IN_BIN = 10
_OF_WORD = {
    "own": "the engine's own word confidence",
    "line": "its line's confidence",
    "lowest character": "the lowest confidence of its characters",
    "lowest token": "the lowest probability of its tokens",
}
_OF_CHARACTER = {
    "character": "its own",
    "token": "that of its least likely token",
    "word": "its word's",
    "line": "its line's",
}


def section(results: Run) -> Section | None:
    if not reject.has_confidences(results):
        return None
    summary, accepted = reject.reject_summary(results), reject.accept_rates(results)
    curves = {level: reject.drawn_curve(results, level) for level in reject.LEVELS}
    blocks: list[Block] = [Paragraph(_levels(results))]
    blocks += [
        _curve_chart(results, level, curve)
        for level, curve in curves.items()
        if curve["error_rate"].max() > 0 and curve["error_rate"].min() < _HOPELESS
    ]
    blocks += [
        _reliability_chart(results),
        *(_table(level, summary, accepted) for level in reject.LEVELS),
        _calibration_table(summary),
    ]
    return Section(
        "Error against reject",
        blocks,
        [Paragraph(_answer(summary, accepted))],
        leads=False,
        question="costs",
    )


def _levels(results: Run) -> str:
    """What to compare with a threshold. It must say just what `scoring.judging` does."""
    engines: dict[tuple[str | None, str | None], list[str]] = {}
    for label, level in reject.confidence_levels(results).items():
        engines.setdefault((level, reject.word_confidences(results)[label]), []).append(label)
    sentences = [
        f"For {listing(labels)}, a word has {_OF_WORD[basis]}, and a character "
        f"{_OF_CHARACTER[level]}."
        if level and basis
        else f"There are no confidences from {listing(labels)}, which can only be accepted whole."
        for (level, basis), labels in sorted(engines.items(), key=lambda item: not item[0][0])
    ]
    if any(level in ("character", "token") for level, _ in engines):
        sentences.append(
            "Where words are not spaced, as in Chinese, each has the lowest of its characters'."
        )
    general = (
        "A field has the lowest of its words', and a space the lower of its neighbours'. "
        "Confidences run from 0 to 1."
    )
    return " ".join([*sentences, general])


def _answer(summary: pd.DataFrame, accepted: pd.DataFrame) -> str:
    rows = accepted[(accepted["level"] == "word") & (accepted["error"] == _HEADLINE_ERROR)]
    best = records(rows.sort_values("accept_rate", ascending=False, kind="stable"))[0]
    if not best["accept_rate"] > 0:
        lost = summary.loc[summary["level"] == "word", "lost_rate"].min()
        why = f": each drops at least {percent(lost, 1)} of the words outright"
        return (
            "No engine gets down to 1% word error by rejecting unsure words"
            f"{why if lost > _HEADLINE_ERROR else ''}."
        )
    share = rate_cell(best, "accept_rate", 1)
    doubt = f" The 95% interval of the share accepted is {share.aside}." if share.aside else ""
    if best["accept_rate"] == 1:
        return (
            f"On these samples, {best['engine']} is within 1% word error with every word "
            f"accepted.{doubt}"
        )
    basis = summary.loc[summary["engine"] == best["engine"], "word_confidence"].iloc[0]
    return (
        f"At 1% word error on these samples, {best['engine']} accepts the most: {share.text} of "
        f"its words, those for which {_OF_WORD[basis]} is at least {best['threshold']}.{doubt}"
    )


def _curve_chart(results: Run, level: Level, curve: pd.DataFrame) -> Chart:
    figure, axes = charts.new_chart(f"Output {level}s rejected", f"Error among accepted {level}s")
    floor = curve.loc[curve["error_rate"] > 0, "error_rate"].min() / 2
    for label, rows in curve.groupby("engine", sort=False):
        shown = rows[["error_rate", "low", "high"]].clip(lower=floor)
        style = {"markevery": max(len(rows) // 5, 1), "clip_on": False}
        draw_band(
            axes, results.labels, str(label), rows["reject_rate"], shown, "error_rate", **style
        )
    top = min(max(2 * curve["error_rate"].max(), 10 * floor), 1)
    axes.set(xlim=(-0.02, 1), yscale="log", ylim=(floor, top))
    steps = (1, 2, 5) if top < 300 * floor else (1,)
    ticks = [step * 10.0**power for power in range(-8, 1) for step in steps]
    axes.set_yticks([tick for tick in ticks if floor <= tick <= top])
    axes.minorticks_off()
    charts.percent_ticks(axes.xaxis)
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = (
        f"Lower is better; shading is the 95% interval. Dropped {level}s cannot be rejected and "
        "stay errors, so a curve may turn up at the right."
    )
    if (curve["error_rate"] == 0).any():
        reading += " On the bottom edge, no error is left."
    return Chart(f"{level.capitalize()}s: error against reject", figure, reading)


def _reliability_chart(results: Run) -> Chart:
    figure, axes = charts.new_chart("Confidence that the engine gave", "Words that are right")
    axes.plot([0, 1], [0, 1], color=charts.GREY, linestyle=":", linewidth=1)
    for label, bins in reject.reliability(results, "word").groupby("engine", sort=False):
        rows = bins[bins["units"] >= min(_FEWEST_IN_BIN, bins["units"].max())]
        draw_band(
            axes, results.labels, str(label), rows["confidence"], rows, "right", clip_on=False
        )
    axes.set(xlim=(0, 1), ylim=(0, 1))
    charts.percent_ticks(axes.xaxis)
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = (
        "On the dotted line, confidences mean what they say; below it the engine is too sure. "
        f"Bins of under {_FEWEST_IN_BIN} words are left out."
    )
    return Chart("Reliability of confidences", figure, reading)


def _table(level: Level, summary: pd.DataFrame, accepted: pd.DataFrame) -> Table:
    accepted = accepted[accepted["level"] == level]
    rows = [
        [
            engine_cell(row["engine"]),
            *(percent_cell(row[key]) for key in ("error_rate", "lost_rate", "area")),
            *map(_accept_cell, records(accepted[accepted["engine"] == row["engine"]])),
        ]
        for row in records(summary[summary["level"] == level])
    ]
    errors = (f"Accepted at {100 * error:g}% error" for error in accepted["error"].unique())
    return Table(
        f"{level.capitalize()}s accepted",
        ["Engine", "Error, none rejected", "Dropped outright", "Area under curve", *errors],
        rows,
        "A smaller area is better. Thresholds were chosen on these samples, so on new ones count "
        "on the low end of the 95% interval.",
        folded=level != "word",
    )


def _accept_cell(row: Row) -> Cell:
    cell = rate_cell(row, "accept_rate", 1)
    if row["high"] == 0:
        return Cell(cell.text, cell.value, "out of reach")
    if not known(row["threshold"]) or row["accept_rate"] == 1:
        return cell
    threshold = f"confidence ≥ {row['threshold']}"
    return Cell(cell.text, cell.value, "; ".join(filter(None, [cell.aside, threshold])))


def _calibration_table(summary: pd.DataFrame) -> Table:
    rows = [
        [
            engine_cell(row["engine"]),
            Cell(_OF_WORD[row["word_confidence"]]),
            percent_cell(row["calibration_error"], 1),
            Cell(_calibration(row)),
        ]
        for row in records(
            summary[(summary["level"] == "word") & summary["overconfidence"].notna()]
        )
    ]
    header = (
        "Engine",
        "A word has",
        "Calibration error",
        "As a word's chance of being right",
    )
    reading = (
        "The error is the mean gap between the confidence and the share of words that is right."
    )
    return Table("Do confidences mean what they say?", header, rows, reading)


def _calibration(row: Row) -> str:
    if row["calibration_error"] <= _WELL_CALIBRATED:
        return "about right"
    if abs(row["overconfidence"]) < row["calibration_error"] / 2:
        return "off in both directions"
    return "too sure" if row["overconfidence"] > 0 else "too modest"
