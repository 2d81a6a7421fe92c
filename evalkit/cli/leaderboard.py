"""The leaderboard in the terminal."""

from evalkit.cli.decision_tables import print_decisions
from evalkit.cli.terminal import print_table, say, warn
from evalkit.jobs.paths import Stored, as_run
from evalkit.report.leaderboard import doubts, leaderboard
from evalkit.results.totals import on_intervals


def print_results(results: Stored) -> None:
    run = as_run(results)
    for remark in run.remarks:
        warn(remark)
    for doubt in doubts(run):
        say(f"{doubt}\n")
    if run.compared:
        header, *rows = leaderboard(run)
        print_table(header, rows)
        say(f"\nRules: {run.rules.signature}")
    if (run.notes.study).get("map"):
        from evalkit.cli.map_tables import print_map

        print_map(run)
    print_decisions(run)
    for caveat in on_intervals(run):
        say(caveat)
    if run.folder:
        say(f"Report: {run.folder / 'index.html'}")
