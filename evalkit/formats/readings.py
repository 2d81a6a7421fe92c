"""Of the ways in which an answer can be read, the one nearest to the truth."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from evalkit.formats.signs import has_markup
from evalkit.records import Document, Respelling, TypeStyle, Word

_CONTEXT = 6
"""Characters on each side of a piece of markup, by which it is found in the truth."""
_MISREAD = 0.25
"""The share of such a stretch that may differ from the truth's."""
_BY_CHANCE = 0.5
"""The share of its added characters that a longer reading could match in any text left out."""


def likeliest(output: Document, expects_markup: bool = False) -> Document:
    """A bare text, as from a program or a function, is read as markup if it plainly is that."""
    if output.respellings is not None or output.words or output.regions:
        return output
    if not (expects_markup or has_markup(output.text)):
        return output
    from evalkit.formats import markdown

    read = markdown.parse(output.text)
    text = read.text if output.text.endswith("\n") else read.text.rstrip()
    kept = ("truncated", "input_tokens", "output_tokens", "originals", "key_fields", "shapes")
    return replace(read, text=text, **{part: getattr(output, part) for part in kept})


def nearest(output: Document, truth: str, normalise: Callable[[str], str]) -> Document:
    """Its tables, formulae and regions stay those of the likeliest reading."""
    wanted, shown = normalise(truth), normalise(output.text)
    if shown == wanted:
        return output
    best, least = output.text, float(Levenshtein.distance(wanted, shown, score_hint=64))
    for text in (_respelt(output, truth), *(other.text for other in output.alternatives)):
        if text != output.text:
            compared = normalise(text)
            errors = Levenshtein.distance(wanted, compared, score_cutoff=int(least), score_hint=64)
            cost = errors and errors + _BY_CHANCE * max(len(compared) - len(shown), 0)
            if cost < least:
                best, least = text, cost
                shown = compared
    return output if best == output.text else reworded(output, best)


def reworded(output: Document, text: str) -> Document:
    """With another reading's text, which its words, their confidences and styles follow."""
    words, styles = tuple(map(Word, text.split() if output.words else ())), output.styles
    if output.confidence_level:
        from evalkit.formats.chat import rated_like

        words = rated_like(text, next((a for a in output.alternatives if a.words), output).words)
    if styles:
        bare = ([w.text.strip("*_#") for w in each] for each in (output.words, words))
        kept = [TypeStyle(False, False)] * len(words)
        for old, new, size in Levenshtein.opcodes(*bare).as_matching_blocks():
            kept[new : new + size] = styles[old : old + size]
        styles = tuple(kept)
    chat = "\n".join(line for line in output.chat.split("\n") if line not in text)
    return replace(
        output, text=text, words=words, styles=styles, chat=chat, respellings=(), alternatives=()
    )


def _respelt(output: Document, truth: str) -> str:
    """The text with each piece of markup put back that the truth has in that place."""
    last = max((spot.start for spot in output.respellings or ()), default=0)
    if last > len(output.text):
        # The text has lost the line break that parts it from what follows.
        ended = replace(output, text=output.text.ljust(last, "\n"))
        return _respelt(ended, truth).rstrip()
    parts: list[str] = []
    place = 0
    for start, end, text in _confirmed(output, " ".join(truth.split())):
        if start >= place:
            parts += output.text[place:start], text
            place = end
    return "".join(parts) + output.text[place:]


def _confirmed(output: Document, truth: str) -> Iterator[Respelling]:
    signs = {*truth, "\n"}
    spots = [
        spot
        for spot in dict.fromkeys(output.respellings or ())
        if len(spot.text) <= 2 * len(truth) and (len(spot.text) > 20 or signs >= set(spot.text))
    ]
    if not spots:
        return
    shown = output.text.replace("\n", " ")
    places = _places(shown, truth)
    gains: dict[tuple[int, int], tuple[int, Respelling]] = {}
    for spot in spots:
        start, end = max(spot.start - _CONTEXT, 0), min(spot.end + _CONTEXT, len(shown))
        there = truth[places[start] if start else 0 : places[end]].strip()
        other = " ".join(f"{shown[start : spot.start]}{spot.text}{shown[spot.end : end]}".split())
        errors = Levenshtein.distance(there, other)
        gain = Levenshtein.distance(there, shown[start:end].strip()) - errors
        is_there = errors <= _MISREAD * len(other) or " ".join(spot.text.split()) in there
        # Pieces that show nothing can all be put back. Of one stretch's spellings, only the best.
        key = spot.start, -len(gains) - 1 if spot.start == spot.end else spot.end
        if is_there and gain > max(
            gains.get(key, (0,))[0], (len(other) - end + start) * _BY_CHANCE
        ):
            gains[key] = gain, spot
    yield from sorted((spot for _, spot in gains.values()), key=lambda spot: spot[:2])


def _places(shown: str, truth: str) -> list[int]:
    """Where each character is in the truth, or would be; and then the truth's end."""
    places = []
    for _, start, end, first, last in Levenshtein.opcodes(shown, truth, score_hint=64).as_list():
        places += [min(first + step, last) for step in range(end - start)]
    return [*places, len(truth)]
