"""`evalkit run`."""

from typing import Any

import click

from evalkit.cli import options


@click.command()
@click.argument("source", required=False)
@options.engines
@options.truth
@options.pages
@options.parsing
@options.key_fields
@click.option("--out", type=options.PATH, help="The results folder.  [default: reports/SOURCE]")
@click.option("--text", metavar="FILE", help="Typeset this, or: prose, codes, tables, forms.")
@options.unit
@options.zones
@options.dpi
@options.name_fields
@click.option(
    "--without-truth", is_flag=True, default=None, help="Read images that have no truth, too."
)
@options.rules
@options.encoding
@options.groups
@click.option("--measure", is_flag=True, default=None, help="Measure each image's quality.")
@click.option("--target", type=float, help="Accuracy that counts as working.  [default: 0.95]")
@options.loss
@click.option("--seed", type=int, help="Seed of all random draws.  [default: 0]")
@options.plugins
@options.running
def command(source: str | None, **settings: Any) -> None:
    """Read images with OCR engines, score them and write a report.

    SOURCE is a folder of images or PDFs with their truth, one such file, a manifest or list of
    labels, a study file (TOML) or the name of a ready-made suite. A born-digital PDF needs no
    truth. Flags override the study. With --text, SOURCE may be left out.
    With no truth, give --without-truth and three engines, and their agreement is reported.
    Without --engine, RapidOCR reads.
    The same command again resumes an interrupted run, and reuses what a finished one read.
    """
    from evalkit.running.spares import starting_early

    if not (source or settings["text"]):
        raise click.UsageError("Missing argument 'SOURCE'.")
    study = source or {"datasets": [{"text": settings["text"]}]}
    with starting_early(settings["workers"], settings["memory"]):
        from evalkit.jobs.run import run

        results = run(study, progress=True, **settings)
    from evalkit.cli.leaderboard import print_results

    print_results(results)
