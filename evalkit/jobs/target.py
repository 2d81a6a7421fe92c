"""Making the printable test target, and measuring a scan of it."""

from pathlib import Path

from PIL import Image

from evalkit.analyses.calibration.target import draw_target
from evalkit.analyses.calibration.target_scan import TargetReading, read_target
from evalkit.errors import EvalkitError
from evalkit.formats.images import read_image, write_image
from evalkit.support.output import claim_files, explaining_use


def target(*, out: str | Path, dpi: int = 1200) -> Path:
    """Write the target as a PDF or an image, for a printer of `dpi` dots an inch."""
    out = Path(out)
    claim_files(out)
    if not 300 <= dpi <= 2400:
        raise EvalkitError(f"dpi is {dpi}: give the printer's resolution, from 300 to 2400")
    raster = draw_target(dpi)
    if out.suffix.lower() == ".pdf":
        # As grey it would be stored as a JPEG.
        with explaining_use(out):
            Image.fromarray(raster.pixels > 0).save(out, "PDF", resolution=dpi)
    else:
        write_image(out, raster)
    return out


def measure_target(scan: str | Path) -> TargetReading:
    """The blur, threshold and noise of the scanner that made this scan of the target."""
    raster, *others = read_image(scan)
    if others:
        raise EvalkitError(f"{scan} has several pages: save the one with the target by itself")
    try:
        return read_target(raster.pixels)
    except EvalkitError as error:
        raise EvalkitError(f"{scan}: {error}") from None
