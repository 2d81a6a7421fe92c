"""Pair the samples and engines of two runs."""

from collections import defaultdict

from evalkit.results.run import Run
from evalkit.support.wording import first_few, plural


def match_engines(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Each engine with its namesake; one without, with those that are gone, or else with all."""
    gone = [label for label in old if label not in new] or old
    return [(later, earlier) for later in new for earlier in ([later] if later in old else gone)]


def match_samples(old: Run, new: Run) -> tuple[dict[str, str], list[str]]:
    """The earlier name of each later sample that has the same truth, and remarks on the rest."""

    def truth(run: Run, name: str) -> str:
        return new.rules.normalise(run.samples[name].truth or "")

    earlier = set(old.compared)
    shared = {n: n for n in new.compared if n in earlier and truth(old, n) == truth(new, n)}
    # A renamed sample, such as a.tif that became a.png, is known by its truth and defects.
    unmatched: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, run in enumerate((old, new)):
        for name in run.compared:
            if name not in shared:
                key = repr((truth(run, name), sorted(run.samples[name].defects.items())))
                unmatched[key][side].append(name)
    renamed = {to[0]: was[0] for was, to in unmatched.values() if len(was) == len(to) == 1}
    shared |= renamed
    only_old, only_new = earlier - set(shared.values()), set(new.compared) - set(shared)
    redrawn = {
        name
        for name, was in shared.items()
        if (a := old.samples[was]).defects != (b := new.samples[name]).defects
        or (a.defects and a.seed != b.seed)
    }
    kinds = {
        "Left out, as the truth differs between the folders": only_old & only_new,
        "Left out, as only the earlier results have them": only_old - only_new,
        "Left out, as only the later results have them": only_new - only_old,
        "Paired by their truth, as their names differ": set(renamed),
        "Compared, though degraded differently in the two folders": redrawn,
    }
    remarks = [f"{kind}: {_some(names)}." for kind, names in kinds.items() if names]
    return {name: shared[name] for name in new.compared if name in shared}, remarks


def _some(names: set[str]) -> str:
    return f"{plural(len(names), 'sample')} ({first_few(sorted(names))})"
