"""The results that a job is given, and the files that it must not overwrite."""

from collections.abc import Iterable
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.formats.tabular import write_csv
from evalkit.results.run import Run
from evalkit.store import FILE_NAME, Store


def as_run(results: Run | str | Path) -> Run:
    return results if isinstance(results, Run) else Run(Store.open(Path(results)))


def run_or_images(source: Run | str | Path) -> Run | Path:
    is_run = isinstance(source, Run) or (Path(source) / FILE_NAME).exists()
    return as_run(source) if is_run else Path(str(source))


def refuse_existing(out: str | Path | None) -> None:
    if out and Path(out).exists():
        raise EvalkitError(f"{out} exists, and is never overwritten: choose another --out")


def write_new_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="") as stream:
        write_csv(stream, header, rows)
