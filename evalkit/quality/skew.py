"""The angle of the lines of text, from the way the feet of characters line up."""

import numpy as np

from evalkit.quality.ink import Array

WIDEST = 20.0
"""The largest skew that is looked for, in degrees."""


def skew(x: Array, y: Array, text_height: float) -> float:
    """Degrees anticlockwise at which the points fall into the sharpest rows."""
    x = x - x.mean()
    best, reach = 0.0, WIDEST
    for row_height, most in ((max(text_height / 2, 2), 1000), (max(text_height / 12, 1), 4000)):
        # One step moves the ends of a line by less than a row.
        step = min(np.degrees(row_height / max(np.ptp(x), 1)), reach / 20)
        turns = np.arange(1, min(reach / step, 400) + 1) * max(step, reach / 400)
        # Nearest first, so that a tie goes to the smaller angle.
        angles = best + np.append(0, np.column_stack([turns, -turns]))
        chosen = slice(None, None, len(x) // most + 1)
        sharpness = _sharpness(x[chosen] / row_height, y[chosen] / row_height, np.radians(angles))
        best, reach = float(angles[np.argmax(sharpness)]), 2 * turns[0]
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
