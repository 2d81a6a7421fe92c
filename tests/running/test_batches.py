"""An engine that takes batches has every guarantee of one that does not."""

from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from evalkit.engines.identity import identify
from evalkit.engines.spec import parse_engines
from evalkit.records import ImageFile, Sample
from evalkit.running.conformance import check_conformance
from tests.running.fixtures import BATCHED, essence, failures, logged, numbered, read


def batched(log, **options):
    return {"name": BATCHED, "log": str(log), "batch": 4, **options}


def texts(outcomes):
    return {n: o.recognition.text for n, o in outcomes.items() if o.status == "ok"}


def right(numbers):
    return {n: f"image {n}" if n % 7 else "imago" for n in numbers}


def test_batches_are_full_and_one_worker_reads_them(tmp_path):
    outcomes = read(batched(tmp_path, batch=50), numbered(tmp_path, 170), workers=2)
    assert texts(outcomes) == right(range(1, 171))
    assert logged(tmp_path, "batches") == [50, 50, 50, 20]
    assert len(logged(tmp_path, "loads")) == 1
    assert len({outcome.seconds for outcome in outcomes.values()}) == 4


def test_a_fault_costs_its_own_sample_alone(tmp_path):
    samples = numbered(tmp_path, 24)
    Path(samples[17].image.path).write_bytes(b"no image")
    engine = batched(tmp_path, faults={2: "throw", 5: "segfault", 11: "hang"}, dropped=13)
    outcomes = read(engine, samples, timeout=1.5)
    failed = {2: "error", 5: "crash", 11: "timeout", 13: "error", 18: "bad_image"}
    assert failures(outcomes) == failed
    assert "one answer for each image, not 0 for 1" in outcomes[13].message
    assert texts(outcomes) == right(set(range(1, 25)) - set(failed))


def test_pages_of_one_sample_share_batches(tmp_path):
    pages = [Image.new("L", (width, 8)) for width in range(8, 14)]
    pages[0].save(path := tmp_path / "book.tif", save_all=True, append_images=pages[1:])
    first, *rest = (ImageFile(str(path), page=page) for page in range(1, 7))
    book = Sample("99", "", replace(first, following=tuple(rest)), "99")
    outcomes = read(batched(tmp_path), [book, *numbered(tmp_path, 2)])
    assert texts(outcomes) == right([1, 2]) | {99: "\n".join(right(range(8, 14)).values())}
    assert logged(tmp_path, "batches") == [4, 2, 2]


def test_another_size_reuses_the_folder_and_the_cache(tmp_path):
    samples = numbered(tmp_path, 30)
    first = read(batched(tmp_path, version="1"), samples, tmp_path / "a")
    for folder, size in (("a", 1024), ("b", 3)):
        (tmp_path / "reads").unlink()
        again = read(batched(tmp_path, version="1", batch=size), samples, tmp_path / folder)
        assert essence(again) == essence(first)
        assert len(logged(tmp_path, "reads")) == 6  # The recheck.


def test_an_engine_keeps_its_own_option_called_batch():
    def own(image, batch=1):
        return ""

    one, two = (identify(*parse_engines([{"name": own, "batch": size}])) for size in (1, 2))
    assert (one.batch, one.concurrency) == (None, None)
    assert one.key != two.key


@pytest.mark.parametrize(("shuffles", "result"), [(False, "pass"), (True, "fail")])
def test_the_check_finds_answers_out_of_order(shuffles, result):
    def sizes(images, unit):
        answers = [kind * (image.width // 50) for image, kind in zip(images, unit, strict=True)]
        return answers[::-1] if shuffles else answers

    checks = check_conformance(*parse_engines([{"name": sizes, "batch": 4}]), timeout=60)
    assert {check.name: check.result for check in checks}["batches"] == result


@pytest.mark.parametrize("method", ["read", "__call__"])
def test_an_engine_of_one_image_keeps_its_own_attribute_called_batch(method):
    one = type("One", (), {"batch": 32, method: lambda self, image: ""})
    many = type("Many", (), {"batch": 32, method: lambda self, images: []})
    sizes = [identify(*parse_engines([e])).batch for e in (one, one(), many, many())]
    assert sizes == [None, None, 32, 32]
