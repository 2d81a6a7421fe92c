"""The leaderboard in the terminal."""

from evalkit.cli.decisions import print_decisions
from evalkit.cli.terminal import print_table, say, warn
from evalkit.report.caveats import caveats
from evalkit.report.cells import interval, percent
from evalkit.results.run import Run
from evalkit.results.totals import missing_intervals, ranking, totals

_HEADER = (
    *("Engine", "Samples", "Failed", "Characters", "Errors", "Accuracy", "95% interval"),
    *("Word accuracy", "CER", "WER"),
)


def print_results(run: Run) -> None:
    for remark in run.remarks:
        warn(remark)
    if run.compared:
        print_table(_HEADER, (_row(run, label) for label in ranking(run)))
        say(f"\nRules: {run.rules.signature}")
    if (run.note("study") or {}).get("map"):
        from evalkit.cli.competency import print_map

        print_map(run)
    print_decisions(run)
    for caveat in missing_intervals(run) + caveats(run):
        say(caveat)
    if run.folder:
        say(f"Report: {run.folder / 'index.html'}")


def _row(run: Run, label: str) -> list[str]:
    total = totals(run)[label]
    tallies = total.samples, total.failed, total.counts.characters, total.counts.character_errors
    accuracy = total.rates["character_accuracy"]
    return [
        label,
        *(f"{count:,}" for count in tallies),
        percent(accuracy.value),
        interval(accuracy) or "–",
        *(percent(total.rates[name].value) for name in ("word_accuracy", "cer", "wer")),
    ]
