import json

import numpy as np
import pytest
from PIL import Image

from evalkit.corpus import units
from evalkit.corpus.datasets import find_samples
from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.formats.images import Header
from evalkit.scoring.score import score
from tests.formats.test_documents import alto, equiv, page, region
from tests.helpers import data, evalkit


def fill(folder, names, size=(500, 700), text=None):
    """Blank images, and documents whose text is their own name."""
    for name in names.split():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.lower().endswith((".png", ".tif")):
            Image.new("1", size, 1).save(path)
        else:
            path.write_text(page(region("a", name)) if name.endswith(".xml") else text or name)
    return folder


def truths(dataset):
    return " ".join(str(sample.truth).strip() for sample in dataset.samples)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a.PNG a.TXT b.tif b.gt.txt c.png c.xml", "a.TXT b.gt.txt c.xml"),
        ("a.png a.gt.txt a.txt a.xml a.hocr b.png b.txt", "a.gt.txt"),
        ("a.png a.txt a.tess.txt a.json b.png b.tess.txt", "a.txt"),
        ("my-ocr-1.png my-ocr-1.txt", "my-ocr-1.txt"),
        ("s.1.png s.2.png s.2.txt", "s.2.txt"),
        ("p/1.bin.png p/1.gt.txt q/1.bin.png q/1.gt.txt", "p/1.gt.txt q/1.gt.txt"),
        ("a.png a.png.txt a.tif a.tif.txt", "a.png.txt a.tif.txt"),
        ("a.png a.txt out/results.sqlite out/b.png out/b.txt .c/d.png .c/d.txt", "a.txt"),
    ],
)
def test_truth_beside(tmp_path, names, expected):
    assert truths(find_samples(fill(tmp_path, names))) == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("a.png a.tif a.txt", r"both .*a\.png and .*a\.tif"),
        ("a.png a.txt a.xml", r"both .*a\.txt and .*a\.xml"),
        ("s.1.png s.2.txt", r"looked beside it for s\.1\.gt\.txt"),
        ("tif/a.png gt/a.txt", r"--truth one of these .*: gt"),
        ("a.txt", "holds no images"),
        ("a.png a.alto", r"a\.alto is broken"),
    ],
)
def test_refusals(tmp_path, names, message):
    with pytest.raises(EvalkitError, match=message):
        find_samples(fill(tmp_path, names))


def test_the_unpaired_are_counted_and_named(tmp_path):
    fill(tmp_path, "i/a.png i/b.png t/a.txt t/c.txt")
    found = find_samples(tmp_path / "i", truth=tmp_path / "t")
    assert (found.images_without_truth, found.truth_without_image) == (["b.png"], ["c.txt"])
    assert found.remarks == [
        "1 image without truth, left out: b.png.",
        "1 truth file without an image, left out: c.txt.",
    ]
    found = find_samples(tmp_path / "i", truth=tmp_path / "t", without_truth=True)
    assert truths(found) == "t/a.txt None"


def test_one_image(tmp_path):
    fill(tmp_path, "s.png s.back.png s.back.txt other.txt")
    assert truths(find_samples(tmp_path / "s.back.png")) == "s.back.txt"
    assert truths(find_samples(tmp_path / "s.png", truth=tmp_path / "other.txt")) == "other.txt"
    with pytest.raises(EvalkitError, match="no image"):
        find_samples(tmp_path / "s.png")


def test_page_names_its_image(tmp_path):
    for book in "pq":
        fill(tmp_path, f"{book}/img/1.png {book}/gt/x.xml")
        path = tmp_path / book / "gt/x.xml"
        path.write_text(path.read_text().replace("<Page", r'<Page imageFilename="C:\old\1.png"'))
    assert truths(find_samples(tmp_path)) == "p/gt/x.xml q/gt/x.xml"


def test_a_bad_image_fails_only_when_it_is_rendered(tmp_path):
    (fill(tmp_path, "a.tif a.txt b.txt") / "b.tif").write_bytes(b"II*\0")
    good, bad = find_samples(tmp_path, dpi=200).samples
    assert render(good)[0].dpi == 200
    with pytest.raises(EvalkitError, match=r"b\.tif"):
        render(bad)


def test_a_tiff_of_several_pages_is_one_sample(tmp_path):
    image = Image.new("L", (400, 30))
    image.save(fill(tmp_path, "a.txt") / "a.tif", save_all=True, append_images=[image] * 2)
    found = find_samples(tmp_path)
    assert len(render(found.samples[0])) == 3
    assert "a.tif (3 pages)" in found.remarks[0]


@pytest.mark.parametrize(
    ("text", "size", "unit"),
    [
        ("the tide is low today", (400, 40), "line"),
        ("今天下雨", (160, 40), "line"),
        ("harbour", (120, 40), "word"),
        ("q\u0303", (28, 28), "char"),
        ("low\ntide", (400, 80), "page"),
        ("a paragraph typed on one line " * 4, (600, 200), "page"),
        ("5", (1200, 1800), "page"),
    ],
)
def test_units(tmp_path, text, size, unit):
    found = find_samples(fill(tmp_path, "a.png a.txt b.png b.txt", size, text))
    assert {sample.unit for sample in found.samples} == {unit}
    assert bool(found.remarks) == (unit != "page")
    assert find_samples(tmp_path, unit="page").samples[0].unit == "page"


def test_a_page_among_lines_stays_a_page(tmp_path):
    fill(tmp_path, " ".join(f"{n}.png {n}.txt" for n in range(9)), (400, 40), "low tide")
    fill(tmp_path, "z.png z.txt", text="low\ntide")
    assert [sample.unit for sample in find_samples(tmp_path).samples] == ["line"] * 9 + ["page"]


def test_recognising_lines_opens_few_images(monkeypatch):
    opened = []
    line = Header((400, 40), (400, 40), None, False)
    monkeypatch.setattr(units, "read_headers", lambda path: opened.append(path) or [line])
    assert set(units.recognise_units(range(20_000), ["low tide"] * 20_000)) == {"line"}
    assert len(opened) < 100


def test_zones_follow_the_truth_and_the_scale_of_the_image(tmp_path):
    pixels = np.arange(180 * 180).reshape(180, 180).astype(np.uint8)
    for name in "abcd":
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    group = '<OrderedGroup><RegionRefIndexed regionRef="b"/></OrderedGroup>'
    order = f"<ReadingOrder>{group}</ReadingOrder>"
    regions = "".join(
        f'<TextRegion id="{name}"><Coords points="{points}"/>{equiv(text)}</TextRegion>'
        for name, points, text in [
            ("a", "0,0 10,5", "tide"),
            ("b", "20,30 40,50", "low"),
            ("c", "1,1 9,9", ""),
        ]
    )
    (tmp_path / "a.xml").write_text(page(order + regions))
    box = 'HPOS="0" VPOS="300" WIDTH="600" HEIGHT="300"'
    block = f'<TextBlock {box}><TextLine><String CONTENT="ebb"/></TextLine></TextBlock>'
    (tmp_path / "b.xml").write_text(alto(block))
    (fill(tmp_path, "c.txt d.txt") / "c.uzn").write_text("  5 6 7 8 Text\r\n\r\n")
    found = find_samples(tmp_path, zones=True)
    assert [sample.image.zones for sample in found.samples] == [
        ((40, 60, 80, 100), (0, 0, 20, 10)),
        ((0, 90, 90, 180),),
        ((5, 6, 12, 14),),
        (),
    ]
    assert found.samples[0].truth == "low\ntide\n"
    assert found.remarks == ["1 image without zones, read whole: d.png."]
    zone = render(found.samples[0])[0]
    assert zone.origin == (40, 60) and (zone.pixels == pixels[60:100, 40:80]).all()


def test_manifests(tmp_path):
    fill(tmp_path, "s/a.png s/b.png s/c.png s/d.png b.txt")
    (tmp_path / "m.csv").write_text(
        "\ufeffBox 4\r\nImage;Text;Truth;DPI;Unit;Source;box;blur\r\n"
        "s\\a.png;'-1,50 ;;300;Line;p;007;1,5\r\ns/b.png;;b.txt;;;p;8;2\r\n"
        "s/c.png;;later.txt;;;;;\r\ns/d.png;;;;;;;\r\n"
    )
    rows = [
        {"image": "s/a.png", "text": "'-1,50 ", "dpi": 300, "unit": "line", "box": "007"},
        {"image": "s/b.png", "truth": "b.txt", "text": None, "box": "8"},
    ]
    rows = [row | {"source": "p", "blur": blur} for row, blur in zip(rows, (1.5, 2), strict=True)]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = find_samples(tmp_path / "m.csv")
    assert found.samples == find_samples(tmp_path / "m.jsonl").samples
    first = found.samples[0]
    assert (first.truth, first.unit, first.image.dpi, first.source) == ("'-1,50 ", "line", 300, "p")
    assert first.metadata == {"box": "007", "blur": 1.5}
    assert found.images_without_truth == ["s/c.png", "s/d.png"]


def test_a_manifest_of_metadata_alone_finds_truth_by_name(tmp_path):
    fill(tmp_path, "i/a.png i/a.gt.txt t/a.txt")
    manifest = tmp_path / "i/manifest.csv"
    manifest.write_text("image,year\na.png,1850\n")
    for truth, text in ((None, "i/a.gt.txt"), (tmp_path / "t", "t/a.txt")):
        (sample,) = find_samples(manifest, truth=truth).samples
        assert (sample.truth, sample.metadata) == (text, {"year": 1850})
    manifest.write_text("file,checksum\nimage.png,1\n")
    assert truths(find_samples(tmp_path / "i")) == "i/a.gt.txt"


def test_absolute_paths_stay_out_of_names(tmp_path):
    fill(tmp_path, "x/p/a.png x/q/a.png")
    (tmp_path / "m.csv").write_text(f"image,text\n{tmp_path}/x/p/a.png,a\n{tmp_path}/x/q/a.png,b")
    assert [sample.id for sample in find_samples(tmp_path / "m.csv").samples] == [
        "p/a.png",
        "q/a.png",
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.png,x,,\na.png,y,,", "lines 2 and 3"),
        ("a.png,x,lien,", "line 2.*did you mean 'line'"),
        ("a.png,x,,high", "line 2.*dpi"),
        ("b.png,x,,", "none of the images"),
        ("a.png,,,", "no image .* has truth"),
    ],
)
def test_manifest_refusals(tmp_path, rows, message):
    (fill(tmp_path, "a.png") / "m.csv").write_text(f"image,text,unit,dpi\n{rows}")
    with pytest.raises(EvalkitError, match=message):
        find_samples(tmp_path / "m.csv")


def test_name_fields(tmp_path):
    fill(tmp_path, "hull_1850_1.png hull_1850_1.txt z.png z.txt")
    found = find_samples(tmp_path, name_fields=r"(?P<source>[a-z]+)_(?P<year>\d+)")
    assert [(s.source, s.metadata) for s in found.samples] == [
        ("hull", {"year": 1850}),
        ("z.png", {}),
    ]
    assert "z.png" in found.remarks[0]


def test_a_synthetic_folder_and_its_manifest_agree(tmp_path):
    evalkit("synth", "--count", 2, "--set", "blur=0.5,1", "--out", tmp_path / "s")
    found = find_samples(tmp_path / "s")
    assert found == find_samples(tmp_path / "s" / "manifest.csv")
    assert sorted(sample.metadata["blur"] for sample in found.samples) == [0.5, 0.5, 1, 1]
    assert len({sample.source for sample in found.samples}) == 2


@pytest.mark.parametrize(
    ("folder", "count", "unit"),
    [
        ("uw3-lines", 150, "line"),
        ("ajmc-greek-lines", 60, "line"),
        ("nubis", 21, "page"),
        ("ocrd-gt", 8, "page"),
        ("tapuscorpus", 3, "page"),
        *((name, 1, "page") for name in ("unlv-isri", "kraken", "ocrevaluation", "dinglehopper")),
    ],
)
def test_real_folders(folder, count, unit):
    found = find_samples(data("real", folder))
    assert [sample.unit for sample in found.samples] == [unit] * count
    assert not found.images_without_truth


def test_old_books():
    books = data("real", "old-books")
    found = find_samples(books / "binarized_300dpi/minimum/tiff", truth=books / "groundtruth")
    assert sum(score(sample.truth, "").characters for sample in found.samples) == 78_652
    assert render(found.samples[0])[0].dpi is None
