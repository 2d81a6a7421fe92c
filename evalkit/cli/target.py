from pathlib import Path

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, say, warn


@click.command()
@click.argument("scan", type=options.EXISTING, required=False)
@click.option("--out", type=options.PATH, help="Write the target to this PDF, PNG or TIFF file.")
@click.option("--dpi", type=int, default=1200, show_default=True, help="Of the printer.")
@options.as_json
def command(scan: Path | None, out: Path | None, dpi: int, as_json: bool) -> None:
    """Make a printable test target, or measure a scan of it.

    The measurement has been tested on simulated scans only.

    \b
      evalkit target --out target.pdf
      evalkit target scan-of-target.tif
    """
    if (scan is None) == (out is None):
        raise click.UsageError("give either --out FILE to make the target, or a SCAN of it")
    from evalkit.cli.calibrate import print_parameters
    from evalkit.jobs.target import measure_target, target

    if scan is None:
        assert out
        say(f"Wrote {target(out=out, dpi=dpi)}. Print it at 100%, and scan it as you scan pages.")
        return
    reading = measure_target(scan)
    if as_json:
        parameters = {name: each.to_json() for name, each in reading.parameters.items()}
        print_json(reading._asdict() | {"parameters": parameters})
    else:
        print_parameters(reading.parameters)
        if reading.frame_displacement is not None:
            say(f"The frame's edges alone moved outward by {reading.frame_displacement:.2f} px.")
    if not reading.fits:
        warn(
            "Gaussian blur and one threshold do not fit this scan, so do not rely on these figures."
            " Turn off the scanner's sharpening, adaptive threshold and despeckling."
        )
