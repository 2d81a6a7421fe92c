"""Reports in the layout of ISRI's `accuracy`, `wordacc` and `editop`, which its tools can read."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from evalkit.scoring.tables import LONGEST_MOVE, Row, Tables, totals
from evalkit.scoring.zoning import Zoning

_HEADER = "   Count   Missed   %Right"
# ISRI's tools read lines into buffers of a fixed size, and words into tables of one.
_CONFUSION_BYTES = 24
_LONGEST_WORD = 50


def character_report(tables: Tables) -> str:
    classes, operations = tables.rows("classes"), tables.rows("operations")
    (marks,) = tables.rows("marks")
    characters, missed = totals(classes)
    errors, unmarked = operations[2]["errors"], operations[1]["errors"]
    marked = marks["reject_characters"] + marks["suspect_markers"]
    keys = ("insertions", "substitutions", "deletions", "errors")
    return _report(
        "Accuracy",
        [
            _line("Characters", characters),
            _line("Errors", errors),
            f"{_percent(characters - errors, characters)}%  Accuracy",
        ],
        [
            _line("Reject Characters", marks["reject_characters"]),
            _line("Suspect Markers", marks["suspect_markers"]),
            _line("False Marks", marks["false_marks"]),
            f"{_percent(marked, characters)}%  Characters Marked",
            f"{_percent(characters - unmarked, characters)}%  Accuracy After Correction",
        ],
        [
            "     Ins    Subst      Del   Errors",
            *(_line(row["kind"].title(), *(row[key] for key in keys)) for row in operations),
        ],
        [_HEADER, *_tallies(classes, "class", "{}"), _tally("Total", characters, missed)],
        _confusions(tables.rows("confusions")),
        _unless_empty(
            [_HEADER],
            (
                _tally(f"{{{_shown(row['character'])}}}", row["count"], row["missed"])
                for row in tables.rows("characters")
            ),
        ),
    )


def word_report(tables: Tables) -> str:
    words = tables.rows("words")
    count, missed = totals(words)
    stopwords = [row for row in words if row["stopword"]]
    others = [row for row in words if not row["stopword"]]
    return _report(
        "Word Accuracy",
        [
            _line("Words", count),
            _line("Misrecognized", missed),
            f"{_percent(count - missed, count)}%  Accuracy",
        ],
        _with_total("Stopwords", tables.rows("stopwords"), "length"),
        _with_total("Non-stopwords", tables.rows("non_stopwords"), "length"),
        _with_total("Distinct Non-stopwords", tables.rows("distinct_words"), "occurs"),
        _unless_empty(
            ["Phrases", f"{_HEADER}   Length"], _tallies(tables.rows("phrases"), "length", "{:>6}")
        ),
        _unless_empty(["Stopwords", f"{_HEADER}   "], _tallies(stopwords, "word", "{}")),
        _unless_empty(["Non-stopwords", f"{_HEADER}   "], _tallies(others, "word", "{}")),
    )


def zoning_report(zoning: Zoning) -> str:
    moves: Counter[int] = Counter()
    for length, n in zoning.move_lengths.items():
        moves[min(length, LONGEST_MOVE)] += n
    return _report(
        "Edit Operation",
        [
            _line("Insertions", zoning.insertions),
            _line("Deletions", zoning.deletions),
            _line("Moves", zoning.moves),
        ],
        _unless_empty(
            ["Moves", "   Count   Length"],
            (f"{n:8} {length:8}" for length, n in sorted(moves.items())),
        ),
    )


def _report(kind: str, *blocks: list[str]) -> str:
    # The tools know a report by its title.
    title = f"ocreval {kind} Report Version 7.0"
    body = "\n\n".join("\n".join(block) for block in blocks if block)
    return f"{title}\n{'-' * len(title)}\n{body}\n"


def _unless_empty(header: list[str], lines: Iterable[str]) -> list[str]:
    block = [*header, *lines]
    return block if len(block) > len(header) else []


def _with_total(title: str, rows: list[Row], key: str) -> list[str]:
    shown = [row for row in rows if key != "length" or row[key] <= _LONGEST_WORD]
    lines = _tallies(shown, key, "{:>6}")
    return [title, f"{_HEADER}   {key.title()}", *lines, _tally(" Total", *totals(rows))]


def _confusions(rows: list[Row]) -> list[str]:
    errors: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for row in rows:
        key = f"{{{_shortened(row['truth'])}}}-{{{_shortened(row['output'])}}}"
        errors[key] += row["errors"]
        marked[key] += row["marked"]
    keys = sorted(errors, key=lambda key: (-errors[key], -marked[key], key))
    header = "  Errors   Marked   Correct-Generated"
    return _unless_empty([header], (_line(key, errors[key], marked[key]) for key in keys))


def _tallies(rows: list[Row], key: str, label: str) -> list[str]:
    return [_tally(label.format(row[key]), row["count"], row["missed"]) for row in rows]


def _tally(label: str, count: int, missed: int) -> str:
    return f"{count:8} {missed:8} {_percent(count - missed, count)}   {label}"


def _line(label: str, *numbers: int) -> str:
    return f"{' '.join([f'{number:8}' for number in numbers])}   {label}"


def _percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:8.2f}" if whole else "  ------"


def _shortened(text: str) -> str:
    if len(text) <= _CONFUSION_BYTES and text.isascii() and text.isprintable():
        return text
    kept = ""
    for character in map(_shown, text):
        if len((kept + character).encode()) > _CONFUSION_BYTES:
            return kept + "..."
        kept += character
    return kept


def _shown(character: str) -> str:
    if character == "\n":
        return r"<\n>"
    category = unicodedata.category(character[0])
    if category[0] == "M":
        return "◌" + character
    if category[0] in "LNPS" or category == "Co" or character == " ":
        return character
    return "".join(f"<{ord(c):0{2 if c <= 'ÿ' else 4}X}>" for c in character)
