"""`evalkit cost`."""

from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.decision_tables import contract, print_plan
from evalkit.cli.terminal import print_json, say
from evalkit.errors import EvalkitError


@click.command()
@options.results_folder
@click.option("--keying", type=float, help="Cost of keying one word of running text.")
@click.option("--correction", type=float, help="Cost of correcting one wrong word.")
@click.option("--checking", type=float, help="Cost of checking one word against its image.")
@contract
@click.option(
    "--collection", type=options.EXISTING, help="Results on all pages: price what triage lists."
)
@click.option("--pages", type=int, help="The collection's size, if no census gave it.")
@click.option("--by", metavar="FIELD", help="Choose a method for each value.  [default: strata]")
@click.option(
    "--engine",
    "engines",
    multiple=True,
    metavar="LABEL:KEY=VALUE,...",
    help="An engine's role, training, markup, page_price, input_price or output_price.",
)
@click.option("--study", type=options.EXISTING, help="Take [costs] from this file.")
@click.option("--out", type=options.PATH, help="Page with the chart.  [default: RESULTS/cost.html]")
@options.workers
@options.as_json
def command(
    results: Path, engines: tuple[str, ...], out: Path | None, as_json: bool, **settings: Any
) -> None:
    """Price keying against OCR by each engine of RESULTS, for the whole collection.

    Flags override the study's [costs]. Without a contract, every page is checked.
    """
    from evalkit.analyses.cost.views import plan_summary
    from evalkit.jobs.cost import PAGE, cost

    out = out or (None if as_json else results / PAGE)
    plan = cost(results, engines=_engine_costs(engines), out=out, progress=True, **settings)
    if as_json:
        print_json(plan_summary(plan))
    else:
        print_plan(plan)
        say(f"Cost plan: {out}")


def _engine_costs(given: tuple[str, ...]) -> dict[str, dict[str, str]]:
    engines: dict[str, dict[str, str]] = {}
    for spec in given:
        label, _, keys = spec.rpartition(":")
        pairs = [pair.partition("=") for pair in keys.split(",")]
        if not label or not all(equals for _, equals, _ in pairs):
            example = "tuned:role=style-specific,training=2%"
            raise EvalkitError(f"write --engine as LABEL:KEY=VALUE,..., such as {example}")
        own = engines.setdefault(label, {})
        own |= {key.strip().replace("-", "_"): value.strip() for key, _, value in pairs}
    return engines
