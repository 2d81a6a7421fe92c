"""The truth in the part of a reviewer, who sees only what review.json shows."""

import random
from collections.abc import Iterable, Mapping
from string import ascii_lowercase

import Levenshtein


def prose(chance: random.Random, lines: int, letters: str = ascii_lowercase) -> str:
    def word() -> str:
        return "".join(chance.choices(letters, k=chance.randint(2, 8)))

    return "\n".join(" ".join(word() for _ in range(10)) for _ in range(lines))


def misread(text: str, rate: float, chance: random.Random) -> str:
    """With this share of its characters replaced, dropped or followed by another."""
    read = list(text)
    for place in chance.sample(range(len(text)), round(rate * len(text))):
        read[place] = chance.choice(["", *"0123", text[place] + "."])
    return "".join(read)


class Reviewer:
    """`truths` and each of `outputs` are normalised texts, by sample."""

    def __init__(self, truths: Mapping[str, str], outputs: Iterable[Mapping[str, str]]) -> None:
        self._truths, self._outputs = truths, list(outputs)
        self._known: dict[tuple[str, ...], str] = {}

    def answer(self, sample: str, before: str, after: str, readings: Iterable[str]) -> str:
        key = (sample, before, after, *sorted(readings))
        if key not in self._known:
            self._known[key] = self._between(*key)
        return self._known[key]

    def _between(self, sample: str, before: str, after: str, *readings: str) -> str:
        truth = self._truths[sample]
        texts = sorted(
            (output[sample] for output in self._outputs),
            key=lambda text: Levenshtein.distance(text, truth),
        )
        text, reading = next((t, r) for t in texts for r in readings if before + r + after in t)
        stretch = before + reading + after
        start = (text.index(stretch) if after else text.rindex(stretch)) + len(before)
        end = start + len(reading)
        # What the engine lacks at the edges of the reading is within the spaces around it.
        first, last = start - before.endswith(" "), end + after.startswith(" ")
        ends, starts = {}, {}
        for _, a, b, c, d in Levenshtein.opcodes(text, truth):
            for n in range(b - a):
                starts[a + n], ends[a + n] = min(c + n, d), min(c + n + 1, d)
        low = 0 if not before else ends[first] if first < start else starts.get(start, 0)
        high = len(truth) if not after else starts[last - 1] if last > end else starts[end]
        return truth[low:high].strip()
