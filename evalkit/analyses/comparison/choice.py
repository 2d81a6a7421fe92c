"""Which engine to choose, in a sentence, and the figures behind it."""

from evalkit.analyses.comparison.views import compare
from evalkit.report.cells import interval, known, number, percent
from evalkit.report.rows import records
from evalkit.results.run import Run
from evalkit.results.totals import POOR, judged, ranking, sources_called, spelt_out, totals
from evalkit.results.verdict import withheld
from evalkit.support.wording import bracketed, listing, plural

_MOST_NAMED = 4
_ROUGH = 0.2
"""An interval this wide leaves the figure itself saying little."""


def choice(run: Run, *, advise: bool) -> tuple[str, str]:
    """Without `advise`, the choice is another section's, and this only says who is ahead."""
    best, *rivals = ranking(run)
    rates = {label: total.rates[run.rate.name] for label, total in totals(run).items()}
    if (value := rates[best].value) is None:
        return "The engines cannot be ranked.", f"No {run.noun} has a {spelt_out(run.rate)}."
    figure, bounds = f"{percent(value)} {spelt_out(run.rate)}", interval(rates[best])
    on = f"on {plural(len(judged(run)), run.noun)}" + bracketed(bounds, "95% interval")
    if why := withheld(run):
        return "Do not act on these figures yet.", f"{why} As scored, {best} has {figure} {on}."
    if not rivals and (rates[best].high or 0) - (rates[best].low or 0) > _ROUGH:
        headline = f"How well {best} reads is only roughly known."
        return headline, f"It has {figure} {on}{_errors(run, best)}."
    if not rivals:
        return f"{best} reads with {figure}.", f"That is {on}{_errors(run, best)}."
    if tied := [label for label in rivals if rates[label].value == value]:
        return f"{_named([best, *tied])} tie for first place.", f"Each has {figure} {on}."
    leads = [pair for pair in records(compare(run)) if pair["engine"] == best]
    # It is best only if it is shown to be ahead of every other engine.
    close = [pair for pair in leads if not pair["different"]]
    lead = (close or leads)[0]
    its_lead = f"lead over {lead['other']} ({percent(rates[lead['other']].value)})"
    if close:
        doubt = "could be chance" if known(lead["p"]) else f"cannot be tested on so few {run.noun}s"
        if known(more := lead["more_pages"]):
            doubt += f": about {more:,.0f} more {sources_called(run)} would settle it"
        return (
            f"No clear winner among {_named([best, *(pair['other'] for pair in close)])}."
            if len(close) > 1
            else f"No clear winner between {best} and {lead['other']}.",
            f"{best} leads, with {figure} {on}, but its {its_lead} {doubt}.",
        )
    figures = f"{figure} {on}. Its {its_lead} is too large to be chance."
    if (value if run.rate.higher_is_better else 1 - value) < POOR:
        return f"{best} is best, but no engine does well here.", f"It has {figures}"
    if advise:
        return f"Choose {best}.", f"{best} is best, with {figures}"
    return f"{best} is best.", f"It has {figures}"


def gist(run: Run) -> str:
    best = ranking(run)[0]
    if withheld(run) or (value := totals(run)[best].rates[run.rate.name].value) is None:
        return "There is no verdict yet."
    figure, pairs = f"{percent(value)} {spelt_out(run.rate)}", compare(run)
    if pairs.empty:
        return f"{best} has {figure}."
    if pairs.loc[pairs["engine"] == best, "different"].all():
        return f"{best} is ahead, with {figure}."
    return f"There is no clear winner; {best} has {figure}."


def _named(engines: list[str]) -> str:
    return listing(engines) if len(engines) <= _MOST_NAMED else f"{len(engines)} engines"


def _errors(run: Run, engine: str) -> str:
    if run.rate.name not in ("character_accuracy", "cer"):
        return ""
    errors, size = (int(totals(run)[engine].counts[n]) for n in ("character_errors", "characters"))
    share = f", or about one in {number(size / errors, 2)}" if 0 < 2 * errors < size else ""
    return f": {plural(errors, 'error')} in {plural(size, 'character')}{share}"
