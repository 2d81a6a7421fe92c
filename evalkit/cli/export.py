"""`evalkit export`."""

from pathlib import Path

import click

from evalkit.cli import options


@click.command()
@options.results_folder
@click.option(
    "--format", "form", type=click.Choice(["csv", "jsonl"], case_sensitive=False), default="csv"
)
@click.option("--texts", is_flag=True, help="Add the truth, the output and any failure's message.")
@click.option("--draft", type=options.PATH, metavar="DIR", help="Write drafts of truth there.")
def command(results: Path, form: str, texts: bool, draft: Path | None) -> None:
    """Print one row for each sample and engine, with its counts, defects and metadata.

    With --draft, write instead the engines' vote on each sample without truth, to be corrected.
    """
    from evalkit.cli.terminal import print_rows, say
    from evalkit.jobs.draft import write_drafts
    from evalkit.jobs.report import load
    from evalkit.support.wording import plural

    if draft:
        if texts or form != "csv":
            raise click.UsageError("--draft writes text files, and takes no --texts or --format.")
        say(
            f"Wrote {plural(len(write_drafts(results, draft)), 'draft')} to {draft}. Correct each "
            "against its image and delete its first line: only then does it count as truth."
        )
        return
    print_rows(load(results).export(texts=texts), form)
