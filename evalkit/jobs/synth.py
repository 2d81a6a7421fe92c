"""Writing synthetic samples to a folder, with their truth and a manifest."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType

from evalkit.corpus.render import render
from evalkit.corpus.synthetic import MAX_COUNT, synthetic_samples, vary
from evalkit.errors import EvalkitError
from evalkit.formats.images import write_image
from evalkit.formats.tabular import save_csv
from evalkit.records import Sample, Typeset, Unit, Value
from evalkit.support.output import claim_folder, explaining_use, record
from evalkit.support.parallel import in_parallel
from evalkit.synthesis.parameters import draw_defects
from evalkit.synthesis.plugins import load_plugins


def synth(
    *,
    out: str | Path,
    text: str | Path = "prose",
    fonts: str | Sequence[str] = (),
    unit: Unit = "line",
    count: int = 20,
    columns: int = 1,
    set: Mapping[str, Value | Iterable[Value]] = MappingProxyType({}),
    seed: int = 0,
    encoding: str = "utf-8",
    plugins: Sequence[str | Path] = (),
    workers: int | None = None,
    progress: bool = False,
) -> Path:
    """Write `count` samples for each combination of the values in `set`; return the manifest.

    What evalkit wrote to `out` before is replaced, if nothing has been added or changed there.
    """
    load_plugins(plugins)
    grid: dict[str, list[Value]] = {}
    total = count
    for name, value in set.items():
        grid[name] = (
            [value] if isinstance(value, str) or not isinstance(value, Iterable) else [*value]
        )
        total *= len(grid[name])
    if total > MAX_COUNT:
        raise EvalkitError(f"{total:,} samples are over the limit of {MAX_COUNT:,}: lower count")
    bases = synthetic_samples(
        text=text,
        fonts=[fonts] if isinstance(fonts, str) else fonts,
        unit=unit,
        count=count,
        columns=columns,
        seed=seed,
        encoding=encoding,
    )
    samples = list(vary(bases, grid=grid, seed=seed))
    return write_samples(samples, Path(out), workers, progress, inputs=[text])


def write_samples(
    samples: Sequence[Sample],
    out: Path,
    workers: int | None = None,
    progress: bool = False,
    inputs: Iterable[str | Path] = (),
) -> Path:
    """Write samples of one image each, and return its manifest.

    Names are plain numbers, since kraken finds the truth by cutting a name at its first dot.
    """
    earlier = claim_folder(out, inputs=inputs)
    if samples:
        render(samples[0])  # A mistake then costs nothing, and leaves no folder behind.
    for file in reversed(earlier):  # The manifest first: a spreadsheet may have it open.
        with explaining_use(file):
            file.unlink()
    out.mkdir(parents=True, exist_ok=True)
    numbered = list(enumerate(samples, 1))
    rows = list(in_parallel(partial(_write, out), numbered, workers, progress, "Writing"))
    header = list(dict.fromkeys(name for row in rows for name in row))
    manifest = out / "manifest.csv"
    save_csv(manifest, header, (map(row.get, header) for row in rows))
    record(manifest)
    return manifest


def _write(out: Path, numbered: tuple[int, Sample]) -> dict[str, object]:
    number, sample = numbered
    suffix, content = ".txt", f"{sample.truth or ''}\n".encode()
    if isinstance(sample.image, Typeset) and (file := sample.truth_file):
        suffix, content = Path(file.name).suffix, zlib.decompress(file.compressed)
    image, truth = f"{number:06d}.png", f"{number:06d}.gt{suffix}"
    if len(rasters := render(sample)) > 1:
        raise EvalkitError(f"{sample.id} has several pages or zones, and one truth: split it")
    write_image(out / image, raster := rasters[0])
    (out / truth).write_bytes(content)
    record(out / image, out / truth)
    return {
        "image": image,
        "truth": truth,
        "source": sample.source,
        "unit": sample.unit,
        "dpi": raster.dpi,
        **sample.metadata,
        **draw_defects(sample.defects, sample.seed),
    }
