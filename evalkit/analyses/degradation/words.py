"""What sweeps show, in sentences that say no more than their intervals."""

from collections.abc import Sequence

from evalkit.analyses.degradation.harm import Harm, worst_harms
from evalkit.analyses.degradation.naming import span
from evalkit.analyses.degradation.sweeps import Sweep, sweeps
from evalkit.analyses.degradation.views import breaking_points
from evalkit.report.cells import known
from evalkit.report.rows import Row, records
from evalkit.results.run import Run, view
from evalkit.results.totals import ranking
from evalkit.support.wording import bracketed, capitalised, listing, plural, points, with_minus
from evalkit.synthesis.plain import plain_level, plain_name

_MOST_ENGINES, _MOST_DEFECTS, _MOST_RIVALS = 4, 6, 3
WORSE = {
    True: {"falls": "falls under", "under": "under"},
    False: {"falls": "rises over", "under": "over"},
}
"""By whether higher is better."""
_CLAUSES = {
    "breaks": "{falls} {} with {}",
    "misses": "is {under} {} with {}, and perhaps at milder levels too",
    "never breaks": "keeps {} at every level tried of {}",
    "never meets": "is {under} {} at every level of {}",
    "undecided": "may or may not keep {} with {}: that is undecided",
}


def shown(run: Run) -> list[Sweep]:
    alone = {sweep.parameter for sweep in sweeps(run) if not sweep.averaged_over}
    # A parameter's own sweep says more than a grid's average over it.
    return [s for s in sweeps(run) if not s.averaged_over or s.parameter not in alone]


def qualifier(run: Run, sweep: Sweep) -> str:
    """As much, after its defect's name, as tells a sweep from the others."""
    alike = {other.dataset for other in shown(run) if other.parameter == sweep.parameter}
    over = listing(list(map(plain_name, sweep.averaged_over)))
    where = f" in {sweep.dataset}" if len(alike) > 1 else ""
    return where + bracketed(over, "averaged over")


def name_of(run: Run, sweep: Sweep) -> str:
    return plain_name(sweep.parameter) + qualifier(run, sweep)


def target(run: Run) -> str:
    if loss := run.study.loss:
        way = "less" if run.rate.higher_is_better else "plus"
        return f"its clean {run.rate.title} {way} {points(loss)}"
    return run.rate.said(run.target, None)


@view
def _breaks(run: Run) -> list[Row]:
    return records(breaking_points(run))


def sides_of(run: Run, sweep: Sweep, engine: str) -> list[Row]:
    key = *sweep.key, engine
    columns = "dataset", "series", "parameter", "engine"
    return [row for row in _breaks(run) if tuple(row[name] for name in columns) == key]


def headline(run: Run, engine: str, found: Sequence[Harm], tried: int) -> str:
    """Which defect hurts most, and what to keep it to. Not all those `tried` may be measurable."""
    if not (worst := worst_harms(found)):
        return f"No defect is shown to hurt {engine} at the levels tried."
    names = [name_of(run, harm.sweep) for harm in worst]
    if len(worst) == 1 and len(found) == tried:
        hurts, keep = f"{names[0]} hurts {engine}", _keep(run, worst[0].sweep, engine)
        if len(found) > 1:
            return f"At the levels tried, {hurts} most{keep}."
        return f"{capitalised(hurts)}{keep}."
    if len(worst) == tried or len(worst) > _MOST_RIVALS or len(found) < tried:
        surest = name_of(run, max(worst, key=lambda harm: harm.least).sweep)
        return f"{capitalised(surest)} hurts {engine}, but other defects may hurt as much."
    return f"At the levels tried, {listing(names, 'or')} hurts {engine} most."


def _keep(run: Run, sweep: Sweep, engine: str) -> str:
    """The levels within which the whole interval meets the target."""
    sides = [row for row in sides_of(run, sweep, engine) if row["verdict"] != "never breaks"]
    if sweep.averaged_over or {row["verdict"] for row in sides} != {"breaks"}:
        return ""
    limits = []
    for row in sides:
        word, end = ("under", "low") if row["side"] == "above" else ("over", "high")
        limits.append(f"{word} {plain_level(sweep.parameter, row[end])}")
    return f": keep it {listing(limits)}"


def figures(run: Run, engine: str, found: Sequence[Harm]) -> str:
    """The greatest losses, and where they break the engine."""
    losses: list[str] = []
    for harm in found[: min(max(2, len(worst_harms(found))), _MOST_RIVALS)]:
        sweep, (loss, low, high) = harm.sweep, (100 * (n or 0) for n in harm.loss)
        if harm.worst != sweep.clean and loss > 0:
            level, clean = (
                plain_level(sweep.parameter, sweep.levels[n]) for n in (harm.worst, sweep.clean)
            )
            within = with_minus(f"{low:.1f} to {high:.1f}") if known(high - low) else ""
            # Only the first says what its figures are.
            unit = "" if losses else f" points of {run.rate.accuracy_title}"
            bounds = bracketed(within, "" if losses else "95% interval")
            losses.append(
                f"{loss:.1f}{unit}{bounds} as {name_of(run, sweep)} goes from {clean} to {level}"
            )
    lost = f"At worst, {engine} loses {', and '.join(losses)}." if losses else ""
    single = [harm.sweep for harm in worst_harms(found) or found if not harm.sweep.averaged_over]
    return f"{lost} {breaks_of(run, engine, single[:_MOST_RIVALS])}".strip()


def answers(run: Run) -> list[str]:
    """Where the best engines break, in a sentence or two for each."""
    single = [sweep for sweep in shown(run) if not sweep.averaged_over]
    best = ranking(run)[:_MOST_ENGINES]
    return [said for label in best if (said := breaks_of(run, label, single))]


def breaks_of(run: Run, engine: str, some: Sequence[Sweep]) -> str:
    said: dict[str, list[str]] = {kind: [] for kind in _CLAUSES}
    for sweep in some:
        for kind, limits in _claims(sides_of(run, sweep, engine)).items():
            defect = f"{plain_name(sweep.parameter)} {' or '.join(filter(None, limits))}"
            said[kind].append(defect.strip() + qualifier(run, sweep))
    words = WORSE[run.rate.higher_is_better]
    clauses = [
        _CLAUSES[kind].format(target(run), _some(names), **words)
        for kind, names in said.items()
        if names
    ]
    return f"{engine} {'. It '.join(clauses)}." if clauses else ""


def _claims(sides: list[Row]) -> dict[str, list[str]]:
    """What a sweep shows: for each of the `_CLAUSES` that applies, the levels to name in it."""
    if (verdicts := {side["verdict"] for side in sides}) in ({"never breaks"}, {"never meets"}):
        return {verdicts.pop(): []}
    claims: dict[str, list[str]] = {}
    for side in sides:
        way, name = side["side"], side["parameter"]
        near, far = (side["low"], side["high"])[:: 1 if way == "above" else -1]
        if side["verdict"] == "breaks":
            bounds = span(name, side["low"], side["high"])
            claims.setdefault("breaks", []).append(
                f"{way} {plain_level(name, side['level'])} ({bounds})"
            )
        elif side["verdict"] == "undecided":
            kind, level = ("misses", far) if known(far) else ("undecided", near)
            limit = f"{way} {plain_level(name, level)}" if known(level) else ""
            claims.setdefault(kind, []).append(limit)
    return claims


def _some(names: list[str]) -> str:
    if (more := len(names) - _MOST_DEFECTS) > 0:
        names = [*names[:_MOST_DEFECTS], plural(more, "more defect")]
    return listing(names)
