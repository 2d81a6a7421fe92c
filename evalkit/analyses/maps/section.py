"""The report's section on where each engine meets the target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from evalkit.analyses.degradation import naming
from evalkit.analyses.degradation.sweeps import sweeps
from evalkit.analyses.maps import charts, tables, words
from evalkit.analyses.maps.fitted import Map, all_maps
from evalkit.analyses.maps.specimens import strip
from evalkit.analyses.maps.views import map_reads, widening
from evalkit.analyses.maps.widening import gain_table, sentences
from evalkit.report.blocks import Block, Chart, Fold, Paragraph, Section
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, plural

_DESIGNS = {
    "adaptive": "chosen near each engine's own limits, so it is rough far from them",
    "grid": "on a grid",
    "sobol": "spread evenly",
}
_FEW_SOURCES = 10
_SIDE_PICTURES = 3


def sections(run: Run) -> Iterator[Section]:
    return (_section(run, found) for found in all_maps(run))


def section(run: Run) -> Section | None:
    """That of the first map."""
    return next(sections(run), None)


def answers_of(run: Run, found: Map) -> list[Paragraph]:
    """For the terminal, where the doubts follow the answer."""
    return [*_answer(run, found), *map(Paragraph, words.doubts(run, found))]


def _answer(run: Run, found: Map) -> list[Paragraph]:
    gains = sentences(run, found, widening(run, found.name))
    said = words.headline(run, found), words.figures(run, found), words.on_mark(run, found), *gains
    return [Paragraph(text) for text in said if text]


def _section(run: Run, found: Map) -> Section:
    names, answer = found.space.names, _answer(run, found)
    title = capitalised(words.defects(found))
    if len(names) > 1:
        title += " together"
    if len(all_maps(run)) > 1:
        title += f", in {found.name}"
    chart, *own = _charts(run, found)
    gains, examples = gain_table(found, widening(run, found.name)), tables.example_table(run, found)
    # Where defects were also tried one at a time, those breaking points are the ones to read.
    is_second = any(not sweep.averaged_over for sweep in sweeps(run))
    blocks: list[Block] = [*_basis(run, found)]
    if gains.rows:
        blocks.append(gains)
    if found.mark:
        blocks.append(tables.margin_table(run, found))
    blocks.append(replace(tables.breaking_table(run, found, pictured=True), folded=is_second))
    if own:
        blocks.append(Fold("Each engine's own map", own))
    blocks.append(tables.share_table(run, found))
    if examples.rows:
        blocks.append(examples)
    if found is all_maps(run)[-1] and not sweeps(run):
        blocks.append(naming.names_table(run.parameters))
    return Section(
        title,
        blocks,
        answer,
        question="limits",
        gist=answer[0].text,
        doubts=words.doubts(run, found),
        chart=chart,
    )


def _basis(run: Run, found: Map) -> Iterator[Paragraph]:
    sources, names = found.reads["source"].nunique(), found.space.names
    samples = (run.samples[name] for name in found.reads["sample"].unique())
    yield Paragraph("".join(map(naming.explained, names)) + naming.held(run, samples, names))
    said = f"The map is fitted to reads of {plural(sources, run.noun)}, {_DESIGNS[found.design]}."
    if sources < _FEW_SOURCES:
        said += f" More {run.noun}s would narrow its intervals."
    if len(names) > 1:
        said += " Along each axis, the pictures have the rest at their mildest."
    if len(names) > 2:
        said += " Each read is drawn on the nearest slice."
    yield Paragraph(said)


def _charts(run: Run, found: Map) -> list[Chart]:
    """The first shows every engine."""
    reads, (across, *others) = map_reads(run, found.name), found.space.names
    if others:
        drawn = [charts.winner_chart(found, run.labels)] if len(found.surfaces) > 1 else []
        drawn += [charts.surface_chart(found, reads, engine) for engine in found.surfaces]
    else:
        drawn = [charts.curve_chart(found, reads, run.labels)]
    beside = strip(run, found, others[0], _SIDE_PICTURES) if others else []
    return [replace(drawn[0], pictures=strip(run, found, across), side_pictures=beside), *drawn[1:]]
