"""How well each engine's page error can be predicted without truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from evalkit.analyses.prediction.views import WEAK, Fit, prediction
from evalkit.report.blocks import Block, Cell, Chart, Code, Paragraph, Section, Table
from evalkit.report.cells import ABSENT, count_cell, engine_cell, known, number_cell, percent_cell
from evalkit.report.rows import Row, records
from evalkit.stats.verdicts import sides

if TYPE_CHECKING:
    from evalkit.results.run import Run

_BASES = {"image": "image alone", "full": "image and output"}
_SCALES = {1.0: "error", 0.5: "√error", 0.0: "log(error)"}
_USES = {"inside": "yes", "undecided": "not shown", "outside": "no"}
_ANSWERS = {
    "yes": "Use predicted error to choose which of {engine}'s {noun}s to check.",
    "no": "Do not use predicted error to choose which of {engine}'s {noun}s to check.",
    "not shown": "Predicted error may be too rough to pick out {engine}'s worst {noun}s.",
}
_POINTS = 1500


def section(results: Run) -> Section | None:
    fit = prediction(results)
    return replace(fit_section(fit, results), leads=False) if fit else None


def fit_section(fit: Fit, run: Run) -> Section:
    best, noun = _models(fit)[0], run.noun
    said = [_ANSWERS[best["useful"]].format(engine=best["engine"], noun=noun)]
    if known(best["spearman"]):
        match = _correlation(best, "spearman")
        bounds = f" (95% interval {match.aside})" if match.aside else ""
        said.append(
            f"Ranked from the {_BASES[best['model']]}, with no transcription, its {noun}s match "
            f"their true order by {match.text}{bounds}, where 1 is perfect, 0 is chance and {WEAK} "
            "is enough to act on."
        )
    plots = {kind: _chart(fit, kind, run.labels) for kind in fit.quality["model"].unique()}
    reading = f"Each dot is a {noun}. Those above the dashed line are worse than predicted."
    chart = replace(plots.pop(best["model"]), reading=reading)
    blocks: list[Block] = [*plots.values(), quality_table(fit, noun), Paragraph(scope(fit))]
    if command := wider_test(fit):
        blocks.append(Code(f"To test on a new {fit.book_field}", command))
    blocks += [misses_table(fit, noun), _weights(fit)]
    answer = [Paragraph(sentence) for sentence in said]
    return Section("Finding errors without a transcription", blocks, answer, "costs", chart=chart)


def _models(fit: Fit) -> list[Row]:
    """The engine that reads best first, and of each engine's models the surer."""
    table = fit.quality
    side = sides(table["spearman_low"], table["spearman_high"], WEAK)
    table = table.assign(useful=[_USES[each] for each in side])
    order = list(_USES.values())
    rows = records(table.sort_values("spearman", ascending=False, kind="stable"))
    return sorted(rows, key=lambda r: (fit.engines.index(r["engine"]), order.index(r["useful"])))


def quality_table(fit: Fit, noun: str = "page") -> Table:
    rows: list[list[Cell | str]] = [
        [
            engine_cell(row["engine"]),
            _BASES[row["model"]],
            row["useful"],
            *(_correlation(row, name) for name in ("spearman", "confidence_spearman")),
            percent_cell(row["mean_miss"]),
        ]
        for row in _models(fit)
    ]
    header = "Engine", "Predicted from", "Useful", "Match", "By confidence alone", "Mean miss"
    reading = (
        f"The match is Spearman's correlation between the predicted and the true order of {noun}s; "
        "beside it is that of the engine's mean confidence. The mean miss is between predicted and "
        "true character error."
    )
    return Table("How good the predictions are", header, rows, reading)


def misses_table(fit: Fit, noun: str = "page") -> Table:
    rows: list[list[Cell | str]] = [
        [
            *(engine_cell(row["engine"]), _BASES[row["model"]], count_cell(row["pages"])),
            *(_correlation(row, "r2"), percent_cell(row["coverage"], 0)),
        ]
        for row in _models(fit)
    ]
    header = "Engine", "Predicted from", f"{noun.capitalize()}s", "Variation explained", "In range"
    reading = (
        "The variation explained is R²: 1 is all of it, and under 0 is worse than guessing the "
        "mean. In range is how often the true error lay in the predicted 95% interval."
    )
    return Table("More on the predictions", header, rows, reading, folded=True)


def scope(fit: Fit) -> str:
    """What the figures may be taken to hold for."""
    if (by := fit.model.by) == "source":
        return (
            "No page was predicted by a model that had seen it, but the model may have seen its "
            "neighbours: these figures hold for more pages of the same books, not for new books."
        )
    return (
        f"Each {by} ({fit.quality['groups'].max():,} in all) was predicted by a model that had "
        f"not seen it, so these figures hold for a new {by} of the same kind."
    )


def wider_test(fit: Fit) -> str:
    """The command that holds out whole books, if this fit did not and the run can tell them."""
    possible = fit.model.by == "source" and fit.book_field
    return f"evalkit fit RESULTS --by {fit.book_field}" if possible else ""


def _correlation(row: Row, name: str) -> Cell:
    if not known(row[name]):
        return Cell(ABSENT)
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    aside = f"{low:.2f} to {high:.2f}" if known(low) else ""
    return Cell(f"{row[name]:.2f}", row[name], aside, bounds=(low, high))


def _chart(fit: Fit, kind: str, labels: Sequence[str]) -> Chart:
    from evalkit.report import charts

    figure, axes = charts.new_chart("Predicted character error", "True character error")
    rows = fit.held_out[fit.held_out["model"] == kind]
    rows = rows.sample(_POINTS, random_state=0) if len(rows) > _POINTS else rows
    top = max(1.5 * fit.held_out[["predicted", "error"]].max().max(), 0.02)
    axes.plot([0, top], [0, top], color=charts.GREY, linewidth=0.8, linestyle="--")
    for label, pages in rows.groupby("engine", sort=False):
        style = charts.engine_dots(labels, str(label), markersize=3.5)
        axes.plot(pages["predicted"], pages["error"], alpha=0.7, clip_on=False, **style)
    # Linear near zero, where a logarithmic axis would lose the perfect pages.
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set_yscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set(xlim=(0, top), ylim=(0, top))
    for axis in (axes.xaxis, axes.yaxis):
        charts.percent_ticks(axis)
    charts.legend(axes)
    return Chart(f"Error predicted from the {_BASES[kind]}", figure)


def _weights(fit: Fit) -> Table:
    rows: list[list[Cell | str]] = [
        [
            engine_cell(label),
            _BASES[kind],
            _SCALES[model.regression.power],
            name,
            number_cell(weight),
        ]
        for label, of_engine in fit.model.engines.items()
        for kind, model in of_engine.models.items()
        for name, weight in [
            ("constant", model.regression.intercept),
            *((term.name, term.weight) for term in model.regression.terms),
        ]
    ]
    reading = "The models fitted to all pages. A weight shows association, not cause."
    header = ["Engine", "Predicted from", "Predicts", "Term", "Weight"]
    return Table("Terms of the models", header, rows, reading, folded=True)
