"""The leaderboard in the terminal."""

from evalkit.cli.decision_tables import print_decisions
from evalkit.cli.review import print_review
from evalkit.cli.terminal import print_table, say, warn
from evalkit.jobs.paths import Stored, as_run
from evalkit.report.cells import ABSENT, percent
from evalkit.report.leaderboard import doubts, leaderboard
from evalkit.results.run import Run
from evalkit.results.totals import on_intervals
from evalkit.support import shell
from evalkit.support.wording import capitalised, listing

_NAMED_PAGES = 3


def print_results(results: Stored) -> None:
    run = as_run(results)
    for remark in run.remarks:
        warn(remark)
    for doubt in doubts(run):
        say(f"{doubt}\n")
    if run.compared:
        header, *rows = leaderboard(run)
        print_table(header, rows)
        _print_structure(run)
        _print_cascade(run)
        say(f"\nRules: {run.rules.signature}")
    if run.untranscribed and (len(run.labels) > 1 or not run.compared):
        _print_agreement(run)
    if run.notes.study.get("map"):
        from evalkit.cli.map_tables import print_map

        print_map(run)
    print_review(run)
    print_decisions(run)
    for caveat in on_intervals(run):
        say(caveat)
    if run.folder:
        say(f"Report: {run.folder / 'index.html'}")


def _print_agreement(run: Run) -> None:
    from evalkit.analyses.agreement import text
    from evalkit.analyses.agreement.views import page_rows

    if run.compared:
        say()
    header, *rows = text.table(run)
    print_table(header, rows)
    said = [text.hint(run), *text.cautions(run)]
    pages = [page for page in page_rows(run)[:_NAMED_PAGES] if page["disagreement"]]
    if pages and len(run.untranscribed) > 1:
        named = [f"{page['sample']} ({percent(page['disagreement'], 1)})" for page in pages]
        said.append(f"Engines differ most on {listing(named)}.")
    folder = shell.quote(run.folder) if run.folder else None
    say("\n".join(["", *said, *text.next_step(run, folder)]))


def _print_cascade(run: Run) -> None:
    # Stored output has no cost, and scoring it must not wait for pandas.
    is_timed = any(read.seconds for reads in run.counted.values() for read in reads)
    if len(run.labels) < 2 or not (is_timed or run.notes.study.get("costs")):
        return
    from evalkit.analyses.cascade.text import advice
    from evalkit.analyses.cascade.views import search

    if (found := search(run)) and found.verdict == "worthwhile":
        say("\n" + " ".join(advice(run, found)))


def _print_structure(run: Run) -> None:
    if not any(sample.truth_file for sample in run.samples.values()):
        return
    from evalkit.analyses.structure.text import answer, main_figures
    from evalkit.analyses.structure.views import offering, subjects

    for measure in (measure for measure in subjects(run) if offering(run, measure)):
        say(f"\n{answer(run, measure)}")
        parts = [found for found in main_figures(run, measure) if found.part]
        if parts and run.rate.name in measure.rates:
            rows = [
                [f.part, *(percent(e.value) for e in f.estimates.values()), f.leader or ABSENT]
                for f in parts
            ]
            print_table([capitalised(measure.part), *run.labels, "Shown to be best"], rows)
