"""Each engine's costliest confusions, in plain form and with examples."""

import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import Any

from evalkit.analyses.errors.examples import Confusion, in_context, pictures
from evalkit.analyses.errors.views import confused_samples, error_rows
from evalkit.report.blocks import Cell, Table
from evalkit.report.cells import percent_cell
from evalkit.results.run import Run
from evalkit.results.totals import totals
from evalkit.support.characters import names
from evalkit.support.wording import bracketed

_CONFUSIONS = 10
_EXAMPLES = 200
_LONGEST_CONFUSION = 4
_HEADER = "In the truth", "Read as", "Times", "Share of errors", "Examples"


def costliest(run: Run, engine: str) -> list[dict[str, Any]]:
    """A lost line is one long run of errors too, but says nothing of which letters are confused."""
    rows = error_rows(run, "confusions", engine)
    short = (r for r in rows if max(len(r["truth"]), len(r["output"])) <= _LONGEST_CONFUSION)
    return list(islice(short, _CONFUSIONS))


def tables(run: Run, order: Sequence[str]) -> list[Table]:
    """One for each engine that has any. Only the first starts open."""
    errors: dict[Confusion, int] = {}
    samples: dict[Confusion, list[str]] = {}
    for engine in order:
        own = {(row["truth"], row["output"]): row["errors"] for row in costliest(run, engine)}
        for pair, found in confused_samples(run, engine, own, _EXAMPLES).items():
            errors[Confusion(engine, *pair)], samples[Confusion(engine, *pair)] = own[pair], found
    crops = pictures(run, samples)
    rows: dict[str, list[list[Cell]]] = {}
    for confusion, found in samples.items():
        engine, *sides = confusion
        times = errors[confusion] // max(len(run.rules.characters(side)) for side in sides)
        rows.setdefault(engine, []).append(
            [
                *map(_side, sides),
                Cell(f"{times:,}", times, examples=confusion.link(found)),
                percent_cell(errors[confusion] / totals(run)[engine].counts["character_errors"], 1),
                Cell("", pictures=crops[confusion])
                if confusion in crops
                else Cell(in_context(run, confusion, found[0]), examples=confusion.link(found[:1])),
            ]
        )
    reading = "Mistakes of up to four characters, the costliest first. Choose a count to see them."
    if crops:
        reading += " A coloured bar lies under the word that has one."
    if run.rules.fold or run.rules.equivalences:
        reading += " The first two columns are without the differences that the rules ignore."
    return [
        Table(f"What {engine} confuses", _HEADER, own_rows, "" if n else reading, folded=n > 0)
        for n, (engine, own_rows) in enumerate(rows.items())
    ]


def in_words(truth: str, output: str) -> str:
    """What an engine does, such as `reads “rn” as “m”`."""
    if truth and output:
        return f"reads {_quoted(truth)} as {_quoted(output)}"
    return f"drops {_quoted(truth)}" if truth else f"adds {_quoted(output)}"


def _quoted(text: str) -> str:
    cell = _side(text)
    if not any(map(_is_visible, text)):
        return f"“{cell.text}”" if len(text) > 1 else f"a {cell.text}"
    return f"“\u2068{cell.text}\u2069”{bracketed(cell.aside)}"


def _side(text: str) -> Cell:
    named = names(text)
    if len(named) < len(set(text)):
        # Among other letters, as in "lock", no one takes an l or an o for a digit.
        named = {c: name for c, name in named.items() if not (c.isascii() and c.isalnum())}
    said = ", ".join(f"{text.count(c)} × {name}".removeprefix("1 × ") for c, name in named.items())
    if not any(map(_is_visible, text)):
        return Cell(said or "nothing", text)
    shown = text.replace(" ", "␣").replace("\n", "↵")
    if unicodedata.category(text[0]).startswith("M"):
        shown = f"◌{shown}"
    return Cell(shown, text, f"with {said}" if 0 < len(named) < len(set(text)) else said)


def _is_visible(character: str) -> bool:
    return unicodedata.category(character)[0] not in "CZ"
