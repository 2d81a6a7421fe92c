"""The fewest edits that turn the truth into the output."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

Edit = tuple[str, int, int]
""""replace", "delete" (from the truth) or "insert", then the places in the truth and the output."""

Span = tuple[int, int, int, int]
"""Start and end in the truth, then start and end in the output."""

Match = tuple[int, int, int]
"""Start in the truth, start in the output, and length."""


class Alignment(NamedTuple):
    """Two runs of characters or of words, and the edits between them in order."""

    truth: Sequence[str]
    output: Sequence[str]
    edits: list[Edit]
    uncounted: str = ""
    """The characters that stand in `truth` where it had wildcards."""

    def errors(self) -> list[Span]:
        """Each unbroken run of edits."""
        spans: list[Span] = []
        truth_start = output_start = truth_end = output_end = -1
        for kind, i, j in self.edits:
            if i != truth_end or j != output_end:
                spans.append((truth_start, truth_end, output_start, output_end))
                truth_start, output_start = i, j
            truth_end, output_end = i + (kind != "insert"), j + (kind != "delete")
        spans.append((truth_start, truth_end, output_start, output_end))
        return spans[1:]

    def matches(self) -> Iterator[Match]:
        i = j = 0
        last = (len(self.truth), 0, 0, 0)
        for truth_start, truth_end, _, output_end in (*self.errors(), last):
            if truth_start > i:
                yield i, j, truth_start - i
            i, j = truth_end, output_end

    def middle(self) -> tuple[int, int]:
        """A place to cut both sides: within the longest match near the centre, if there is one."""
        size = len(self.truth)
        centres = ((n, i + n // 2, j + n // 2) for i, j, n in self.matches())
        central = (centre for centre in centres if size < 4 * centre[1] < 3 * size)
        return max(central, default=(0, size // 2, len(self.output) // 2))[1:]

    def unmatched_truth(self) -> list[str]:
        """The units of the truth that were misread or dropped."""
        return [self.truth[i] for kind, i, _ in self.edits if kind != "insert"]

    def unmatched_output(self) -> list[str]:
        return [self.output[j] for kind, _, j in self.edits if kind != "delete"]

    def correct(self) -> int:
        inserted = [kind for kind, _, _ in self.edits].count("insert")
        return len(self.truth) - len(self.uncounted) - len(self.edits) + inserted

    def wrong(self) -> list[bool]:
        """For each unit of the output, whether it is an error."""
        wrong = [False] * len(self.output)
        for kind, _, j in self.edits:
            if kind != "delete":
                wrong[j] = True
        return wrong

    def lost(self) -> int:
        """How many units of the truth are aligned to nothing."""
        return [kind for kind, _, _ in self.edits].count("delete")


def align(truth: Sequence[str], output: Sequence[str], expected: int = 0) -> Alignment:
    # With a hint, time grows with the number of errors rather than the square of the length.
    hint = expected or len(truth) // 40
    edits = Levenshtein.editops(truth, output, score_hint=hint).as_list()
    return Alignment(truth, output, edits)  # type: ignore[arg-type]


def sources(source: str, result: str) -> list[int]:
    """For each code point of a slightly altered text, where in `source` it came from."""
    places: list[int] = []
    i = 0
    for start, end, result_start, result_end in align(source, result).errors():
        places += range(i, start)
        last = max(end - 1, 0)
        places += (min(start + step, last) for step in range(result_end - result_start))
        i = end
    return [*places, *range(i, len(source))]
