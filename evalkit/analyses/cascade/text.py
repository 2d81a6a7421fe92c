"""The cascade in words, for the report and the terminal."""

from evalkit.analyses.cascade.signals import SIGNALS
from evalkit.analyses.cascade.stats import COST, FOLDS, LEAST_SAVING, Rule, error_rate, frontier
from evalkit.analyses.cascade.views import Search
from evalkit.records import Estimate
from evalkit.report.cells import duration, interval, number, percent
from evalkit.results.run import Run
from evalkit.results.totals import sources_called
from evalkit.stats.intervals import complement
from evalkit.support.wording import capitalised


def _at_cost(found: Search, cost: float | None) -> str:
    is_time = found.cost_unit == "seconds"
    return f"in {duration(cost)}" if is_time else f"at a price of {number(cost)}"


def spending(found: Search) -> str:
    return "time" if found.cost_unit == "seconds" else "price"


def advice(run: Run, found: Search) -> list[str]:
    """What to do, what comes of it, and the rule."""
    best, unit = found.best, run.noun
    assert best
    cheap, dear, signal, threshold = best.rule
    first, second = found.engines[cheap], found.engines[dear]
    top = best.rivals[-1]
    doubt = f"fails or gives no {SIGNALS[signal].argument}"
    if threshold:
        doubt += f", or {SIGNALS[signal].title} is under {threshold:g}"
    ours, theirs = _at_cost(found, best.cost.value), _at_cost(found, found.alone[top, COST])
    rival = run.rate.figure(1 - float(error_rate(found.alone[top])), 1)
    aim = "For the fewest errors"
    if (best.cost.value or 0) < found.alone[top, COST]:
        aim = "To save time" if found.cost_unit == "seconds" else "To save money"
    return [
        f"{aim}, read every {unit} with {first}, and the doubtful ones again with {second}.",
        f"That gives {_accuracy(run, best.accuracy)} {ours} a {unit}, against {rival} {theirs} for "
        f"{found.engines[top]} alone. Of {unit}s that had no part in choosing the rule, "
        f"{percent(best.sent.value, 0)} were read again.",
        f"A {unit} is doubtful if {first} {doubt}.",
    ]


def _accuracy(run: Run, accuracy: Estimate) -> str:
    rate = accuracy if run.rate.higher_is_better else complement(accuracy)
    figure, bounds = f"{percent(rate.value, 1)} {run.rate.title}", interval(rate, 1)
    return f"{figure} ({bounds})" if bounds else figure


def why_not(run: Run, found: Search) -> list[str]:
    loses = found.best and (found.best.gain.high or 0) < 0
    fares = "reads worse than" if loses else "is not shown to beat"
    cheapest = found.engines[frontier(found.alone)[0]]
    cheaper = "faster" if found.cost_unit == "seconds" else "cheaper"
    yardstick = f"one engine, or a random split between two, for the same {spending(found)}"
    reasons = {
        "too few pages": f"judging that takes at least {FOLDS} different {sources_called(run)}",
        "withheld": "the ranking of the engines is itself in doubt",
        "cheapest is best": f"here no engine is {cheaper} or more accurate than {cheapest}",
        "could be chance": f"it {fares} {yardstick}",
        "small gain": f"it avoids under {LEAST_SAVING:.0%} of the errors of {yardstick}",
    }
    return [
        f"Sending one engine's doubtful {run.noun}s to a second is not advised.",
        f"{capitalised(reasons[found.verdict])}.",
    ]


def rule_code(rule: Rule) -> str:
    _, _, argument, expression = SIGNALS[rule.signal]
    lines = [f"def is_doubtful({argument}):"]
    if argument == "text":
        lines.append('text = "".join(text.split())')
    lines += [f"if not {argument}:", "    return True", f"return {expression} < {rule.threshold:g}"]
    return "\n    ".join(lines)
