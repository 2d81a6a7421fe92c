"""Which words of the truth lie outside a longest common subsequence, in linear memory."""

from collections.abc import Sequence
from itertools import accumulate
from operator import add

from rapidfuzz.distance import LCSseq

_MOST_CELLS = 200_000_000
"""RapidFuzz keeps a bit for each pair of words, so longer texts are halved (Hirschberg)."""

_BLOCK = 8192


def missed_places(truth: Sequence[str], output: Sequence[str]) -> list[int]:
    if len(truth) * len(output) <= _MOST_CELLS or len(truth) < 2:
        return [i for kind, i, _ in LCSseq.editops(truth, output).as_list() if kind == "delete"]
    half = len(truth) // 2
    before = _common_lengths(truth[:half], output)
    after = _common_lengths(truth[half:][::-1], output[::-1])
    totals = list(map(add, before, reversed(after)))
    cut = totals.index(max(totals))
    later = missed_places(truth[half:], output[cut:])
    return missed_places(truth[:half], output[:cut]) + [half + i for i in later]


def bit_masks(units: Sequence[str]) -> dict[str, int]:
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
        masks, width = bit_masks(block), len(block)
        level = full = (1 << width) - 1
        for i, word in enumerate(truth):
            found = level & masks.get(word, 0)
            if found or carries[i]:
                total = level + (found + carries[i])
                carries[i] = total >> width
                level = (total | (level ^ found)) & full
        gains += [bit == "0" for bit in reversed(f"{level:0{width}b}")]
    return list(accumulate(gains, initial=0))
