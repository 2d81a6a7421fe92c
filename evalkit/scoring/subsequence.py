"""Which words of the truth lie outside a longest common subsequence, in linear memory."""

from collections.abc import Sequence
from itertools import accumulate
from operator import add

from rapidfuzz.distance import LCSseq

from evalkit.scoring.alignment import align

_MOST_CELLS = 200_000_000
"""RapidFuzz keeps a bit for each pair of words, so longer texts are halved (Hirschberg)."""

_BLOCK = 8192


def missed_places(truth: Sequence[str], output: Sequence[str]) -> list[int]:
    if len(truth) * len(output) <= _MOST_CELLS or len(truth) < 2:
        return [edit.src_pos for edit in LCSseq.editops(truth, output) if edit.tag == "delete"]
    i, j = _likely_cut(truth, output) or _sure_cut(truth, output)
    later = missed_places(truth[i:], output[j:])
    return missed_places(truth[:i], output[:j]) + [i + place for place in later]


def common_length(truth: Sequence[str], output: Sequence[str], at_least: int) -> int:
    """Knowing that so many words are common narrows the search to a band."""
    # RapidFuzz 3 can answer 0 when the cutoff is the very answer.
    return LCSseq.similarity(truth, output, score_cutoff=max(at_least - 1, 0))


def _likely_cut(truth: Sequence[str], output: Sequence[str]) -> tuple[int, int] | None:
    """The middle of a long match, if it proves to lose nothing."""
    alignment = align(truth, output)
    i, j = alignment.middle()
    before = sum(min(length, i - start) for start, _, length in alignment.matches() if start < i)
    correct = alignment.correct()
    halves = common_length(truth[:i], output[:j], before)
    halves += common_length(truth[i:], output[j:], correct - before)
    return (i, j) if halves == common_length(truth, output, halves) else None


def _sure_cut(truth: Sequence[str], output: Sequence[str]) -> tuple[int, int]:
    half = len(truth) // 2
    before = _common_lengths(truth[:half], output)
    after = _common_lengths(truth[half:][::-1], output[::-1])
    totals = list(map(add, before, reversed(after)))
    return half, totals.index(max(totals))


def _bit_masks(units: Sequence[str]) -> dict[str, int]:
    """For each distinct unit, an integer with a bit set wherever it occurs."""
    masks: dict[str, int] = {}
    for place, unit in enumerate(units):
        masks[unit] = masks.get(unit, 0) | 1 << place
    return masks


def _common_lengths(truth: Sequence[str], output: Sequence[str]) -> list[int]:
    """The length of the longest subsequence that the truth shares with each prefix of output."""
    gains: list[bool] = []
    carries = [0] * len(truth)
    for start in range(0, len(output), _BLOCK):
        block = output[start : start + _BLOCK]
        masks, width = _bit_masks(block), len(block)
        level = full = (1 << width) - 1
        for i, word in enumerate(truth):
            found = level & masks.get(word, 0)
            if found or carries[i]:
                total = level + (found + carries[i])
                carries[i] = total >> width
                level = (total | (level ^ found)) & full
        gains += [bit == "0" for bit in reversed(f"{level:0{width}b}")]
    return list(accumulate(gains, initial=0))
