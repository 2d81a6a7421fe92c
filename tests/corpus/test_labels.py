import io
import json
import random
import sys
from contextlib import suppress

import pytest
from PIL import Image

from evalkit.corpus.manifests import is_manifest, manifest_in, read_manifest
from evalkit.corpus.outputs import pair_outputs
from evalkit.errors import EvalkitError

TEXTS = {"z01-000-00": "low tide", "z01-000-01": "salt, rope"}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def each(line, header=""):
    return header + "".join(f"{line(name, text)}\n" for name, text in TEXTS.items())


def spelt(text, space):
    return " ".join(space if letter == " " else letter for letter in text)


def boxes(text):
    points = [[0, 0], [9, 0], [9, 5], [0, 5]]
    return json.dumps([{"transcription": each, "points": points} for each in (text, "###")])


LISTS = {
    "tab.txt": each(lambda n, t: f"crops/{n}.png\t{t}"),
    "space.txt": each(lambda n, t: f"{n}.JPG {t}"),
    "absolute.tsv": each(lambda n, t: f"C:\\my data\\{n}.png\t{t}\t0.93"),
    "quoted.txt": each(lambda n, t: f'"{n}.png"\t"{t}"'),
    "bare.csv": each(lambda n, t: f'{n}.png,"{t}"'),
    "lines.txt": each(lambda n, t: f"{n} ok 154 19 4 7 16 89 {t.replace(' ', '|')}", "# IAM\n"),
    "text": each(lambda n, t: f"{n} {t}"),
    "pylaia.txt": each(lambda n, t: f"{n} {spelt(t, '<space>')}"),
    "decoded.txt": each(lambda n, t: f"test/{n} 0.87 {spelt(t, '<sp>')}"),
    "bars.txt": each(lambda n, t: f"{n} {spelt(t, '|')}"),
    "Label.txt": each(lambda n, t: f"set/{n}.jpg\t{boxes(t)}"),
    "metadata.jsonl": each(lambda n, t: json.dumps({"file_name": f"{n}.png", "text": t})),
    "metadata.csv": each(lambda n, t: f'{n}.png,"{t}"', "file_name,Transcription\n"),
}


def scored(*paths, **options):
    stored = pair_outputs(paths[0], paths[1:], **options)
    pairs = zip(stored.samples, stored.outcomes, strict=True)
    return [(sample.truth.strip(), outcome.recognition.text.strip()) for sample, outcome in pairs]


@pytest.mark.parametrize("name", LISTS)
def test_each_list_is_truth_or_output_against_a_folder_or_a_list(tmp_path, name):
    saved = "\ufeff" + "\r\n\r\n".join(LISTS[name].splitlines())
    write(tmp_path, {name: saved, "other.txt": LISTS["space.txt"]})
    write(tmp_path / "files", {f"{n}.txt": text for n, text in TEXTS.items()})
    for other in (tmp_path / "files", tmp_path / "other.txt"):
        for sides in ((tmp_path / name, other), (other, tmp_path / name)):
            assert scored(*sides) == [(text, text) for text in TEXTS.values()]


def test_iam_words_lose_their_tag_and_depend_on_their_form(tmp_path):
    words = "z01-000-00-00 ok 154 4 7 27 51 AT A\nz01-000-00-01 err 154 -1 -1 -1 -1 NN M Ps\n"
    write(tmp_path, {"ascii/words.txt": words, "words/z01/z01-000/z01-000-00-00.png": ""})
    entries = read_manifest(tmp_path / "ascii/words.txt")
    assert [(e.text, e.source, e.unit, e.image.is_file()) for e in entries] == [
        ("A", "z01-000", "word", True),
        ("M Ps", "z01-000", "word", False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1\tSalt\n2\tRope\n",
        "A1 Salt\nA2 Rope\nA3 Tar\n",
        "SKU-1041 Salt\nSKU-1042 Rope\n",
        "fig1.png shows the quay",
        "1790 salt\n1791 rope\n",
        "12th May\n13th May\n",
        "Press <space> to go on\n",
    ],
)
def test_prose_stays_prose(tmp_path, text):
    file = write(tmp_path, {"a.txt": text}) / "a.txt"
    assert scored(file, file) == [(text.strip(), text.strip())]


def test_a_doubtful_list_is_named_and_the_flags_settle_it(tmp_path):
    write(tmp_path, {"t.txt": "A1 low\nA2 tide\nA3 now", "o.txt": "A3 new\nA1 low\nA2 tide"})
    sides = tmp_path / "t.txt", tmp_path / "o.txt"
    assert "--truth-format kaldi" in pair_outputs(sides[0], sides[1:]).remarks[0]
    assert scored(*sides, truth_format="kaldi")[2] == ("now", "new")
    assert scored(*sides, output_format="kaldi")[2] == ("now", "new")


def test_the_remedies_for_a_list_against_one_text_work(tmp_path):
    write(tmp_path, {"list.txt": LISTS["text"], "one.txt": "z01-000-00 low\nx y\nx2 z\n"})
    listed, one = tmp_path / "list.txt", tmp_path / "one.txt"
    with pytest.raises(EvalkitError, match=r"--output-format kaldi.*--truth-format text"):
        scored(listed, one)
    assert scored(listed, one, output_format="kaldi")[0] == ("low tide", "low")
    assert len(scored(listed, one, truth_format="text")) == 1
    with pytest.raises(EvalkitError, match=r"--truth-format kaldi.*--output-format text"):
        scored(one, listed)
    assert scored(one, listed, truth_format="kaldi")[0] == ("low", "low tide")
    assert len(scored(one, listed, output_format="text")) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.png\tx\na.png\ty\n", "on lines 1 and 2"),
        ('a.png\t[{"text": "x"}]\n', "line 1: expected a JSON list"),
        ("a.png\t[('x', 0.9)]\n", "printed list"),
        ("".join(f"{n}.png\tx\n" for n in range(9)) + "stray words\n", "line 10"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(EvalkitError, match=message):
        read_manifest(write(tmp_path, {"a.txt": text}) / "a.txt")


def test_one_table_may_hold_truth_and_prediction(tmp_path):
    table = write(tmp_path, {"r.csv": "file_name,text,prediction\na.png,low,law\nb.png,x,\n"})
    assert scored(table / "r.csv", table / "r.csv") == [("low", "law"), ("x", "")]


def test_the_splits_of_an_image_folder(tmp_path):
    for split in ("test", "train"):
        write(tmp_path / "set" / split, {"metadata.csv": f"file_name,text\n0.png,{split}\n"})
        write(tmp_path / "out" / split, {"0.txt": split.upper()})
    assert scored(tmp_path / "set", tmp_path / "out") == [("test", "TEST"), ("train", "TRAIN")]
    entry = read_manifest(manifest_in(tmp_path / "set"))[0]
    assert (entry.image, entry.row["split"]) == (tmp_path / "set/test/0.png", "test")


def parquet(path, names):
    arrow = pytest.importorskip("pyarrow")
    Image.new("L", (30, 10)).save(png := io.BytesIO(), "PNG")
    images = [{"bytes": png.getvalue(), "path": name} for name in names]
    path.parent.mkdir(parents=True, exist_ok=True)
    table = arrow.table({"image": images, "text": list(TEXTS.values())})
    pytest.importorskip("pyarrow.parquet").write_table(table, path)
    return path


@pytest.mark.parametrize(
    ("names", "ids"), [(["a.png", "b.png"], ["a.png", "b.png"]), ([None, None], ["0", "1"])]
)
def test_parquet_with_images_inside(tmp_path, monkeypatch, names, ids):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    path = parquet(tmp_path / "set/data/test-00000-of-00001.parquet", names)
    output = write(tmp_path / "o", {f"{ids[1][0]}.txt": "salt"})
    assert scored(tmp_path / "set", output) == [("low tide", ""), ("salt, rope", "salt")]
    assert not (tmp_path / "cache").exists()
    entries = read_manifest(path)
    assert [entry.id for entry in entries] == ids
    with Image.open(entries[0].image) as image:
        assert image.size == (30, 10)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(EvalkitError, match=r"evalkit\[parquet\]"):
        read_manifest(path)


@pytest.mark.parametrize("name", [*LISTS, "a.parquet"])
def test_mutations_give_entries_or_a_refusal(tmp_path, monkeypatch, name):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    path, rng = tmp_path / "set" / name, random.Random(name)
    sound = LISTS[name].encode() if name in LISTS else parquet(path, "ab").read_bytes()
    for _ in range(60):
        data = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(data))
            data[start : start + rng.choice([0, 1, 1, 9])] = rng.choices(b'\t\n "[{/.,#0\xff', k=1)
        write(path.parent, {name: bytes(data)})
        is_manifest(path)
        with suppress(EvalkitError):
            assert read_manifest(path)


def test_further_columns_need_a_header(tmp_path):
    with pytest.raises(EvalkitError, match="add a first line"):
        read_manifest(write(tmp_path, {"a.txt": "a.png\tserif\tlow\n"}) / "a.txt")
    write(tmp_path, {"a.txt": "image\tfont\ttext\na.png\tserif\tlow\n"})
    assert read_manifest(tmp_path / "a.txt")[0].text == "low"
