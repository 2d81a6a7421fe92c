"""Typeset forms and the file of their truth; and the fingerprint of a typeset table."""

import json
import random
import zlib
from contextlib import suppress

import pytest

import evalkit
from evalkit.corpus.synthetic import synthetic_samples
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_document, parse_original
from evalkit.running.fingerprints import Fingerprints
from tests.helpers import needs
from tests.synthesis.test_structure import summary_of


def test_a_forms_truth_has_each_value_after_its_label():
    samples = synthetic_samples(text="forms", count=6)
    assert len({(s.metadata["ruling"], s.metadata["values"]) for s in samples}) == 6
    for sample in samples:
        fields = parse_original(sample.truth_file).key_fields
        assert 4 <= len(fields) <= 9
        assert " ".join(sample.truth.split()).endswith(" ".join(f"{k}: {v}" for k, v in fields))


def test_a_written_form_scores_the_fields_of_an_answer(tmp_path):
    evalkit.synth(text="forms", count=1, out=tmp_path / "set")
    fields = json.loads((tmp_path / "set/000001.gt.json").read_text())["key_fields"]
    (tmp_path / "out").mkdir()
    answer = fields | {next(iter(fields)): "wrong"}
    (tmp_path / "out/000001.txt").write_text("".join(f"{k}: {v}\n" for k, v in answer.items()))
    [engine] = summary_of(
        evalkit.score_files(tmp_path / "set", tmp_path / "out", out=tmp_path / "r")
    )["engines"]
    assert engine["key_field_f1"] == pytest.approx(1 - 1 / len(fields))


@needs("tesseract")
def test_blur_hides_the_values_of_a_form(tmp_path):
    dataset = {"text": "forms", "count": 2, "sweep": {"blur": [0.7, 5]}, "set": {"resn": 200}}
    study = {"rate": "key_fields_found", "datasets": [dataset]}
    sharp, blurred = summary_of(evalkit.run(study, "tesseract", out=tmp_path, workers=1))[
        "degradation"
    ]
    assert blurred["accuracy"] < 0.2 < 0.5 < sharp["accuracy"]
    assert sharp["low"] < sharp["accuracy"]


def test_a_mutated_form_gives_a_document_or_an_error():
    [sample], rng = synthetic_samples(text="forms", count=1), random.Random(0)
    data = zlib.decompress(sample.truth_file.compressed)
    for _ in range(200):
        start = rng.randrange(len(data))
        put = rng.choice([b"", b'"', b"1", b"[", b"}", b"\xff"])
        with suppress(EvalkitError):
            parse_document(data[:start] + put + data[start + rng.randrange(20) :], "a.json")
    with pytest.raises(EvalkitError, match="must be in quotes"):
        parse_document(b'{"printed_text": "", "key_fields": {"Total": 9}}', "a.json")


def test_a_table_with_the_same_text_in_other_cells_has_another_fingerprint(tmp_path):
    prints = set()
    for row in ("| 1 | |", "| | 1 |"):
        (tmp_path / "a.md").write_text(f"| a | b |\n|---|---|\n{row}\n")
        prints.add(Fingerprints().of(synthetic_samples(text=tmp_path / "a.md", count=1)[0]))
    assert len(prints) == 2
