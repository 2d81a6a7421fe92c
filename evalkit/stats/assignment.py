"""Pairing two lists, one to one."""

from evalkit.stats.arrays import Floats


def best_pairs(gains: Floats) -> list[tuple[int, int]]:
    """As many (row, column) pairs as there can be, with the greatest sum."""
    if not gains.size:
        return []
    # Usually each row's best is its own, and SciPy takes a quarter of a second to import.
    if len(set(best := gains.argmax(1).tolist())) == len(gains):
        return list(enumerate(best))
    if len(set(best := gains.argmax(0).tolist())) == gains.shape[1]:
        return sorted((row, column) for column, row in enumerate(best))
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(gains, maximize=True)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
