from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_rows, print_table, warn


@click.command("predict")
@click.argument("model", type=options.EXISTING)
@click.argument("source", type=options.EXISTING)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@options.pages
@options.as_json
@options.workers
def command(model: Path, source: Path, as_csv: bool, as_json: bool, **settings: Any) -> None:
    """Predict each page's error with a MODEL from `evalkit fit`, and list the worst first.

    SOURCE is a results folder (see `evalkit run --without-truth`) or, for the weaker model that
    needs no engine, a folder of images or PDFs.
    """
    from evalkit.analyses.prediction.views import WEAK
    from evalkit.jobs.predict import predict
    from evalkit.report.cells import percent

    table = predict(model, source, progress=True, **settings)
    for remark in table.attrs["remarks"]:
        warn(remark)
    if as_json:
        print_json({"pages": table})
    elif as_csv:
        print_rows(table, "csv")
    else:
        rates = ("predicted", "low", "high")
        print_table(
            ["Sample", "Engine", "Model", "Error", "Low", "High", "Unlike the fit in"],
            (
                [row["sample"], row["engine"], row["model"]]
                + [percent(row[rate]) for rate in rates]
                + [row["unlike_in"]]
                for row in table.to_dict("records")
            ),
        )
    if unlike := table.loc[table["unlike"], "sample"].nunique():
        warn(
            f"Unlike the pages of the fit: {unlike:,} of {table['sample'].nunique():,}. "
            "Their predictions and intervals may be far out."
        )
    for row in table[table["model_spearman"] < WEAK].drop_duplicates("engine").to_dict("records"):
        warn(
            f"The {row['model']} model of {row['engine']} ranked held-out pages poorly (Spearman "
            f"{row['model_spearman']:.2f}): go by its intervals, not its order."
        )
