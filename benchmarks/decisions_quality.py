"""Seeded simulations of the census's estimate and of triage, against known collections."""

from collections.abc import Iterator

from benchmarks.harness import Row
from tests.simulations.collections import COLLECTIONS, estimates, planned_width, triage_trials


def measure() -> Iterator[Row]:
    for name in COLLECTIONS:
        for count in (30, 100):
            bias, coverage, width = estimates(name, count, "stratified", 1000)
            _, flat_coverage, flat_width = estimates(name, count, "flat", 1000)
            work = f"{name}, {count} pages"
            yield Row(f"{work}: bias", 100 * bias, "% of the error", target="0")
            yield Row(
                f"{work}: coverage", 100 * coverage, "%", "flat", 100 * flat_coverage, "at least 92"
            )
            yield Row(f"{work}: width", 100 * width, "points", "flat", 100 * flat_width, "narrower")
        yield Row(f"{name}: half-width over that planned", planned_width(name, 0.003, 50), "x")
    for name in ("three unlike strata", "a small bad stratum", "heavy tails"):
        for count, share, method in ((500, 0.01, "flat"), (150, 0.05, "stratified")):
            for fitted, trials in ((False, 1000), (True, 400)):
                kept, rate = triage_trials(name, count, share, method, trials, fitted=fitted)
                work = f"{name}, {count} {method}, {share:.0%}{', fitted' * fitted}"
                yield Row(f"{work}: contract kept", 100 * kept, "%", target="at least 95")
                yield Row(f"{work}: passed", 100 * rate, "%")
