"""The report's section on where each engine meets the target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from evalkit.analyses.headroom.stored import baseline
from evalkit.analyses.maps.fitted import Map, all_maps
from evalkit.analyses.maps.widening import gain_table, sentences
from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.records import Estimate
from evalkit.report.blocks import Block, Cell, Gallery, Paragraph, Picture, Section, Table, Tone
from evalkit.report.cells import (
    ABSENT,
    count_cell,
    engine_cell,
    estimate_cell,
    interval,
    known,
    number,
    percent,
    percent_cell,
)
from evalkit.results.run import Run
from evalkit.support.wording import listing

_DESIGNS = {
    "adaptive": "chosen at each engine's own boundary, so the map is rough far from it",
    "grid": "on a grid",
    "sobol": "spread evenly",
}
_TONES: dict[str, Tone] = {"inside": "good", "outside": "bad", "undecided": "warning"}
_ENDS = {"never breaks": "holds", "never meets": "never met"}
_MARGINS = dict.fromkeys(_ENDS, "no boundary on this line")
_FEW_SOURCES = 10
_LARGEST_PICTURE = 400, 1400


def section(results: Run) -> Section | None:
    maps = all_maps(results)
    if not maps:
        return None
    blocks = [block for found in maps for block in _blocks(results, found)]
    answers = [paragraph for found in maps for paragraph in answers_of(results, found)]
    return Section("Domain of competency", blocks, answers, question="limits")


def answers_of(run: Run, found: Map) -> list[Paragraph]:
    from evalkit.analyses.maps.views import widening

    gains = sentences(run, found, widening(run, found.name))
    return [_answer(run, found), *map(Paragraph, gains)]


def _answer(run: Run, found: Map) -> Paragraph:
    """What each engine masters, best first."""
    from evalkit.analyses.maps.views import competency

    shares = competency(run, found.name).sort_values("share", ascending=False, kind="stable")
    parts = [f"{row['engine']} {_extent(row)}" for row in shares.to_dict("records")]
    return Paragraph(
        f"Over {_ranges(found)}, {found.aim} is met by {listing(parts)}.{_on_loss(run, found)}"
    )


def _on_loss(run: Run, found: Map) -> str:
    if not (found.loss and (plan := run.study.map_plan)):
        return ""
    obstacles = (baseline(run, engine).obstacle(engine) for engine in run.labels)
    left_out = "".join(f" {obstacle}" for obstacle in obstacles if obstacle)
    if not plan.without_truth:
        return left_out
    floors = [f"{percent(fit.floor, 1)} for {engine}" for engine, fit in found.surfaces.items()]
    return left_out + (
        " With no truth, a loss is how far an engine moves from its own reading, less what a "
        f"harmless change moves it ({listing(floors)}). It says nothing of accuracy, and is rough "
        "where that floor is over the limit."
    )


def _extent(row: dict[Any, Any]) -> str:
    if row["meets_target"] in ("everywhere", "nowhere"):
        return str(row["meets_target"])
    share = f"{percent(row['share'], 0)} of the space ({interval(_share(row), 0)})"
    return f"in {share}" if row["meets_target"] == "partly" else f"in perhaps {share}"


def _ranges(found: Map) -> str:
    ranges = found.space.ranges.items()
    return listing([f"{axis} {low:g} to {high:g}" for axis, (low, high) in ranges])


def _share(row: dict[Any, Any]) -> Estimate:
    return Estimate(row["share"], row["low"], row["high"])


def _blocks(run: Run, found: Map) -> Iterator[Block]:
    from evalkit.analyses.maps import charts
    from evalkit.analyses.maps.views import map_reads, widening

    named = f"In {found.name}, the" if len(all_maps(run)) > 1 else "The"
    yield Paragraph(
        f"{named} region of {_ranges(found)} in which {found.aim} is met, "
        f"fitted to reads {_DESIGNS[found.design]}."
        + (" Each read is drawn on the nearest slice." if len(found.space.names) > 2 else "")
    )
    if (sources := found.reads["source"].nunique()) == 1:
        yield Paragraph("All reads are of one page: the intervals hold for it alone.", "warning")
    elif sources < _FEW_SOURCES:
        yield Paragraph(
            f"The reads are of only {sources} pages or texts: more would narrow the bands."
        )
    yield _share_table(run, found)
    if (gains := gain_table(found, widening(run, found.name))).rows:
        yield gains
    reads = map_reads(run, found.name)
    if len(found.space.names) == 1:
        yield charts.curve_chart(found, reads, run.labels)
    else:
        if len(found.surfaces) > 1:
            yield charts.winner_chart(found, run.labels)
        yield from (charts.surface_chart(found, reads, engine) for engine in found.surfaces)
    if found.mark:
        yield margin_table(run, found)
    yield breaking_table(run, found)
    yield from _galleries(run, found)


def _share_table(run: Run, found: Map) -> Table:
    from evalkit.analyses.maps.views import competency, map_wins

    wins = map_wins(run, found.name) if len(found.surfaces) > 1 else None
    rows = [
        [
            engine_cell(row["engine"]),
            Cell(row["meets_target"], tone=_TONES.get(row["meets_target"], "plain")),
            estimate_cell(_share(row), 1),
            *([percent_cell(wins["engines"][row["engine"]], 0)] if wins else []),
            count_cell(row["reads"]),
            count_cell(row["failed"], "bad" if row["failed"] else "plain"),
        ]
        for row in competency(run, found.name).to_dict("records")
    ]
    reading = "The share of the space in which the engine meets the target, with its 95% interval."
    if wins:
        reading += (
            " An engine wins where it surely meets the target and surely leads. That is undecided "
            f"in {percent(wins['undecided'], 0)} of the space, and every engine surely misses the "
            f"target in {percent(wins['none_meets_target'], 0)}."
        )
    header = ["Engine", "Meets target", "Share mastered", *["Wins"] * bool(wins), "Reads", "Failed"]
    return Table("Share of the space mastered", header, rows, reading)


def breaking_table(run: Run, found: Map) -> Table:
    from evalkit.analyses.maps.views import map_breaking_points

    rows: list[list[Cell | str]] = []
    for row in map_breaking_points(run, found.name).to_dict("records"):
        ends = [_value_cell(row, end, row[f"{end}_verdict"], _ENDS) for end in ("lower", "upper")]
        rows.append([engine_cell(row["engine"]), _axis(row), *ends, row["held"] or ABSENT])
    reading = (
        "Where the target stops being met along one axis, with the others at their mildest. "
        "“Holds” is to the end of the axis, by the whole 95% band. “Undecided” is where the band "
        "allows both a break and none, and “…” is a bound that the map does not fix."
    )
    header = ["Engine", "Axis", "Breaks below", "Breaks above", "With"]
    return Table("Breaking points", header, rows, reading)


def margin_table(run: Run, found: Map) -> Table:
    from evalkit.analyses.maps.views import margins

    rows: list[list[Cell | str]] = [
        [
            engine_cell(row["engine"]),
            estimate_cell(
                Estimate(*(row[found.figure + end] for end in ("", "_low", "_high"))),
                1,
                _TONES[row["side"]],
            ),
            Cell(row["side"], tone=_TONES[row["side"]]),
            _axis(row),
            Cell(number(row["value"]), row["value"]),
            _value_cell(row, "margin", row["verdict"], _MARGINS),
        ]
        for row in margins(run, name=found.name).to_dict("records")
    ]
    reading = "From the mark to the nearest boundary along each axis: negative if it lies outside."
    header = ["Engine", found.heading, "Side", "Axis", "Mark", "Margin"]
    return Table("Margins of the mark", header, rows, reading)


def _axis(row: dict[Any, Any]) -> str:
    return f"{row['axis']} ({row['unit']})" if row["unit"] else str(row["axis"])


def _value_cell(row: dict[Any, Any], key: str, verdict: str, words: dict[str, str]) -> Cell:
    if verdict in words:
        return Cell(words[verdict])
    bounds = [row[f"{key}_low"], row[f"{key}_high"]]
    aside = " to ".join(number(bound) if known(bound) else "…" for bound in bounds)
    aside = aside if any(map(known, bounds)) else ""
    if verdict == "breaks":
        return Cell(number(row[key]), row[key], aside)
    guess = f"perhaps {number(row[key])}" if known(row[key]) else ""
    return Cell(verdict, aside=", ".join(filter(None, (guess, aside))), tone="warning")


def _galleries(run: Run, found: Map) -> Iterator[Gallery]:
    from evalkit.analyses.maps.views import map_examples

    examples = map_examples(run, found.name, 2 if len(found.surfaces) < 3 else 1)
    for side, rows in examples.groupby("side"):
        pictures = []
        for row in rows.to_dict("records"):
            try:
                pixels = render(run.samples[row["sample"]])[0].pixels
            except EvalkitError:
                # The scans, fonts or plug-ins may be gone by the time a report is made again.
                continue
            point = ", ".join(f"{axis} {number(row[axis])}" for axis in found.space.names)
            verb = "kept" if found.loss else "read"
            caption = f"{row['engine']} {verb} {percent(row[found.figure], 0)} at {point}"
            pictures.append(Picture(_middle(pixels), caption))
        if pictures:
            yield Gallery(f"Just {side} the boundary", pictures)


def _middle(pixels: Any) -> Any:
    """A page shrunk to fit would hide its defects, so its middle stands for it."""
    sizes = zip(pixels.shape, _LARGEST_PICTURE, strict=False)
    return pixels[
        tuple(slice(max(0, (size - most) // 2), (size + most) // 2) for size, most in sizes)
    ]
