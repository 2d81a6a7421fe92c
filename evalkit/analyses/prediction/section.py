"""How well each engine's page error can be predicted without truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from evalkit.analyses.prediction.views import WEAK, Fit, prediction
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table
from evalkit.report.cells import ABSENT, count_cell, engine_cell, known, number_cell, percent_cell
from evalkit.stats.verdicts import sides
from evalkit.support.wording import listing

if TYPE_CHECKING:
    from evalkit.results.run import Run

_TITLES = {"image": "From the image alone", "full": "From the image, output and confidences"}
_SCALES = {1.0: "error", 0.5: "√error", 0.0: "log(error)"}
_CAUTIONS = {
    "outside": "Too weak to rank pages by",
    "undecided": "Not shown to be strong enough to rank pages by",
}
_POINTS = 1500


def section(results: Run) -> Section | None:
    fit = prediction(results)
    return replace(fit_section(fit, results.labels), leads=False) if fit else None


def fit_section(fit: Fit, labels: Sequence[str]) -> Section:
    blocks: list[Block] = [quality_table(fit), Paragraph(caution(fit))]
    blocks += [_chart(fit, kind, labels) for kind in fit.quality["model"].unique()]
    blocks.append(_weights(fit))
    useful = fit.quality[fit.quality["spearman_low"] >= WEAK].sort_values("spearman")
    answers = [
        Paragraph(
            f"Without truth, {best['engine']}'s pages can be ranked by their error with a rank "
            f"correlation of {best['spearman']:.2f} ({_correlation(best, 'spearman').aside})."
        )
        for best in useful.tail(1).to_dict("records")
    ]
    return Section("Predicting error without truth", blocks, answers, question="costs")


def quality_table(fit: Fit) -> Table:
    rows: list[list[Cell | str]] = [
        [
            engine_cell(row["engine"]),
            row["model"],
            count_cell(row["pages"]),
            *(_correlation(row, name) for name in ("r2", "spearman", "confidence_spearman")),
            percent_cell(row["mean_miss"]),
            percent_cell(row["coverage"], 0),
        ]
        for row in fit.quality.to_dict("records")
    ]
    header = ["Engine", "Model", "Pages", "R²", "Spearman", "Confidence alone", "Mean miss"]
    reading = (
        f"Every page was predicted by a model fitted without its {fit.model.by} "
        f"({fit.quality['groups'].max():,} in all). 'Confidence alone' is Spearman's correlation "
        "for the engine's mean confidence; 'Covered' is how often the 95% interval held."
    )
    return Table("Quality on held-out pages", [*header, "Covered"], rows, reading)


def caution(fit: Fit) -> str:
    text = f"These figures hold for a new {fit.model.by} of the same kind as these."
    if fit.model.by == "source":
        text = (
            "These figures hold for more pages of the same books. To judge new books, hold out "
            "whole ones, as in: evalkit fit RESULTS --by folder."
        )
    side = sides(fit.quality["spearman_low"], fit.quality["spearman_high"], WEAK)
    for which, verdict in _CAUTIONS.items():
        rows = fit.quality[side == which].itertuples()
        if models := [f"{row.engine}'s {row.model} model" for row in rows]:
            text += f" {verdict}: {listing(models)}."
    return text


def _correlation(row: Any, name: str) -> Cell:
    if not known(row[name]):
        return Cell(ABSENT)
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return Cell(f"{row[name]:.2f}", row[name], f"{low:.2f} to {high:.2f}" if known(low) else "")


def _chart(fit: Fit, kind: str, labels: Sequence[str]) -> Chart:
    from evalkit.report import charts

    figure, axes = charts.new_chart("Predicted error (CER)", "True error (CER)", (4.2, 3.8))
    rows = fit.held_out[fit.held_out["model"] == kind]
    rows = rows.sample(_POINTS, random_state=0) if len(rows) > _POINTS else rows
    top = max(1.5 * fit.held_out[["predicted", "error"]].max().max(), 0.02)
    axes.plot([0, top], [0, top], color=charts.GREY, linewidth=0.8, linestyle="--")
    for label, pages in rows.groupby("engine", sort=False):
        style = charts.engine_style(labels, str(label))
        style.update(linestyle="", markersize=3.5)
        axes.plot(pages["predicted"], pages["error"], alpha=0.7, clip_on=False, **style)
    # Linear near zero, where a logarithmic axis would lose the perfect pages.
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set_yscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set(xlim=(0, top), ylim=(0, top))
    for axis in (axes.xaxis, axes.yaxis):
        charts.percent_ticks(axis)
    charts.legend(axes)
    return Chart(
        _TITLES[kind], figure, "Held-out pages. Those above the line are worse than predicted."
    )


def _weights(fit: Fit) -> Table:
    rows: list[list[Cell | str]] = [
        [engine_cell(label), kind, _SCALES[model.regression.power], name, number_cell(weight)]
        for label, of_engine in fit.model.engines.items()
        for kind, model in of_engine.models.items()
        for name, weight in [
            ("constant", model.regression.intercept),
            *((term.name, term.weight) for term in model.regression.terms),
        ]
    ]
    reading = "The models fitted to all pages. A weight shows association, not cause."
    header = ["Engine", "Model", "Predicts", "Term", "Weight"]
    return Table("Terms of the models", header, rows, reading, folded=True)
