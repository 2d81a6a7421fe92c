import random
import sys

import pytest

from evalkit.corpus.outputs import engine_labels, pair_outputs
from evalkit.errors import EvalkitError


def fill(folder, names):
    """Each file's text is its own name."""
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def paired(tmp_path, truth, output):
    stored = pair_outputs(fill(tmp_path / "t", truth), [fill(tmp_path / "o", output)])
    return " ".join(each.recognition.text.strip() or each.status for each in stored.outcomes)


@pytest.mark.parametrize(
    ("truth", "output", "expected"),
    [
        ("a.gt.txt b.txt c.md", "a.TXT b.tess.txt c.txt", "a.TXT b.tess.txt c.txt"),
        ("p/1.gt.txt q/1.gt.txt", "p/1.mine.txt q/1.mine.txt", "p/1.mine.txt q/1.mine.txt"),
        ("a.txt", "a.mine.txt", "a.mine.txt"),
        ("a.txt b.txt", "a.v5.3.txt b.v5.3.txt log.txt", "a.v5.3.txt b.v5.3.txt"),
        ("a_gt.txt b_gt.txt", "a.png.txt b.png.txt", "a.png.txt b.png.txt"),
        ("s.1.txt s.2.txt", "s.2.txt", "missing s.2.txt"),
        ("s.1.gt.txt s.txt", "s.1.txt", "s.1.txt missing"),
        ("s.txt x.txt", "s.back.txt x.txt", "missing x.txt"),
        ("a.r.txt a.v.txt b.r.txt b.v.txt", "a.r.txt b.v.txt", "a.r.txt missing missing b.v.txt"),
        ("87_05.3B.txt", "87_05.3B.mine.txt", "87_05.3B.mine.txt"),
        ("Cafe\u0301.txt", "café.txt", "café.txt"),
        ("A.txt a.txt", "a.txt", "missing a.txt"),
        ("a.txt README.md LICENSE.txt .b.txt a.yml", "a.txt ._a.txt", "a.txt"),
        ("a.txt old/results.sqlite old/summary.json old/b.txt", "a.txt", "a.txt"),
        ("a.gt.txt a.txt b.txt", "a.txt b.txt", "a.txt"),
    ],
)
def test_pairs(tmp_path, truth, output, expected):
    assert paired(tmp_path, truth, output) == expected


@pytest.mark.parametrize(
    ("truth", "output", "message"),
    [
        ("s.1.txt", "s.2.txt", "no file in"),
        ("s.recto.txt", "s.verso.txt", "no file in"),
        ("a.1.txt b.1.txt", "a.2.txt b.2.txt", "no file in"),
        ("a.txt", "a.md a.txt", r"both .*a\.md and .*a\.txt"),
        ("a.txt", "a.tess.txt a.txt", r"both .*a\.tess\.txt and .*a\.txt"),
        ("a.txt b.txt", "a.x.txt a.y.txt b.x.txt b.y.txt", r"both .*a\.x\.txt and .*a\.y\.txt"),
        ("a.md a.txt b.txt", "b.txt", r"both .*a\.md and .*a\.txt"),
        ("a.txt b.txt", "a.txt b.xml", r"b\.xml is broken"),
    ],
)
def test_refusals(tmp_path, truth, output, message):
    with pytest.raises(EvalkitError, match=message):
        paired(tmp_path, truth, output)


def test_any_tags_and_any_gaps_never_pair_strangers(tmp_path):
    rng = random.Random(3)
    stems = [f"{d}{b}{p}" for d in ("", "x/") for b in "ab" for p in ("", ".1", ".2", ".back")]
    for trial in range(60):
        truth = rng.sample(stems, rng.randint(6, 16))
        output = rng.sample(truth, rng.randint(5, len(truth)))
        own, other = rng.choice([".txt", ".gt.txt"]), rng.choice([".txt", ".tess.txt", ".z.txt"])
        names = [" ".join(s + end for s in side) for side, end in ((truth, own), (output, other))]
        ordered = sorted(truth, key=lambda stem: stem + own)
        expected = [stem + other if stem in output else "missing" for stem in ordered]
        assert paired(tmp_path / str(trial), *names).split() == expected


def test_output_beside_or_below_the_truth(tmp_path):
    fill(tmp_path, "a.gt.txt a.txt b.gt.txt sub/a.txt")
    stored = pair_outputs(tmp_path, [tmp_path, tmp_path / "sub"])
    assert [sample.id for sample in stored.samples] == ["a.gt.txt", "b.gt.txt"]
    assert [each.recognition.text for each in stored.outcomes] == ["a.txt", "", "sub/a.txt", ""]


def test_a_manifest_as_truth(tmp_path):
    (tmp_path / "m.csv").write_text("image,text,font\na.png,low,serif\nb.png,tide,sans\n")
    stored = pair_outputs(tmp_path / "m.csv", [fill(tmp_path / "o", "b.txt z.txt")])
    assert [(s.truth.strip(), s.metadata["font"]) for s in stored.samples] == [
        ("low", "serif"),
        ("tide", "sans"),
    ]
    assert [each.status for each in stored.outcomes] == ["missing", "ok"]
    assert "z.txt" in stored.remarks[0] and "a.png" in stored.remarks[1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "caf\udce9.txt").touch()
    with pytest.raises(EvalkitError, match=r"caf.xe9\.txt.*rename"):
        pair_outputs(tmp_path, [tmp_path])


def test_labels_are_the_shortest_distinct_tails(tmp_path):
    paths = [tmp_path / name for name in ("x/old/txt", "x/new/txt", "x/hocr/../alto")]
    assert engine_labels(paths) == ["old/txt", "new/txt", "alto"]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("m.tsv", "image\ttext\nscans/x/a.png\tlow\nscans/y/a.png\ttide\n"),
        ("m.csv", "image,text\n../scans/x/a.png,low\n../scans/y/a.png,tide\n"),
        ("m.ndjson", '{"image":"x/a.png","text":"low"}\n{"image":"y/a.png","text":"tide"}'),
    ],
)
def test_any_manifest_pairs_below_the_folder_that_its_images_share(tmp_path, name, rows):
    (tmp_path / name).write_text(rows)
    stored = pair_outputs(tmp_path / name, [fill(tmp_path / "o", "x/a.txt y/a.txt")])
    assert [sample.truth for sample in stored.samples] == ["low\n", "tide\n"]
    assert [each.recognition.text for each in stored.outcomes] == ["x/a.txt", "y/a.txt"]
    with pytest.raises(EvalkitError, match="is a manifest"):
        pair_outputs(tmp_path / name, [tmp_path / "o/x/a.txt"])


def test_a_folder_is_read_through_its_manifest_which_says_what_is_dependent(tmp_path):
    truth = fill(tmp_path / "t", "1.gt.txt 2.gt.txt 3.gt.txt")
    (truth / "manifest.csv").write_text("image,source,blur\n1.png,p,1\n2.png,p,2\n")
    stored = pair_outputs(truth, [fill(tmp_path / "o", "1.txt 2.txt")])
    assert [(s.truth, s.source, s.metadata) for s in stored.samples] == [
        ("1.gt.txt", "p", {"blur": 1}),
        ("2.gt.txt", "p", {"blur": 2}),
    ]
    assert stored.remarks == ["1 file not in manifest.csv, left out: 3.gt.txt."]


def test_truth_is_never_silently_scored_as_the_output_beside_it(tmp_path):
    (fill(tmp_path, "a.txt b.txt") / "m.csv").write_text("image,truth\na.png,a.txt\nb.png,b.txt\n")
    for truth in (tmp_path, tmp_path / "m.csv"):
        assert "scored against itself" in pair_outputs(truth, [tmp_path]).remarks[0]
    stored = pair_outputs(tmp_path / "m.csv", [fill(tmp_path, "a.tess.txt")])
    assert [each.recognition.text for each in stored.outcomes] == ["a.tess.txt", ""]
