"""Alignment where a wildcard in the truth stands for any one character or none, at no cost.

A character that matches nothing costs exactly one edit in every alignment, whether it is replaced
or deleted. So the best ordinary alignment, without those edits, is the best with wildcards.
"""

from itertools import count

from evalkit.scoring.alignment import Alignment, Edit, align
from evalkit.scoring.rules import WILDCARD


def align_wildcards(truth: str, output: str) -> Alignment:
    """The alignment's truth has what each wildcard stood for in place of it."""
    absent = next(character for character in map(chr, count()) if character not in output)
    resolved = list(truth)
    edits: list[Edit] = []
    uncounted, dropped = [], 0
    for kind, i, j in align(truth.replace(WILDCARD, absent), output).edits:
        if kind == "insert" or truth[i] != WILDCARD:
            edits.append((kind, i - dropped, j))
        elif kind == "replace":
            resolved[i] = output[j]
            uncounted.append(output[j])
        else:
            resolved[i] = ""
            dropped += 1
    return Alignment("".join(resolved), output, edits, "".join(uncounted))
