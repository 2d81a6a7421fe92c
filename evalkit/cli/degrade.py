from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import say


@click.command()
@click.argument("image", type=options.EXISTING)
@click.argument("result", type=options.PATH)
@options.settings(
    "A value or distribution of a parameter; see `evalkit defects`. Repeat it for several."
)
@options.pages
@options.seed
@click.option("--dpi", type=float, help="The image's resolution.  [default: the file's]")
@click.option("--verso", type=options.EXISTING, help="A scan of the back of the leaf, for bleed.")
@options.plugins
@click.option("--overwrite", is_flag=True, help="Replace RESULT even if evalkit did not make it.")
def command(
    image: Path, result: Path, settings: tuple[str, ...], plugins: tuple[str, ...], **rest: Any
) -> None:
    """Apply defects to IMAGE, which may be a PDF, and write RESULT.

    \b
      evalkit degrade page.png worse.png --set blur=1.5 --set thrs=0.4
    """
    from evalkit.jobs.degrade import degrade_file
    from evalkit.synthesis.plugins import load_plugins

    load_plugins(plugins)
    for path in degrade_file(image, result, set=options.single_values(settings), **rest):
        say(f"Wrote {path}")
