"""Write the engines' vote as drafts of truth."""

import re
from pathlib import Path

from evalkit.analyses.agreement.drafts import drafts
from evalkit.corpus.drafts import HEADING
from evalkit.corpus.files import IMAGE_SUFFIXES, suffix
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import Stored, as_run
from evalkit.support import shell
from evalkit.support.output import is_vacant, write_whole
from evalkit.support.paths import portable_name


def write_drafts(results: Stored, out: str | Path) -> list[Path]:
    """Write a text to correct for each sample without truth, into a new or empty folder.

    Each begins with a line that keeps it from being taken as truth until it is deleted.
    """
    run, out = as_run(results), Path(out)
    files = {
        name: out / _file_name(name) for name in run.untranscribed if not run.samples[name].defects
    }
    if not files:
        raise EvalkitError("there is nothing to draft: drafts are of pages read --without-truth")
    owners: dict[str, str] = {}
    for name, file in files.items():
        if (first := owners.setdefault(str(file).casefold(), name)) != name:
            raise EvalkitError(f"{first} and {name} would both be drafted as {file}: rename one")
    if not is_vacant(out):
        raise EvalkitError(f"{out} is in use: name a new or empty folder for the drafts")
    for name, text in drafts(run):
        if name in files:
            write_whole(files[name], f"{HEADING}\n{text}\n")
    return list(files.values())


def _file_name(sample: str) -> Path:
    """One that pairs with the image, and cannot lead out of the folder."""
    name, _, page = sample.partition("#page=")
    stem = name.rpartition(".")[0] if suffix(name) in IMAGE_SUFFIXES else name
    parts = re.split(r"[/\\:]", f"{stem}{page and f'_{page}'}.gt.txt")
    # Elsewhere an image may have any name, and its draft must keep that to pair with it.
    return Path(*(portable_name(p) if shell.WINDOWS else p for p in parts if p.strip(".")))
