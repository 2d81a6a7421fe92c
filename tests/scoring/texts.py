"""Seeded texts for the property tests."""

import random

PROSE = (
    "The harbour master kept a ledger of every vessel that crossed the bar, with its draught, "
    "cargo and port of origin. On spring tides the larger schooners could reach the inner quay, "
    "but at neaps they lay outside and were unloaded by lighters. Pilots charged by the foot, and "
    "quarrels over soundings filled many pages. When the railway arrived in 1863, coal replaced "
    "timber as the chief import, while slate and barley went out as before. A gale that winter "
    "carried away the old beacon, which nobody thought worth rebuilding until two colliers "
    "grounded within a single week. The trustees then borrowed enough for a stone tower, a "
    "keeper's cottage and a bell to be rung by hand whenever fog hid the far shore."
)


def jumble(rng, alphabet, longest):
    return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))


def misread(text, rate, seed=0, wrong="aceilnorstu.,"):
    rng = random.Random(seed)
    return "".join(
        rng.choice(["", rng.choice(wrong), c + rng.choice(wrong)]) if rng.random() < rate else c
        for c in text
    )


def replay(alignment):
    """The output that an alignment's edits make of its truth."""
    result, done = [], 0
    for kind, i, j in alignment.edits:
        result += alignment.truth[done:i]
        done = i + (kind != "insert")
        if kind != "delete":
            assert j == len(result)
            result.append(alignment.output[j])
    return "".join([*result, *alignment.truth[done:]])
