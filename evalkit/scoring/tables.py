"""ISRI's tables, for one score or the sum of many. Each is tallied when first asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from evalkit.errors import EvalkitError, unknown
from evalkit.scoring.classes import character_class, class_rank
from evalkit.scoring.pair import Pair
from evalkit.scoring.rules import Rules
from evalkit.scoring.tallies import CharacterTallies, WordTallies
from evalkit.scoring.zoning import Zoning
from evalkit.support.lazy import lazy

Row = dict[str, Any]

TABLES = (
    *("operations", "classes", "characters", "groups", "confusions", "marks"),
    *("words", "word_kinds", "stopwords", "non_stopwords", "distinct_words", "phrases"),
    *("distribution", "zoning", "zoning_cost"),
)
LONGEST_PHRASE = 8
MOST_OCCURRENCES = 10
LONGEST_MOVE = 100


K = TypeVar("K", str, int)


def sum_tables(scores: Iterable[Pair]) -> Tables:
    pairs = list(scores)
    rules = pairs[0].rules if pairs else Rules()
    if any(pair.rules is not rules and pair.rules != rules for pair in pairs):
        raise EvalkitError("scores made under different rules cannot be added up")
    return Tables(pairs, rules)


class Tables:
    def __init__(self, pairs: Iterable[Pair], rules: Rules) -> None:
        """`pairs` is gone through once for each of the tallies that is asked for and not set."""
        self.pairs, self.rules = pairs, rules

    def __add__(self, other: Tables) -> Tables:
        return sum_tables([*self.pairs, *other.pairs])

    def __radd__(self, start: int) -> Tables:
        return self if start == 0 else NotImplemented

    def rows(self, name: str, groups: Mapping[str, str] | None = None) -> list[Row]:
        """One of `TABLES`. For "groups", `groups` gives the characters of each by its name."""
        if name not in TABLES:
            raise unknown("table", name, TABLES)
        if name == "groups":
            return [self._group(group, members) for group, members in (groups or {}).items()]
        table: Callable[[], list[Row]] = getattr(self, f"_{name}")
        return table()

    @lazy
    def zoning(self) -> Zoning:
        return sum((pair.zoning for pair in self.pairs), Zoning())

    @lazy
    def of_characters(self) -> CharacterTallies:
        tallies = CharacterTallies()
        for pair in self.pairs:
            tallies.add(pair)
        return tallies

    @lazy
    def of_words(self) -> WordTallies:
        tallies = WordTallies()
        for pair in self.pairs:
            tallies.add(pair)
        return tallies

    def _operations(self) -> list[Row]:
        keys = ("insertions", "substitutions", "deletions", "errors")
        rows = {kind: dict.fromkeys(keys, 0) for kind in ("marked", "unmarked", "total")}
        for (_, _, marked, wanted, given), n in self.of_characters.confusions.items():
            both = min(wanted, given)
            for row in rows["marked" if marked else "unmarked"], rows["total"]:
                row["insertions"] += n * (wanted - both)
                row["substitutions"] += n * both
                row["deletions"] += n * (given - both)
                row["errors"] += n * max(wanted, given)
        return [{"kind": kind, **row} for kind, row in rows.items()]

    def _classes(self) -> list[Row]:
        rows = _rows(
            "class", self.of_characters.characters, self.of_characters.missed, character_class
        )
        return sorted(rows, key=lambda row: class_rank(row["class"]))

    def _characters(self) -> list[Row]:
        return _rows("character", self.of_characters.characters, self.of_characters.missed, str)

    def _group(self, name: str, members: str) -> Row:
        # Normalising would drop white space, which may be the very thing asked about.
        chosen = {character for character in members if character.isspace()}
        for token in members.split():
            chosen.update(self.rules.characters(self.rules.normalise(token)))
        tally = self.of_characters
        count, missed = (sum(side[c] for c in chosen) for side in (tally.characters, tally.missed))
        return _row("group", name, count, missed)

    def _confusions(self) -> list[Row]:
        rows: dict[tuple[str, str], Row] = {}
        for (truth, output, marked, wanted, given), n in self.of_characters.confusions.items():
            empty = {"truth": truth, "output": output, "errors": 0, "marked": 0}
            row = rows.setdefault((truth, output), empty)
            row["errors"] += n * max(wanted, given)
            row["marked"] += n * max(wanted, given) * marked
        return sorted(rows.values(), key=lambda r: (-r["errors"], -r["marked"], *r.values()))

    def _marks(self) -> list[Row]:
        tallies = self.of_characters
        characters = tallies.characters.total()
        marked = "reject_characters", "suspect_markers"
        unmarked = self._operations()[1]["errors"]
        return [
            {
                **{key: tallies.marks[key] for key in (*marked, "false_marks")},
                "characters_marked": _share(sum(tallies.marks[key] for key in marked), characters),
                "accuracy_after_correction": _share(characters - unmarked, characters),
            }
        ]

    def _words(self) -> list[Row]:
        rows = _rows("word", self.of_words.words, self.of_words.missed, str)
        return [row | {"stopword": row["word"] in self.rules.listed_words} for row in rows]

    def _word_kinds(self) -> list[Row]:
        kinds = {
            "stopwords": self._stopwords(),
            "non-stopwords": self._non_stopwords(),
            "distinct non-stopwords": self._distinct_words(),
        }
        return [_row("kind", kind, *totals(rows)) for kind, rows in kinds.items()]

    def _stopwords(self) -> list[Row]:
        return self._by_length(stopwords=True)

    def _non_stopwords(self) -> list[Row]:
        return self._by_length(stopwords=False)

    def _by_length(self, *, stopwords: bool) -> list[Row]:
        def length(word: str) -> int:
            wanted = (word in self.rules.listed_words) == stopwords
            return self.rules.word_length(word) if wanted else 0

        rows = _rows("length", self.of_words.words, self.of_words.missed, length)
        return sorted((row for row in rows if row["length"]), key=lambda row: row["length"])

    def _distinct_words(self) -> list[Row]:
        def occurs(n: int) -> str:
            return str(n) if n <= MOST_OCCURRENCES else f">{MOST_OCCURRENCES}"

        return _rows("occurs", self.of_words.distinct, self.of_words.distinct_missed, occurs)

    def _phrases(self) -> list[Row]:
        rows = []
        for length in range(1, LONGEST_PHRASE + 1):
            count, found = (
                sum(n * (words - length + 1) for words, n in runs.items() if words >= length)
                for runs in (self.of_words.pages, self.of_words.found_runs)
            )
            if count:
                rows.append(_row("length", length, count, count - found))
        return rows

    def _distribution(self) -> list[Row]:
        return accuracy_distribution(
            (pair.characters, pair.character_errors) for pair in self.pairs
        )

    def _zoning(self) -> list[Row]:
        return [{key: getattr(self.zoning, key) for key in ("insertions", "deletions", "moves")}]

    def _zoning_cost(self) -> list[Row]:
        return [{"threshold": t, "cost": self.zoning.cost(t)} for t in range(LONGEST_MOVE + 1)]


def accuracy_distribution(pages: Iterable[tuple[int, int]]) -> list[Row]:
    """From each page's characters and errors: the share on pages of at least each accuracy."""
    by_percent: Counter[int] = Counter()
    for characters, errors in pages:
        by_percent[100 * (characters - errors) // (characters or 1)] += characters
    total = by_percent.total()
    return [
        {"accuracy": p / 100, "share": sum(by_percent[q] for q in range(p, 101)) / total}
        for p in range(101 if total else 0)
    ]


def totals(rows: list[Row]) -> tuple[int, int]:
    """The sums of "count" and of "missed"."""
    return sum(row["count"] for row in rows), sum(row["missed"] for row in rows)


def _rows(
    column: str, counts: Counter[K], missed: Counter[K], label: Callable[[K], object]
) -> list[Row]:
    """One row for each label, in the order of the things labelled."""
    sums: dict[object, list[int]] = {}
    for thing, count in sorted(counts.items()):
        if count:
            row = sums.setdefault(label(thing), [0, 0])
            row[0] += count
            row[1] += missed.get(thing, 0)
    return [_row(column, name, *row) for name, row in sums.items()]


def _row(column: str, name: object, count: int, missed: int) -> Row:
    accuracy = _share(count - missed, count)
    return {column: name, "count": count, "missed": missed, "accuracy": accuracy}


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
