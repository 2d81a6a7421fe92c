"""PDFs: the memory of a long one, and rendering beside the time that Tesseract takes."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from benchmarks.harness import Row, data, evalkit
from evalkit.engines.registry import installed_engines, load_engine
from evalkit.formats.pdf import page_count, render_page
from evalkit.formats.pdf_text import text_layer
from evalkit.scoring.score import score

_LINE = "Page {} of the ledger, line {}: the quick brown fox jumps over the lazy dog."
_PAGES = 8


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        short, long = (_megabytes(Path(name), pages) for pages in (10, 1000))
    work = "1,000 pages, an engine that does nothing, peak memory of all processes"
    yield Row(work, long, "MB", "10 pages", short, "the same")
    folder = data("real", "pdfs")
    if folder and "tesseract" in installed_engines():
        for name in ("project-history.en.pdf", "google-doc-document.pdf", "small_page_size.pdf"):
            yield from _beside_tesseract(folder / name)
    else:
        yield Row("Real PDFs need Tesseract and EVALKIT_TEST_DATA", None)


def _megabytes(folder: Path, pages: int) -> float:
    with rc_context({"pdf.use14corefonts": True}), PdfPages(folder / f"{pages}.pdf") as file:
        for page in range(pages):
            figure = Figure((8.5, 11))
            lines = "\n".join(_LINE.format(page, line) for line in range(30))
            figure.text(0.1, 0.9, lines, va="top", weight="medium")
            file.savefig(figure)
    (folder / "idle.py").write_text("def read(image): return 'Page 1 of the ledger'")
    flags = ("--engine", "idle.py:read", "--no-cache", "--out", f"out-{pages}")
    return evalkit("run", f"{pages}.pdf", *flags, cwd=folder)[1]


def _beside_tesseract(path: Path) -> Iterator[Row]:
    engine, pages = load_engine("tesseract"), range(1, min(page_count(path), _PAGES) + 1)
    rendering = reading = 0.0
    truths, outputs = [], []
    for page in pages:
        started = time.perf_counter()
        raster = render_page(path, page)
        rendered = time.perf_counter()
        output = engine.read(raster, "page").text
        rendering, reading = (
            rendering + rendered - started,
            reading + time.perf_counter() - rendered,
        )
        if not (layer := text_layer(path, page)).distrust:
            truths.append(layer.document.text)
            outputs.append(output)
    work = f"Rendering a page of {path.name}"
    yield Row(work, rendering / len(pages), "s", "Tesseract", reading / len(pages), "10×")
    if truths:
        cer = score("\n".join(truths), "\n".join(outputs)).cer
        yield Row(f"Tesseract against the text layer of {path.name}", 100 * (1 - cer), "%")
