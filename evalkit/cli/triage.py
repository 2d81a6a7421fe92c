"""`evalkit triage`."""

from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.decision_tables import contract
from evalkit.cli.terminal import print_json, say, warn


@click.command()
@options.results_folder
@contract
@click.option("--engine", metavar="LABEL", help="Whose output to triage.  [default: the best]")
@click.option(
    "--collection", type=options.EXISTING, help="Results of a run on all pages, or their images."
)
@click.option("--out", type=options.PATH, help="Write a CSV of the pages to check, worst first.")
@options.workers
@options.as_json
def command(results: Path, as_json: bool, **settings: Any) -> None:
    """Choose which pages to check, so that few bad ones are left.

    RESULTS is a run on a sample with truth. The threshold on predicted error passes as many pages
    unseen as the contract allows. Checked pages are taken to be corrected.
    """
    from evalkit.jobs.triage import triage
    from evalkit.report.rows import with_interval

    found = triage(results, progress=True, **settings)
    for remark in found.remarks:
        warn(remark)
    pages = found.collection
    tallies = None if pages is None else {"pages": len(pages), "to_check": len(found.to_check)}
    if as_json:
        print_json(vars(found) | {"collection": tallies})
        return
    over = f"over {100 * found.error:g}% error"
    say(f"Contract for {found.engine}: under {100 * found.share:g}% of pages {over}.")
    figures = {f"Pages {over}, with none checked": found.over_before}
    if found.threshold is None:
        say(f"No triage is possible, so every page must be checked: {found.obstacle}.")
    else:
        say(f"Pass the pages whose predicted error is under {found.threshold:.3%}.")
        figures["Triage rate: pages passed unseen"] = found.triage_rate
        figures[f"Pages still {over}, of all"] = found.over_after
        figures[f"Pages still {over}, of those passed"] = found.over_among_passed
    figures["Character error of the remainder"] = found.remainder_cer
    figures["Word error of the remainder"] = found.remainder_wer
    say(f"\nOn {found.pages:,} transcribed pages, with 95% intervals:")
    for name, estimate in figures.items():
        say(f"  {name:<{max(map(len, figures))}}  {with_interval(estimate)}")
    if found.threshold is not None and (found.over_after.high or 0) >= found.share:
        say("Each page is judged by the others' threshold, so a bound may exceed the contract's.")
    if tallies:
        where = f"They are in {settings['out']}." if settings["out"] else "--out lists them."
        say(f"\nCheck {tallies['to_check']:,} of the {tallies['pages']:,} pages. {where}")
