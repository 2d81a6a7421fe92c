"""The report's section on how much worse the pages can get."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan

from evalkit.analyses.degradation import naming
from evalkit.analyses.degradation.specimens import specimen, spread
from evalkit.analyses.headroom import widening, words
from evalkit.analyses.headroom.ladders import Ladder
from evalkit.analyses.headroom.limits import headroom, ladders_of, losses, pages_of, plan_of
from evalkit.analyses.headroom.losses import TRIAL, UNCHANGED
from evalkit.analyses.headroom.stored import baseline, trials
from evalkit.report import charts
from evalkit.report.blocks import (
    Block,
    Cell,
    Chart,
    Code,
    Examples,
    Fold,
    Paragraph,
    Picture,
    Section,
    Table,
)
from evalkit.report.cells import ABSENT, count_cell, engine_cell, known
from evalkit.report.curves import draw_band
from evalkit.report.rows import Row, points_cell, records
from evalkit.results.run import Run
from evalkit.support.wording import bracketed, capitalised, points

_HIGHEST = 5  # times the loss that is allowed
_SHRUNK = "Resolution: the pixels to an inch, as a share of what they are now. "


def section(run: Run) -> Section | None:
    if not ((plan := plan_of(run)) and plan.loss and pages_of(run)):
        return None
    obstacles = {engine: baseline(run, engine).obstacle(engine) for engine in run.labels}
    engine = min(run.labels, key=lambda each: (bool(obstacles[each]), baseline(run, each).rate))
    notes, gains = list(words.notes(run)), widening.table(run)
    remedies = [Code(*note.remedy) for note in notes if note.remedy]
    drawn = list(_charts(run, plan.loss))
    blocks: list[Block] = [gains] if gains.rows else []
    blocks += [
        limit_table(run, plan.loss, pictured=True),
        *drawn[1:],
        Paragraph(" ".join(note.text for note in notes if not note.is_doubt)),
        _level_table(run),
    ]
    if remedies:
        blocks.append(Fold("Options for another run", remedies))
    if plan.set:
        blocks.append(naming.names_table(plan.set))
    said = [words.headline(run, engine), words.advice(run, engine), *widening.sentences(run)]
    if obstacles[engine]:
        said = [
            f"No engine reads these {run.noun}s well enough to say how much worse they can get."
        ]
    return Section(
        f"How much worse the {run.noun}s can get",
        blocks,
        list(map(Paragraph, said)),
        question="limits",
        gist=said[0],
        doubts=[*filter(None, obstacles.values()), *(note.text for note in notes if note.is_doubt)],
        chart=next(iter(drawn), None),
    )


def limit_table(run: Run, loss: float, *, pictured: bool = False) -> Table:
    rows = [
        [
            engine_cell(row["engine"]),
            Cell(_with_unit(ladder)),
            _safe_cell(ladder, row),
            _limit_cell(ladder, row),
            *([Cell("", pictures=_at_limit(run, ladder, row))] if pictured else []),
        ]
        for name, ladder in ladders_of(run).items()
        for row in records(headroom(run))
        if row["defect"] == name and row["verdict"] != "unreadable"
    ]
    reading = (
        "The worst level that is shown to be safe, and the level at which the loss is reached. "
        f"A point is 1% of the text. {naming.ON_LIMITS}"
    )
    header = ["Engine", "Defect", "Safe to", f"Loses {points(loss)} at"]
    if pictured:
        header.append("Text there")
    return Table("Breaking points", header, rows, reading)


def _with_unit(ladder: Ladder) -> str:
    return capitalised(ladder.title) + bracketed(ladder.unit.strip())


def _safe_cell(ladder: Ladder, row: Row) -> Cell:
    if not known(row["safe"]):
        return Cell(ABSENT)
    space = f"{row['space']:.0%} of the file size" if known(row["space"]) else ""
    return Cell(words.level(ladder, row["safe"]), row["safe"] * ladder.scale, space)


def _limit_cell(ladder: Ladder, row: Row) -> Cell:
    if row["verdict"] in naming.WITHOUT_LIMIT:
        return naming.WITHOUT_LIMIT[row["verdict"]]
    level, within = words.level(ladder, row["level"]), words.bounds(ladder, row)
    bounds = (row["low"] * ladder.scale, row["high"] * ladder.scale) if within else None
    if row["verdict"] == "breaks":
        return Cell(level, row["level"] * ladder.scale, within, bounds=bounds)
    guess = f"perhaps {level}" if known(row["level"]) else ""
    aside = "\n".join(filter(None, (guess, within)))
    return Cell(row["verdict"], nan, aside, "warning", bounds=bounds)


def _at_limit(run: Run, ladder: Ladder, row: Row) -> list[Picture]:
    """It leads to the engine's reads at the mildest level that is past the limit."""
    if not known(row["level"]):
        return []
    beyond = (level for level in ladder.levels if ladder.way * (level - row["level"]) >= 0)
    examples = next(filter(None, (_reads(run, ladder, at, row["engine"]) for at in beyond)), None)
    return _picture(run, ladder, row["level"], examples)


def _reads(run: Run, ladder: Ladder, level: float, engine: str | None = None) -> Examples | None:
    trial = ladder.trial(level)
    made = (
        sample for each in ([engine] if engine else run.labels) for sample, _ in trials(run, each)
    )
    samples = [sample.id for sample in made if sample.metadata[TRIAL] == trial]
    return Examples(engine, samples) if samples else None


def _picture(run: Run, ladder: Ladder, level: float, examples: Examples | None) -> list[Picture]:
    plan = plan_of(run)
    assert plan
    page = next(page for page in pages_of(run) if page.metadata[TRIAL] == UNCHANGED)
    levels = plan.set | {ladder.parameter: float(level)}
    return specimen(run, page, levels, words.level(ladder, level), examples)


def _charts(run: Run, loss: float) -> Iterator[Chart]:
    limits = headroom(run)
    table = losses(run).merge(limits.loc[limits["verdict"] != "unreadable", ["engine", "defect"]])
    for name, ladder in ladders_of(run).items():
        if (own := table[table["defect"] == name]).empty:
            continue
        across = _with_unit(ladder)
        figure, axes = charts.new_chart(across, f"Points of {run.rate.accuracy_title} lost")
        if (plan := plan_of(run)) and plan.without_truth:
            axes.set_ylabel("Points of the reading changed")
        for engine, rows in own.groupby("engine", sort=False):
            in_points = 100 * rows[["loss", "low", "high"]]
            draw_band(
                axes, run.labels, str(engine), rows["level"] * ladder.scale, in_points, "loss"
            )
        axes.axhline(100 * loss, color=charts.GREY, linestyle=":", linewidth=1)
        axes.set_ylim(-50 * loss, 100 * _HIGHEST * loss)
        charts.legend(axes)
        levels = sorted(set(own["level"]))
        pictures = [
            shown
            for level in (levels[place] for place in spread(len(levels)))
            for shown in _picture(run, ladder, level, _reads(run, ladder, level))
        ]
        what = _SHRUNK if ladder.parameter == "size" else naming.explained(ladder.parameter)
        reading = f"{what}The dotted line is the loss allowed, and shading the 95% interval."
        yield Chart(f"What {ladder.title} costs", figure, reading, pictures=pictures)


def _level_table(run: Run) -> Table:
    rows = []
    for row in records(losses(run)):
        ladder = ladders_of(run)[row["defect"]]
        rows.append(
            [
                engine_cell(row["engine"]),
                Cell(_with_unit(ladder)),
                Cell(
                    words.level(ladder, row["level"]),
                    row["level"] * ladder.scale,
                    examples=_reads(run, ladder, row["level"], row["engine"]),
                ),
                points_cell(row["loss"], row["low"], row["high"]),
                count_cell(row["pages"]),
            ]
        )
    header = ["Engine", "Defect", "Level", "Points lost", capitalised(f"{run.noun}s")]
    return Table("Loss at each level read", header, rows, "With 95% intervals.", folded=True)
