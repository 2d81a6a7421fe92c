"""The angle of the lines of text, from the way the feet of characters line up."""

import numpy as np

from evalkit.stats.arrays import Array

WIDEST = 20.0
"""The largest skew that is looked for, in degrees."""
_PASSES = ((2, 2, 1000), (12, 1, 4000))
"""Coarse, then fine: rows to a text height, the lowest row in pixels, and the most points."""
_FEWEST_STEPS, _MOST_STEPS = 20, 400


def skew(x: Array, y: Array, text_height: float) -> float:
    """Degrees anticlockwise at which the points fall into the sharpest rows."""
    x = x - x.mean()
    best, span = 0.0, WIDEST
    for rows, lowest, most in _PASSES:
        row_height = max(text_height / rows, lowest)
        # One step moves the ends of a line by less than a row.
        step = min(np.degrees(row_height / max(np.ptp(x), 1)), span / _FEWEST_STEPS)
        turns = np.arange(1, min(span / step, _MOST_STEPS) + 1) * max(step, span / _MOST_STEPS)
        # Nearest first, so that a tie goes to the smaller angle.
        angles = best + np.append(0, np.column_stack([turns, -turns]))
        chosen = slice(None, None, len(x) // most + 1)
        sharpness = _sharpness(x[chosen] / row_height, y[chosen] / row_height, np.radians(angles))
        best, span = float(angles[np.argmax(sharpness)]), 2 * turns[0]
    return best


def _sharpness(x: Array, y: Array, angles: Array) -> Array:
    rows = np.outer(np.sin(angles), x) + np.outer(np.cos(angles), y)
    thirds = (3 * (rows - rows.min())).astype(np.intp)
    size = int(thirds.max()) + 3
    thirds += size * np.arange(len(angles))[:, None]
    counts = np.bincount(thirds.ravel(), minlength=size * len(angles))
    # Rows that overlap by thirds leave no angle favoured by where their limits fall.
    smooth = np.convolve(counts, [1, 2, 3, 2, 1], "same")
    return np.asarray((counts * smooth).reshape(-1, size).sum(axis=1))
