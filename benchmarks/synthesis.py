"""Defects on a page of 2550 × 3300 pixels, on one thread, beside ocrodeg and Augraphy."""

import contextlib
import importlib
import math
import multiprocessing
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from types import ModuleType

import cv2
import numpy as np

from benchmarks.harness import Row, seconds
from evalkit.bundled import DATASETS
from evalkit.engines.registry import installed_engines, load_engine
from evalkit.formats.text import read_toml
from evalkit.synthesis.degrade import degrade
from evalkit.synthesis.fonts import DEFAULT_FONT
from evalkit.synthesis.texts import cut, read_paragraphs
from evalkit.synthesis.typeset import typeset

SCAN = {"jitt": 0.2, "blur": 1.0, "sens": 0.05, "thrs": 0.4}

# Ours, and Augraphy's nearest effect with its defaults: see docs/methods/defects.md.
EFFECTS = [
    ({"bleed": 0.3}, "BleedThrough", {}),
    ({"copies": 1}, "BadPhotoCopy", {}),
    ({"fax": 2}, "Faxify", {"monochrome": 1, "halftone": 0}),
    ({"contrast": 0.5}, "Brightness", {}),
    ({"curl": 15}, "BookBinding", {}),
    ({"perspective": 20}, "Geometric", {"rotate_range": (2, 2)}),
    ({"light": 0.5}, "LightingGradient", {}),
    ({"motion": 0.5, "motion_angle": 20}, "DoubleExposure", {}),
    ({"sens": 0.05}, "SubtleNoise", {}),
    ({"alpha0": 1, "beta0": 1, "closing": 2}, "InkBleed", {}),
    ({"jpeg": 30}, "Jpeg", {"quality_range": (30, 30)}),
]


def measure() -> Iterator[Row]:
    cv2.setNumThreads(1)
    page = _page()
    yield _scanner(page)
    yield from _heaviest_chain()
    yield from _lines()
    augraphy = _peer("augraphy")
    for defects, name, options in EFFECTS:
        theirs = None
        if augraphy:
            effect = getattr(augraphy, name)(**options)
            theirs = _peer_seconds(partial(effect, page), repeats=3)
        ours = seconds(partial(degrade, page, dpi=300, **defects), 3)
        yield Row(_described(defects), ours, peer=f"Augraphy {name}", theirs=theirs)


def _page(defects: dict | None = None) -> np.ndarray:
    text = cut(read_paragraphs("prose"), "page", DEFAULT_FONT)[0]
    return typeset(text, unit="page", defects=defects or {}).pixels


def _peer(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def _peer_seconds(work: Callable[[], object], repeats: int) -> float:
    """Augraphy draws its effects at random, compiles at first use and writes to the folder."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        random.seed(0)
        np.random.seed(0)
        return seconds(work, repeats)


def _described(defects: dict) -> str:
    return ", ".join(f"{name}={value}" for name, value in defects.items())


def _scanner(page: np.ndarray) -> Row:
    ocrodeg, levels = _peer("ocrodeg"), page.astype(np.float32) / 255

    def theirs() -> None:
        turned = ocrodeg.transform_image(levels, angle=math.radians(1))
        jitter = ocrodeg.bounded_gaussian_noise(turned.shape, 1.0, 0.6)
        ocrodeg.binary_blur(ocrodeg.distort_with_noise(turned, jitter), 1.0, noise=0.05)

    return Row(
        "skew + jitter + blur + noise + threshold",
        seconds(partial(degrade, page, skew=1, **SCAN)),
        peer="ocrodeg",
        theirs=seconds(theirs, 3) if ocrodeg else None,
        target="4×",
    )


def _heaviest_chain() -> Iterator[Row]:
    """Of the last level of every sweep of every suite, the slowest. Ours includes typesetting."""
    chains = {}
    for suite in sorted(DATASETS.glob("*.toml")):
        for dataset in read_toml(suite)["datasets"]:
            for name, levels in dataset.get("sweep", {}).items():
                defects = dataset.get("set", {}) | {name: levels[-1]}
                started = time.process_time()
                _page(defects)
                chains[time.process_time() - started] = (
                    f"{suite.stem}, {name}={levels[-1]}",
                    defects,
                )
    label, defects = chains[max(chains)]
    ours = _in_new_process(_our_chain, defects)
    theirs = _in_new_process(_their_chain) if _peer("augraphy") else (None, None)
    work, peer = f"heaviest ready-made chain ({label})", "Augraphy default pipeline"
    yield Row(work, ours[0], "s", peer, theirs[0], "5×")
    yield Row(f"{work}, peak memory", ours[1], "MB", peer, theirs[1], "under 500 MB")


def _in_new_process(work: Callable, *arguments: object) -> tuple[float, float]:
    # A spawned process would inherit this one's peak memory; the fork server's children do not.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(work, *arguments).result()


def _peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak / 1e3


def _our_chain(defects: dict) -> tuple[float, float]:
    cv2.setNumThreads(1)
    return seconds(partial(_page, defects)), _peak_megabytes()


def _their_chain() -> tuple[float, float]:
    cv2.setNumThreads(1)
    augraphy, page = _peer("augraphy"), _page()
    return _peer_seconds(lambda: augraphy.default_augraphy_pipeline()(page), 5), _peak_megabytes()


def _lines() -> Iterator[Row]:
    """Each line is new, so that nothing but the glyphs is reused."""
    lines = cut(read_paragraphs("prose"), "line", DEFAULT_FONT)[:300]
    ours, rasters = [], []
    for line in lines:
        started = time.perf_counter()
        rasters.append(typeset(line, defects=SCAN))
        ours.append(time.perf_counter() - started)
    theirs = None
    if "tesseract" in installed_engines():
        engine = load_engine("tesseract")
        theirs = seconds(lambda: [engine.read(each, "line") for each in rasters[::10]], 3) / 30
    yield Row(
        "typeset and degrade one line",
        1000 * statistics.mean(ours),
        "ms",
        "Tesseract reading it",
        theirs and 1000 * theirs,
        "6.7× (under 15%)",
    )
