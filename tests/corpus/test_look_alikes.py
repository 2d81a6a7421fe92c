"""Layouts that look like others, and were once read as them."""

import pytest
from PIL import Image

import evalkit
from evalkit.corpus.datasets import find_samples
from evalkit.corpus.manifests import read_manifest
from evalkit.errors import EvalkitError
from evalkit.formats.pdf_text import text_layer
from tests.formats.pdfs import Sheet, text, write_pdf


def truths(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            first, *rest = [Image.new("L", (40, 40), 255)] * content
            first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))
    return sorted(sample.truth for sample in find_samples(folder).samples)


@pytest.mark.parametrize(
    "files",
    [
        {"a.png": 1, "a.txt": "x", "b.png": 1, "b.txt": "y", "labels.txt": "a.png\t0\nb.png\t1"},
        {"a.png": 1, "a.txt": "x", "a_page.png": 1, "a_page.txt": "y"},
        {"text/1.png": 1, "text/1.gt.txt": "x", "page/1.png": 1, "page/1.gt.txt": "y"},
        {"d.tif": 2, "d_1.gt.txt": "x", "d_2.gt.txt": "y", "d.txt": "stored\foutput\f"},
    ],
)
def test_each_image_keeps_its_own_truth(tmp_path, files):
    assert truths(tmp_path, files) == ["x", "y"]


def test_icdar_words_lose_their_quotes(tmp_path):
    (path := tmp_path / "gt.txt").write_text('word_1.png, "low"\nword_2.png, "6\\" pipe"\n')
    assert [entry.text for entry in read_manifest(path)] == ["low", '6" pipe']


def test_a_printed_tuple_is_refused(tmp_path):
    (path := tmp_path / "out.txt").write_text("a.png\t('low', 0.98)\n")
    with pytest.raises(EvalkitError, match="printed list"):
        read_manifest(path, output=True)


def test_a_glyph_drawn_twice_counts_once(tmp_path):
    drawn = (text(c, 20 + 7 * n + dx) for n, c in enumerate("bee") for dx in (0, 1.5))
    path = write_pdf(tmp_path / "a.pdf", Sheet("".join(drawn)))
    assert text_layer(path, 1).document.text == "bee\n"


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder / "t", folder / "o"


@pytest.mark.parametrize(
    "truth",
    [
        {"a.txt": "low", "b.txt": "tide", "labels.txt": "a.png\tinvoice\nb.png\tletter\n"},
        {"front/1.txt": "low", "front-page/1.txt": "tide"},
    ],
)
def test_each_transcription_is_scored_or_the_doubt_is_named(truth, tmp_path):
    files = {f"t/{name}": text for name, text in truth.items()}
    files |= {f"o/{name}": text for name, text in truth.items() if name != "labels.txt"}
    if "labels.txt" in truth:
        with pytest.raises(evalkit.EvalkitError, match="list of labels, among other files"):
            evalkit.score_files(*written(tmp_path, files))
    else:
        found = evalkit.score_files(*written(tmp_path, files)).summary()
        assert found[["characters", "character_errors"]].iloc[0].tolist() == [7, 0]


@pytest.mark.parametrize("rows", ["a1.png | 1 2\nb2.png | 3 4\n", "utt_a1 1 2\nutt_b2 3 4\n"])
def test_a_list_keeps_its_digits_apart_and_loses_its_separator(rows, tmp_path):
    results = evalkit.score_files(*written(tmp_path, {"t": rows, "o": rows}))
    assert [sample.truth.strip() for sample in results.samples.values()] == ["1 2", "3 4"]
