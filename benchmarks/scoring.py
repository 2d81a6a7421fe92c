"""Scoring beside jiwer, dinglehopper and the ISRI tools, on seeded texts and real pages.

evalkit remembers nothing from one pair to the next, so a repeat is no quicker than the first time.
"""

import gc
import importlib.util
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from operator import truediv
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import Row, command, evalkit
from benchmarks.scoring_texts import (
    BOOK,
    LETTERS,
    LINE,
    PAGE,
    Pairs,
    batches,
    make_pair,
    real_pages,
)
from evalkit.jobs.score import score_outputs
from evalkit.report.leaderboard import doubts, leaderboard
from evalkit.results.headline import FINDINGS
from evalkit.scoring.causes import error_causes
from evalkit.scoring.isri_layout import character_report, word_report
from evalkit.scoring.score import score
from evalkit.scoring.tables import sum_tables


def each(work: Callable[[Pairs], object], sets: list[Pairs]) -> float:
    """The median over batches of the seconds for one pair."""
    times = []
    for pairs in sets:
        started = time.perf_counter()
        work(pairs)
        times.append((time.perf_counter() - started) / len(pairs))
    return statistics.median(times)


def our_rates(pairs: Pairs) -> None:
    for pair in pairs:
        result = score(*pair)
        _ = result.cer, result.wer, result.alignment, result.word_alignment


def jiwer_rates(pairs: Pairs) -> None:
    import jiwer

    # One call for a whole batch is jiwer's quickest way.
    truths, outputs = ([pair[side].replace("\n", " ") for pair in pairs] for side in (0, 1))
    jiwer.process_characters(truths, outputs)
    jiwer.process_words(truths, outputs)


def dinglehopper_rates(pairs: Pairs) -> None:
    from dinglehopper.align import seq_align
    from dinglehopper.character_error_rate import character_error_rate_n
    from dinglehopper.word_error_rate import word_error_rate_n, words_normalized
    from uniseg.graphemecluster import grapheme_clusters

    for pair in pairs:
        characters = [list(grapheme_clusters(text)) for text in pair]
        words = [list(words_normalized(text)) for text in pair]
        character_error_rate_n(*characters)
        word_error_rate_n(*words)
        list(seq_align(*characters))
        list(seq_align(*words))


def library(name: str, work: Callable[[Pairs], object], sets: list[Pairs]) -> float | None:
    return each(work, sets) if importlib.util.find_spec(name) else None


def save(pair: tuple[str, str], folder: str) -> list[Path]:
    paths = [Path(folder, "truth.txt"), Path(folder, "output.txt")]
    for path, text in zip(paths, pair, strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def isri(programs: list[str], pairs: Pairs) -> float | None:
    """The median seconds that the programs take over one pair, without writing its files."""
    if not all(map(shutil.which, programs)):
        return None
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for pair in pairs:
            paths = save(pair, folder)
            started = time.perf_counter()
            for program in programs:
                subprocess.run([program, *paths], stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - started)
    return statistics.median(times)


def our_reports(pairs: Pairs) -> None:
    tables = sum_tables(score(*pair, rules="isri") for pair in pairs)
    character_report(tables)
    word_report(tables)


def our_measure(name: str, pairs: Pairs) -> None:
    for pair in pairs:
        getattr(score(*pair, rules="isri"), name)


def across_columns(pair: tuple[str, str]) -> tuple[str, str]:
    """The output as an engine gives it that reads straight across two columns."""
    lines = pair[1].splitlines()
    half = (len(lines) + 1) // 2
    rows = (" ".join(lines[row::half]) for row in range(half))
    return pair[0], "\n".join(rows) + "\n"


def rates() -> Iterator[Row]:
    works = {
        "a page": batches(40, PAGE),
        "a line": batches(1000, LINE),
        "a page with 20% errors": batches(20, PAGE, 0.2),
        **{f"a page in {name}": batches(20, PAGE, script=name) for name in list(LETTERS)[1:]},
    }
    for name, sets in works.items():
        work, ours = f"CER and WER with alignments, {name}", each(our_rates, sets)
        yield Row(work, ours, "s", "jiwer", library("jiwer", jiwer_rates, sets), "2×")
        if name == "a page":
            theirs = library("dinglehopper", dinglehopper_rates, [pairs[:2] for pairs in sets])
            yield Row(work, ours, "s", "dinglehopper", theirs, "100×")
    for name, pairs in real_pages():
        work, sets = f"CER and WER with alignments, {name}", [pairs] * 5
        theirs = library("jiwer", jiwer_rates, sets)
        yield Row(work, each(our_rates, sets), "s", "jiwer", theirs, "3×")


def tables() -> Iterator[Row]:
    sets = batches(40, PAGE)
    work, both = "ISRI's character and word reports, a page of 40", ["accuracy", "wordacc"]
    yield Row(work, each(our_reports, sets), "s", " + ".join(both), isri(both, sets[0]), "3×")
    layouts = {
        "a page": [pairs[:10] for pairs in sets],
        "a page read across its two columns": [list(map(across_columns, p[:10])) for p in sets],
    }
    for layout, pages in layouts.items():
        theirs = isri(["editop"], pages[0])
        for work, name in ("Zoning cost", "zoning"), ("Order-free accuracy", "order_free_errors"):
            ours = each(partial(our_measure, name), pages)
            yield Row(f"{work}, {layout}", ours, "s", "editop", theirs, "2×")
    causes = each(lambda pairs: [error_causes(score(*pair)) for pair in pairs], sets)
    yield Row("Errors by cause, a page", causes)


def whole_commands() -> Iterator[Row]:
    book = make_pair(random.Random(0), BOOK, 0.02, "Latin")
    ours = each(partial(our_measure, "counts"), [[book]] * 3)
    # wordacc refuses a text of so many words.
    work = "One text of 400,000 characters"
    yield Row(f"{work}, all counts", ours, "s", "accuracy", isri(["accuracy"], [book]), "10×")
    with tempfile.TemporaryDirectory() as folder:
        paths = save(book, folder)
        taken, memory = evalkit("score", *paths, "--json")
        yield Row(f"{work}, `evalkit score --json`", taken)
        theirs = command("accuracy", *paths)[1] if shutil.which("accuracy") else None
        yield Row(f"{work}, peak memory", memory, "MB", "accuracy", theirs, "under 300 MB")
        paths = save(make_pair(random.Random(0), PAGE, 0.02, "accented Latin"), folder)
        quickest = min(evalkit("score", *paths) for _ in range(5))
        yield Row("`evalkit score` on one page", quickest[0], target="under 0.5 s")


def added_by_findings(truth: Path, outputs: list[Path], report: bool) -> float:
    """The CPU time of scoring with the detectors over that without, less one: the median of 9."""
    times: dict[bool, list[float]] = {True: [], False: []}
    for detecting in (True, False) * 9:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as patches:
            for module in () if detecting else ("run", "evidence"):
                patches.enter_context(patch(f"evalkit.results.{module}.DETECTORS", []))
            # One process, so that all of the work is on this clock.
            patches.enter_context(patch("evalkit.results.counting.thread_count", lambda: 1))
            gc.collect()
            started = time.process_time()
            run = score_outputs(truth, outputs, FINDINGS, out=folder if report else None)
            doubts(run), leaderboard(run)
            times[detecting].append(time.process_time() - started)
    return statistics.median(map(truediv, times[True], times[False])) - 1


def findings() -> Iterator[Row]:
    sets = {"100 pages": batches(20, PAGE), "2,000 lines": batches(400, LINE)}
    for name, parts in sets.items():
        with tempfile.TemporaryDirectory() as folder:
            truth, output = sides = Path(folder, "truth"), Path(folder, "output")
            for number, pair in enumerate(chain.from_iterable(parts)):
                for side, text in zip(sides, pair, strict=True):
                    side.mkdir(exist_ok=True)
                    (side / f"{number}.txt").write_text(text, encoding="utf-8")
            for report in (False, True):
                work = f"CPU time that findings add, {name} with{'' if report else 'out'} a report"
                added = added_by_findings(truth, [output], report)
                yield Row(work, 100 * added, "%", target="under 10%")


def measure() -> Iterator[Row]:
    yield from rates()
    yield from tables()
    yield from findings()
    yield from whole_commands()
