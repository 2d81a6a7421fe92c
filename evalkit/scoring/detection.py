"""Detected words or lines against the true ones, at the level of the truth."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evalkit.records import Shape
from evalkit.scoring.fates import Fates, fates_of
from evalkit.scoring.outlines import (
    MOST,
    Outline,
    Overlaps,
    coincide,
    enclosing,
    maximum_matching,
    overlaps,
    shared_area,
)

_PHRASES_AMONG_WORDS = 0.1
"""A truth of words has a few boxes with a space in them, such as "St Paul"."""
_WIDEST_SPACE = 1.5
"""Between two words of a line, in heights of a word."""

Spelling = Callable[[str], str]


@dataclass(slots=True)
class Detected:
    wanted: int
    given: int
    found: int
    read: int
    """Found, and with the right text."""
    fates: Fates


_NOTHING = Detected(0, 0, 0, 0, [])


def detected(truth: Sequence[Outline], output: Sequence[Outline], spelt: Spelling) -> Detected:
    """`spelt` gives a text as it is compared."""
    shared = overlaps(truth, output)
    cared = [each for each in truth if not each.shape.ignored]
    of_lines = _NOTHING
    settled: set[int] = set()
    covered: set[int] = set()
    if worded := [each.shape.text for each in output if each.shape.text]:
        texts = [each.shape.text for each in cared if each.shape.text]
        true_lines = sum(map(_is_phrase, texts)) > _PHRASES_AMONG_WORDS * len(texts)
        given_lines = any(map(_is_phrase, worded))
        if true_lines and not given_lines:
            output = _as_lines(truth, output, shared)
            shared = overlaps(truth, output)
        elif texts and given_lines and not true_lines:
            of_lines, settled, covered = _as_words(truth, output, shared, spelt)
            shared = {
                e: a for e, a in shared.items() if e[0] not in covered and e[1] not in settled
            }
    edges = []
    for (row, column), area in shared.items():
        if truth[row].shape.ignored:
            if area > MOST * output[column].area:
                settled.add(column)
        elif coincide(truth[row], output[column], area):
            edges.append((row, column))
    if settled:
        edges = [edge for edge in edges if edge[1] not in settled]
    right = [
        (row, column)
        for row, column in (edges if worded else ())
        if (text := output[column].shape.text)
        and (text == truth[row].shape.text or spelt(text) == spelt(truth[row].shape.text))
    ]
    matches = maximum_matching(edges)
    return Detected(
        len(cared),
        len(output) - len(settled) + of_lines.given,
        len(matches) + of_lines.found,
        len(maximum_matching(right)) + of_lines.read,
        fates_of(truth, output, matches, settled, covered) + of_lines.fates,
    )


def _is_phrase(text: str) -> bool:
    return " " in text.strip()


def _owners(shared: Overlaps, parts: Sequence[Outline]) -> dict[int, int]:
    """For each part (a column) that lies within a whole (a row), the one that has most of it."""
    largest_last = sorted(shared.items(), key=lambda item: item[1])
    return {part: whole for (whole, part), area in largest_last if area > MOST * parts[part].area}


def _as_lines(
    lines: Sequence[Outline], words: Sequence[Outline], shared: Overlaps
) -> list[Outline]:
    """The words within a true line become one detection, and so does each run of the others."""
    owners = _owners(shared, words)
    within: dict[int, list[Outline]] = defaultdict(list)
    runs: list[list[Outline]] = []
    for place, word in enumerate(words):
        owner = owners.get(place)
        if owner is not None and not any(_repeats(word, other) for other in within[owner]):
            within[owner].append(word)
        elif runs and _follows(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [
        enclosing(group, Shape((), _text_of(group, lines[owner].shape.text)))
        for owner, group in within.items()
    ] + [enclosing(run, Shape((), _text_of(run, ""))) for run in runs]


def _text_of(words: list[Outline], truth: str) -> str:
    """Detectors list words in any order, so they may also be read along the line, either way."""
    across = sorted(words, key=lambda word: word.left)
    texts = [" ".join(word.shape.text for word in order) for order in (words, across, across[::-1])]
    backward = any("\u0590" <= letter <= "\u08ff" for letter in truth)
    return truth if truth == texts[0] else texts[2 if backward else 1]


def _repeats(word: Outline, other: Outline) -> bool:
    return coincide(word, other, shared_area(word, other))


def _follows(before: Outline, word: Outline) -> bool:
    height = max(before.bottom - before.top, word.bottom - word.top)
    gap = max(word.left - before.right, before.left - word.right)
    beside = word.top < (before.top + before.bottom) / 2 < word.bottom
    return beside and -height < gap < _WIDEST_SPACE * height


def _as_words(
    words: Sequence[Outline], lines: Sequence[Outline], shared: Overlaps, spelt: Spelling
) -> tuple[Detected, set[int], set[int]]:
    """A line counts once for each of its words, and finds the true words that fill its outline.

    With the counts come the places of the lines that they cover, and of the words found.
    """
    phrases = {n for n, line in enumerate(lines) if _is_phrase(line.shape.text)}
    turned = {(line, word): area for (word, line), area in shared.items() if line in phrases}
    within: dict[int, list[int]] = defaultdict(list)
    for word, owner in _owners(turned, words).items():
        within[owner].append(word)
    phrases -= {
        line
        for (line, word), area in turned.items()
        if area > MOST * lines[line].area
        and (words[word].shape.ignored or _is_phrase(words[word].shape.text))
    }
    given = found = read = 0
    covered: set[int] = set()
    spare: Fates = []
    for place in sorted(phrases):
        line, inside = lines[place], [words[word] for word in within[place]]
        texts = line.shape.text.split()
        cared = [word.shape.text for word in inside if not word.shape.ignored]
        counted = max(len(texts) - (len(inside) - len(cared)), min(len(texts), len(cared)))
        given += counted
        if cared and _repeats(enclosing(inside, line.shape), line):
            covered.update(word for word in within[place] if not words[word].shape.ignored)
            found += min(len(texts), len(cared))
            read += (Counter(map(spelt, texts)) & Counter(map(spelt, cared))).total()
        elif counted:
            spare.append((line, "false"))
    return Detected(0, given, found, read, spare), phrases, covered
