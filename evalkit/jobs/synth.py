"""Writing synthetic samples to a folder, with their truth and a manifest."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType

import click

from evalkit.corpus.render import render
from evalkit.corpus.synthetic import MAX_COUNT, synthetic_samples, vary
from evalkit.errors import EvalkitError
from evalkit.formats.images import write_image
from evalkit.formats.tabular import write_csv
from evalkit.jobs.written import Written
from evalkit.quality.parallel import in_parallel
from evalkit.records import Sample, Unit, Value
from evalkit.store import HARMLESS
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
    samples, out = list(vary(bases, grid=grid, seed=seed)), Path(out)
    if out.is_dir() and (earlier := _contents(out)):
        written = Written(out)
        if foreign := written.first_foreign(earlier):
            raise EvalkitError(
                f"{out} is not an empty folder, and its {foreign.name} is not known to be from an"
                " earlier synth: name another folder, or remove it"
            )
        if Path(text).resolve().parent == out.resolve() and Path(text).is_file():
            raise EvalkitError(f"{text} is an input, and lies in {out}: name another folder")
        render(samples[0])  # A mistake then costs nothing.
        written.remove(earlier)
    return write_samples(samples, out, workers, progress)


def write_samples(
    samples: Sequence[Sample], out: Path, workers: int | None = None, progress: bool = False
) -> Path:
    """Write samples of one image each to a new or empty folder, and return its manifest.

    Names are plain numbers, since kraken finds the truth by cutting a name at its first dot.
    """
    if out.exists() and (not out.is_dir() or _contents(out)):
        raise EvalkitError(f"{out} exists and is not an empty folder: name another, or remove it")
    if samples:
        render(samples[0])  # A mistake then leaves no folder behind to block the next attempt.
    out.mkdir(parents=True, exist_ok=True)
    written = Written(out)
    done = in_parallel(partial(_write, out, written), enumerate(samples, 1), workers)
    hidden = not (progress and sys.stderr.isatty())
    with click.progressbar(done, len(samples), "Writing", hidden=hidden, file=sys.stderr) as bar:
        rows = list(bar)
    header = list(dict.fromkeys(name for row in rows for name in row))
    manifest = out / "manifest.csv"
    with manifest.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, header, (map(row.get, header) for row in rows))
    written.add(manifest)
    return manifest


def _contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name not in HARMLESS)


def _write(out: Path, written: Written, numbered: tuple[int, Sample]) -> dict[str, object]:
    number, sample = numbered
    image, truth = f"{number:06d}.png", f"{number:06d}.gt.txt"
    raster, *others = render(sample)
    if others:
        raise EvalkitError(f"{sample.id} has several pages or zones, and one truth: split it")
    write_image(out / image, raster)
    (out / truth).write_bytes(f"{sample.truth or ''}\n".encode())
    written.add(out / image, out / truth)
    return {
        "image": image,
        "truth": truth,
        "source": sample.source,
        "unit": sample.unit,
        "dpi": raster.dpi,
        **sample.metadata,
        **draw_defects(sample.defects, sample.seed),
    }
