"""A few lines of each style."""

from collections.abc import Sequence

from evalkit.corpus.render import render
from evalkit.quality.ink import separate
from evalkit.quality.styles import Style
from evalkit.quality.typeface import specimen
from evalkit.records import Sample
from evalkit.report.bars import page_counts
from evalkit.report.blocks import Block, Cell, Chart, Gallery, Paragraph, Picture, Section, Table
from evalkit.report.cells import count_cell, percent, percent_cell
from evalkit.support.wording import first_few, plural

_PICTURED, _ROWS = 60, 2000


def styles_section(styles: Sequence[Style], pages: Sequence[Sample]) -> Section:
    styled = sum(len(style.pages) for style in styles)
    reason = "too little clear text, or a file that cannot be read"
    if not styles:
        return Section(
            "Styles of type", [], [Paragraph(f"No page has a style: {reason}.")], "samples"
        )
    name, largest = styles[0]
    said = [
        f"The type of {plural(styled, 'page')} falls into {plural(len(styles), 'style')}.",
        "A style is a set of pages whose letters look alike, so an engine may read one well and "
        f"another badly. The largest, {name}, has {percent(len(largest) / len(pages), 0)} "
        "of the pages.",
    ]
    rest = len(pages) - styled
    rows: list[list[Cell | str]] = [
        [
            name,
            count_cell(len(own)),
            percent_cell(len(own) / len(pages), 1),
            first_few([pages[place].id for place in own]),
        ]
        for name, own in styles[:_ROWS]
    ]
    pictures = [
        Picture(
            specimen(separate(render(pages[own[0]])[0].pixels)),
            f"{name}, {plural(len(own), 'page')}: from {pages[own[0]].id}",
        )
        for name, own in styles[:_PICTURED]
    ]
    shown = "each style" if len(styles) <= _PICTURED else f"the {_PICTURED} largest styles"
    blocks: list[Block] = [
        Gallery(f"A few lines of {shown}", pictures),
        Table("Styles, the largest first", ["Style", "Pages", "Share", "Most typical"], rows),
    ]
    return Section(
        "Styles of type",
        blocks,
        [Paragraph(sentence) for sentence in said],
        question="samples",
        doubts=[f"No style for {plural(rest, 'page')}: {reason}."] if rest else [],
        chart=Chart("Pages in the largest styles", page_counts({n: len(own) for n, own in styles})),
    )
