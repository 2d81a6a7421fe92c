from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say


@click.command()
@click.argument("first", default="e")
@click.argument("second", default="c")
@click.option("--font", metavar="FONT", help="A font file, an installed family or a built-in font.")
@options.settings("A value or distribution of a defect. Without any: small print on a fax.")
@click.option("--count", type=int, default=4000, show_default=True, help="Glyphs of each symbol.")
@options.seed
@options.as_json
def command(first: str, second: str, settings: tuple[str, ...], as_json: bool, **rest: Any) -> None:
    """Bound the error that any engine must make between two symbols, without context.

    \b
      evalkit bayes e c
      evalkit bayes rn m --set size=6 --set blur=1.5 --set "thrs=normal(0.3,0.05)" --set sens=0.1
    """
    from evalkit.jobs.bayes import bayes

    given = {name: value for name, value in rest.items() if value is not None}
    found = bayes(first, second, set=options.single_values(settings), **given)
    if as_json:
        print_json(vars(found))
        return
    say("Defects: " + " ".join(f"{name}={value}" for name, value in found.defects.items()) + "\n")
    rows = [[f"{count:,}", f"{error:.2%}"] for count, error in found.curve.items()]
    print_table(["Glyphs of each", "Nearest-neighbour error"], rows)
    say(f"\nThe least error between {first} and {second} is {found.low:.2%} to {found.high:.2%}.")
    say("An engine that confuses them more often than the upper figure could do better.")
    if not found.settled:
        say("The error is still falling, so the lower figure may be too high: raise --count.")
