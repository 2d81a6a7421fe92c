import random
from collections import Counter

import pytest

from evalkit.bundled import DATASETS
from evalkit.corpus.render import render
from evalkit.corpus.synthetic import synthetic_samples, vary
from evalkit.errors import EvalkitError
from evalkit.formats.text import read_toml
from evalkit.records import ImageFile, Sample
from evalkit.synthesis.layout import lay_out, wrap
from evalkit.synthesis.texts import cut, read_paragraphs


def truths(path, content, **options):
    path.write_bytes(content)
    return [sample.truth for sample in synthetic_samples(text=path, **options)]


def test_a_file_as_windows_saves_it_gives_what_will_be_drawn(tmp_path):
    content = "\ufeff  one\ttwo \r\n\r\nco\u00adoperate\u00a0cafe\u0301\r\n".encode()
    assert truths(tmp_path / "a.txt", content, count=2) == ["one two", "cooperate café"]


def test_units(tmp_path):
    content = "ab q\u0301\nab c".encode()
    assert truths(tmp_path / "a.txt", content, unit="word", count=3) == ["ab", "q\u0301", "c"]
    assert truths(tmp_path / "a.txt", content, unit="char", count=4) == ["a", "b", "q\u0301", "c"]
    assert truths(tmp_path / "a.txt", content, unit="page", count=1) == ["ab q\u0301\nab c"]


@pytest.mark.parametrize("unit", ["line", "page"])
def test_cutting_loses_no_word(unit):
    prose = read_paragraphs("prose")
    assert " ".join(cut(prose, unit, "STIX")).split() == " ".join(prose).split()


def test_wrapping_keeps_every_character_and_never_overflows():
    rng = random.Random(0)
    for _ in range(200):
        text = " ".join("x" * rng.randint(1, 30) for _ in range(rng.randint(1, 12)))
        lines = list(wrap(text, 20))
        assert max(map(len, lines)) <= 20
        assert "".join(lines).count("x") == text.count("x")
        assert [again for line in lines for again in wrap(line, 20)] == lines


def test_the_truth_of_a_page_has_the_lines_that_are_drawn_in_its_font():
    for sample in synthetic_samples(unit="page", fonts=["STIX", "DejaVu Sans Mono"], count=2):
        rows = lay_out(sample.truth, sample.image.font, "page").rows
        assert [len(row.glyphs) for row in rows] == list(map(len, sample.truth.splitlines()))


def test_a_larger_count_keeps_the_samples_and_another_seed_takes_others():
    few, many = (synthetic_samples(count=n, fonts=["STIX", "DejaVu Sans"]) for n in (10, 30))
    assert all(sample in many for sample in few)
    assert Counter(sample.metadata["font"] for sample in many) == {"STIX": 15, "DejaVu Sans": 15}
    assert {s.truth for s in synthetic_samples(count=10, seed=1)} != {s.truth for s in few}


def test_a_text_that_comes_again_is_one_source(tmp_path):
    (tmp_path / "a.txt").write_text("one\ntwo")
    samples = synthetic_samples(text=tmp_path / "a.txt", count=5)
    assert len({s.id for s in samples}) == len({s.seed for s in samples}) == 5
    assert len({s.source for s in samples}) == 2


def test_levels_are_paired_and_seeds_owe_nothing_to_order():
    bases = [*synthetic_samples(count=2), Sample("p.png", "text", ImageFile("p.png"), "p.png")]
    plan = {
        "fixed": {"sens": 0.1},
        "sweep": {"blur": [1, 2]},
        "grid": {"skew": [0, 1], "thrs": [0.3]},
    }
    varied = {sample.id: sample for sample in vary(bases, **plan)}
    assert Counter(sample.series for sample in varied.values()) == {"blur": 6, "skew,thrs": 6}
    assert varied["p.png@skew=1,thrs=0.3"].defects == {"sens": 0.1, "skew": 1, "thrs": 0.3}
    assert len({(sample.source, sample.seed) for sample in varied.values()}) == 3
    assert {sample.id: sample for sample in vary(bases[::-1], **plan)} == varied


def test_mistakes_are_found_before_any_work(tmp_path):
    for content, message in [(b" \n", "no text"), ("漢".encode(), "U\\+6F22")]:
        with pytest.raises(EvalkitError, match=message):
            truths(tmp_path / "a.txt", content)
    with pytest.raises(EvalkitError, match="built-in prose, codes, tables or forms"):
        synthetic_samples(text="proze")
    with pytest.raises(EvalkitError, match="set curl too"):
        vary([], sweep={"curl_width": [10, 20]})


@pytest.mark.parametrize("suite", ["robustness", "office", "old-books", "phone", "structure"])
def test_every_level_of_a_suite_can_be_drawn(suite):
    for dataset in read_toml(DATASETS / f"{suite}.toml")["datasets"]:
        bases = synthetic_samples(text=dataset["text"], fonts=dataset["fonts"], count=1)
        for sample in vary(bases, fixed=dataset.get("set", {}), sweep=dataset["sweep"]):
            assert render(sample)[0].pixels.std() > 0 or sample.defects["thrs"] > 0.8
