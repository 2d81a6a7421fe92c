"""Every measure of OmniDocBench's 18 demonstration pages, from the files to the counts."""

import time
from collections.abc import Iterator

from benchmarks.harness import Row, data
from evalkit.formats import mathematics
from evalkit.jobs.score import score_outputs


def measure() -> Iterator[Row]:
    if not (folder := data("real", "omnidocbench")):
        yield Row("OmniDocBench's pages need EVALKIT_TEST_DATA", None)
        return
    times = []
    for _ in range(4):  # The first also imports.
        for cached in filter(lambda each: hasattr(each, "cache_clear"), vars(mathematics).values()):
            cached.cache_clear()
        started = time.process_time()
        score_outputs(folder / "OmniDocBench_demo.json", [folder / "predictions"], ())
        times.append(time.process_time() - started)
    work = "All measures of 18 OmniDocBench pages, CPU time without imports"
    yield Row(work, min(times[1:]), target="twice as fast as OmniDocBench 1.5")
