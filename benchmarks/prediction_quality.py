"""How true the bleed-through measures are, and how well page error is predicted."""

import shutil
import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

import evalkit
from benchmarks.harness import Row, data
from evalkit.formats.images import read_image, write_image
from evalkit.formats.tabular import write_csv
from evalkit.quality.bleed_through import rabeux_features
from evalkit.quality.leaves import MeasuredPage, NotALeafError, lay_verso
from evalkit.quality.names import BLEED_THROUGH
from evalkit.records import Pixels, Raster
from evalkit.synthesis.bleed import bleed_through
from evalkit.synthesis.texts import read_paragraphs
from evalkit.synthesis.typeset import typeset

LEAVES = 60
NUBIS_LEAVES = {
    "17b9_1886": 2,
    "17zw_1696": 1,
    "1cz0_1619": 1,
    "1dkv_1863": 2,
    "1msc_1840": 1,
    "33m5_1676": 1,
    "m35r_1921": 2,
}
"""Of each book's three pages, the one that is the front of a leaf whose back follows it."""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        leaves = Path(scratch, "leaves")
        yield from _generated_leaves(leaves)
        if nubis := data("real", "nubis"):
            yield from _real_leaves(nubis / "images")
        if not shutil.which("tesseract"):
            yield Row("prediction: Tesseract is not installed", None)
            return
        yield from _predicted("bleed-through", leaves, scratch, "leaf", r"(?P<leaf>\d+)", None)
        if books := data("real", "old-books"):
            manifest = _all_binarisations(books.resolve(), Path(scratch, "books.csv"))
            yield from _predicted("old-books", manifest, scratch, "book", None, None)
        if nubis:
            name = r"(?P<book>[^_/]+)_"
            yield from _predicted("nubis", nubis / "images", scratch, "book", name, nubis / "alto")


def _all_binarisations(books: Path, manifest: Path) -> Path:
    rows = [
        (str(image), str(books / "groundtruth" / f"{image.stem}.txt"), image.stem[0])
        for image in sorted(books.rglob("*.tiff"))
    ]
    with manifest.open("w", encoding="utf-8") as stream:
        write_csv(stream, ("image", "truth", "book"), rows)
    return manifest


def _side(rng: np.random.Generator) -> tuple[str, Pixels]:
    words = " ".join(read_paragraphs("prose")).split()
    start = rng.integers(len(words) - 150)
    text = " ".join(words[start : start + rng.integers(70, 150)])
    pixels = typeset(text, unit="page").pixels
    top = rng.integers(50)
    return text, np.pad(pixels, ((top, 1300), (0, 0)), constant_values=255)[:1300]


def _generated_leaves(folder: Path) -> Iterator[Row]:
    """Writes the leaves too, both sides with their truth."""
    folder.mkdir()
    rng = np.random.default_rng(1)
    misses = []
    for number, strength in enumerate(np.linspace(0.05, 0.8, LEAVES)):
        (front_text, front), (back_text, back) = _side(rng), _side(rng)
        leaf = bleed_through(front, back, bleed=strength)
        size = front.shape[::-1]
        moved = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(-1, 1), 1)
        moved[:, 2] += rng.uniform(-40, 40, 2)
        verso = cv2.warpAffine(leaf.verso, moved, size, borderValue=255)
        for side, text, pixels in (("a", front_text, leaf.pixels), ("b", back_text, verso)):
            write_image(folder / f"{number:03}{side}.png", Raster(pixels, 300))
            (folder / f"{number:03}{side}.txt").write_text(text, "utf-8")
        masks = ((mask < 128).astype(np.uint8) for mask in (front, back[:, ::-1]))
        true = rabeux_features(leaf.pixels, *masks)
        try:
            found = lay_verso(
                MeasuredPage.of(Raster(leaf.pixels)), MeasuredPage.of(Raster(verso))
            ).measures
        except NotALeafError:
            continue
        misses.append([abs(found[name] / true[name] - 1) for name in BLEED_THROUGH])
    yield Row(f"generated leaves measured, of {LEAVES}", len(misses), "")
    yield Row("leaves with all six within 10%", (np.max(misses, axis=1) <= 0.1).sum(), "")
    for name, worst in zip(BLEED_THROUGH, np.max(misses, axis=0), strict=True):
        yield Row(f"{name}: worst miss against the true masks", 100 * worst, "%", target="10%")


def _real_leaves(folder: Path) -> Iterator[Row]:
    true = {(f"{book}_{n}", f"{book}_{n + 1}") for book, n in NUBIS_LEAVES.items()}
    images = evalkit.inspect(folder, leaves=True).images
    pairs = {
        tuple(sorted((Path(image["path"]).stem, Path(image["verso"]).stem)))
        for image in images
        if image["bleed_through"]
    }
    yield Row("nubis, --leaves: leaves found, of 7", len(pairs & true), "")
    yield Row("nubis, --leaves: false leaves", len(pairs - true), "", target="0")
    for image in images:
        if (name := Path(image["path"]).stem) in ("33m5_1676_1", "17zw_1696_1"):
            yield Row(f"{name}: mi_background", image["bleed_through"]["mi_background"], "")
    pages = {path.stem: MeasuredPage.of(read_image(path)[0]) for path in sorted(folder.iterdir())}
    accepted = set()
    for pair in combinations(pages, 2):
        try:
            lay_verso(*(pages[name] for name in pair))
        except NotALeafError:
            continue
        accepted.add(pair)
    yield Row("nubis, --verso: leaves accepted, of 7", len(accepted & true), "")
    yield Row("nubis, --verso: other pairs accepted, of 203", len(accepted - true), "", target="0")


def _predicted(
    name: str, images: Path, scratch: str, by: str, fields: str | None, truth: Path | None
) -> Iterator[Row]:
    out = Path(scratch, "results", name)
    results = evalkit.run(images, "tesseract", out=out, truth=truth, name_fields=fields)
    for row in evalkit.fit(results, by=by, leaves=by == "leaf").quality.itertuples():
        work = f"{name}, {row.pages} pages, {row.model} model"
        yield Row(f"{work}: R²", row.r2, "")
        yield Row(f"{work}: Spearman", row.spearman, "")
        yield Row(f"{work}: intervals that cover", 100 * row.coverage, "%", target="95%")
    yield Row(f"{name}, mean confidence alone: Spearman", row.confidence_spearman, "")
