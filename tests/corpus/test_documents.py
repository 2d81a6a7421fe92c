"""PDFs, many-paged TIFFs and page images, with each way of giving their truth."""

import csv
import json

import numpy as np
import pytest
from PIL import Image

from evalkit.corpus.datasets import find_samples
from evalkit.corpus.pictures import pictures_in
from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.jobs.census import census
from evalkit.jobs.degrade import degrade_file
from evalkit.jobs.inspect import inspect
from evalkit.jobs.run import run
from tests.formats.pdfs import Sheet, picture, text, write_pdf
from tests.helpers import needs

TEXTS = ["Salt was weighed", "on the quay", "before each sailing"]
PAPER = np.full((200, 300), 255, np.uint8)


def digital(path):
    return write_pdf(path, *(Sheet(text(words, y=100)) for words in TEXTS))


def scan(path, layer=""):
    if path.suffix == ".tif":
        first, *rest = [Image.fromarray(PAPER)] * 3
        return first.save(path, save_all=True, append_images=rest) or path
    content = picture() + (text(layer, mode=3) if layer else "")
    return write_pdf(path, *[Sheet(content, picture=PAPER)] * 3)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".png"):
            Image.fromarray(PAPER).save(folder / name)
        else:
            (folder / name).write_bytes(content.encode())
    return folder


def truths(source, **settings):
    return {s.id: " ".join(s.truth.split()) for s in find_samples(source, **settings).samples}


def by_page(name, *pages):
    return {f"{name}#page={page}": TEXTS[page - 1] for page in pages or (1, 2, 3)}


def alto(*texts, unit="pixel"):
    box = 'HPOS="254" VPOS="127" WIDTH="254" HEIGHT="127"'
    pages = "".join(
        f'<Page><PrintSpace><TextBlock {box}><TextLine><String CONTENT="{words}"/></TextLine>'
        "</TextBlock></PrintSpace></Page>"
        for words in texts
    )
    described = f"<Description><MeasurementUnit>{unit}</MeasurementUnit></Description>"
    return f"<alto>{described}<Layout>{pages}</Layout></alto>"


def hocr(*texts):
    line = "<div class='ocr_page'><span class='ocr_line'>{}</span></div>"
    return f"<html><body>{''.join(map(line.format, texts))}</body></html>"


def page_xml(words, image="elsewhere.png", more=""):
    return (
        f'<PcGts><Page imageFilename="{image}" imageWidth="300" imageHeight="200"><TextRegion>'
        f'{more}<TextEquiv index="1"><Unicode>{words}</Unicode></TextEquiv></TextRegion></Page>'
        "</PcGts>"
    )


def test_a_born_digital_pdf_is_its_own_truth(tmp_path):
    digital(tmp_path / "a.PDF")
    assert truths(tmp_path) == truths(tmp_path / "a.PDF") == by_page("a.PDF")
    (sample,) = find_samples(tmp_path, pages="2,7", zones=True).samples
    assert (sample.image.page, sample.metadata) == (2, {"document": "a.PDF"})
    (zone,) = render(sample)
    assert zone.pixels.min() < 64
    assert zone.pixels.shape[0] < 100


def test_what_cannot_be_trusted_or_opened_is_left_out_and_named(tmp_path):
    write_pdf(tmp_path / "a.pdf", Sheet(text(TEXTS[0])), Sheet(text("Salt", font="Unmapped")))
    scan(tmp_path / "old.pdf", "5alt")
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4\n1 0")
    assert truths(tmp_path) == by_page("a.pdf", 1)
    said = " ".join(find_samples(tmp_path).remarks)
    for named in ("Left out cut.pdf", "mapping: a.pdf (page 2)", "for truth: old.pdf (pages 1-3)"):
        assert named in said
    assert str(tmp_path) not in said


def test_a_hidden_layer_is_truth_only_when_it_is_named(tmp_path):
    old = scan(tmp_path / "old.pdf", "5alt")
    with pytest.raises(EvalkitError, match=r"hidden OCR layer.*name the PDF itself with --truth"):
        find_samples(old)
    assert set(truths(old, truth=old).values()) == {"5alt"}
    assert "agreement with that OCR" in find_samples(old, truth=old).remarks[0]
    digital(tmp_path / "new.pdf")
    assert truths(tmp_path, truth=old) == truths(old, truth=old) | by_page("new.pdf")


def test_a_pdf_is_the_truth_of_its_scan(tmp_path):
    (tmp_path / "gt").mkdir()
    tiff, pdf = scan(tmp_path / "a.tif"), digital(tmp_path / "gt/a.pdf")
    assert truths(tiff, truth=pdf) == truths(tiff, truth=pdf.parent) == by_page("a.tif")
    write_pdf(pdf, Sheet(text("one page")))
    with pytest.raises(EvalkitError, match=r"3 pages, but its truth a\.pdf has 1"):
        find_samples(tiff, truth=pdf)


def test_searchable_output_beside_a_scan_is_no_sample(tmp_path):
    digital(write(tmp_path, {"a.png": "", "a.txt": "salt"}) / "a.pdf")
    assert truths(tmp_path) == {"a.png": "salt"}


@pytest.mark.parametrize("name", ["doc.pdf", "doc.tif"])
@pytest.mark.parametrize(
    "files",
    [
        {"doc.txt": "\f".join(TEXTS)},
        {"doc.gt.txt": "\ufeff" + "".join(f"{words}\r\n\f\r\n" for words in TEXTS)},
        {"doc.xml": alto(*TEXTS)},
        {"doc.hocr": hocr(*TEXTS)},
        {f"doc_p{n}.txt": words for n, words in enumerate(TEXTS, 1)},
        {f"doc.p{n}.txt": words for n, words in enumerate(TEXTS, 1)},
        {f"doc-{n:04}.gt.txt": words for n, words in enumerate(TEXTS)},
        {f"doc/{n}.txt": words for n, words in enumerate(TEXTS, 1)},
    ],
)
def test_truth_page_by_page(tmp_path, name, files):
    document = scan(write(tmp_path, files) / name)
    assert truths(tmp_path) == truths(document) == by_page(name)
    assert truths(tmp_path, pages=[3, 1]) == by_page(name, 1, 3)


@pytest.mark.parametrize("name", ["doc.pdf", "doc.tif"])
def test_one_text_is_one_sample_and_cannot_be_cut(tmp_path, name):
    scan(write(tmp_path, {"doc.txt": " ".join(TEXTS)}) / name)
    (sample,) = find_samples(tmp_path, pages="1-9").samples
    assert (sample.id, len(render(sample))) == (name, 3)
    with pytest.raises(EvalkitError, match="form feed"):
        find_samples(tmp_path, pages="1-2")
    write(tmp_path, {"doc.txt": "\f".join(TEXTS) + "\f"})
    assert truths(tmp_path, pages="1-2") == by_page(name, 1, 2)


@pytest.mark.parametrize(
    "files",
    [
        {"doc.txt": "a\fb\f"},
        {"doc.txt": "a\fb\fc\fd"},
        {"doc.xml": alto("a", "b")},
        {f"doc_{n}.txt": "a" for n in range(4)},
    ],
)
def test_a_count_that_differs_costs_that_document(tmp_path, files):
    digital(write(tmp_path, files | {"b.png": "", "b.txt": "salt"}) / "doc.pdf")
    assert truths(tmp_path) == {"b.png": "salt"}
    assert find_samples(tmp_path).remarks[0].startswith("Left out doc.pdf: it has 3 pages, but")


def test_a_folder_of_numbers_is_the_truth_of_one_document(tmp_path):
    write(tmp_path, {"gt/page_1.txt": TEXTS[0], "gt/page_3.txt": TEXTS[2]})
    assert truths(scan(tmp_path / "a.pdf"), truth=tmp_path / "gt") == by_page("a.pdf", 1, 3)


def test_page_images_with_one_truth_are_one_sample(tmp_path):
    names = [f"doc_{n}.png" for n in range(1, 11)]
    rows = "image,truth\n" + "".join(f"{name},doc.txt\n" for name in names)
    write(tmp_path, dict.fromkeys(names, "") | {"doc.txt": "salt", "m.csv": rows})
    for source, truth in ((tmp_path, None), (tmp_path, "doc.txt"), (tmp_path / "m.csv", None)):
        (sample,) = find_samples(source, truth=truth and tmp_path / truth).samples
        paths = [image.path for image in (sample.image, *sample.image.following)]
        assert paths == [str(tmp_path / name) for name in names]
        assert len(render(sample)) == len(names)
    (tmp_path / "doc_4.png").unlink()
    with pytest.raises(EvalkitError, match="no image"):
        find_samples(tmp_path)


def test_scans_of_one_page_stay_apart(tmp_path):
    rows = "image,truth,scanner\na1.png,a.txt,old\na2.png,a.txt,new\n"
    write(tmp_path, {"a1.png": "", "a2.png": "", "a.txt": "salt", "m.csv": rows})
    assert truths(tmp_path / "m.csv") == {"a1.png": "salt", "a2.png": "salt"}


@pytest.mark.parametrize(
    ("rows", "pages"),
    [
        ("image\na.pdf", (1, 2, 3)),
        ("image\na.pdf#page=2", (2,)),
        ("image,truth\na.pdf#page=3,all.txt", (3,)),
        ("image,truth\na.pdf#page=3,last.txt", (3,)),
        ("image,page,truth\na.pdf,1,all.txt\na.pdf,3,all.txt", (1, 3)),
    ],
)
def test_manifests(tmp_path, rows, pages):
    files = {"m.csv": rows, "all.txt": "\f".join(TEXTS), "last.txt": TEXTS[2]}
    digital(write(tmp_path, files) / "a.pdf")
    assert truths(tmp_path / "m.csv") == by_page("a.pdf", *pages)


def test_one_page_is_not_scored_against_a_whole_document(tmp_path):
    scan(write(tmp_path, {"m.csv": "image\na.pdf#page=2", "a.txt": "all of it"}) / "a.pdf")
    with pytest.raises(EvalkitError, match="one text"):
        find_samples(tmp_path / "m.csv")


def test_a_census_draws_pages_that_can_be_transcribed(tmp_path):
    scan(write(tmp_path, {"c/cut.pdf": "%PDF"}) / "c/a.pdf")
    worklist = tmp_path / "w.csv"
    drawn = census(tmp_path / "c", out=worklist, pages=2)
    assert (drawn.size, drawn.remarks[0][:16]) == (3, "Left out cut.pdf")
    census(tmp_path / "c", out=worklist, pages=3, extend=True)
    for row in csv.DictReader(worklist.read_text("utf-8-sig").splitlines()):
        write(tmp_path, {row["truth"]: TEXTS[int(row["image"][-1]) - 1]})
    assert truths(worklist) == truths(worklist, truth=tmp_path / "truth") == by_page("a.pdf")
    assert truths(tmp_path / "c", truth=tmp_path / "truth") == by_page("a.pdf")


def test_a_drawn_page_does_not_get_the_truth_of_its_whole_document(tmp_path):
    rows = "image,truth\na.pdf,a.txt\nb_1.png,b.txt\nb_2.png,b.txt\n"
    files = {"m.csv": rows, "a.txt": "all", "b.txt": "all", "b_1.png": "", "b_2.png": ""}
    scan(write(tmp_path, files) / "a.pdf")
    assert census(tmp_path / "m.csv", out=tmp_path / "w.csv", pages=5).size == 5
    samples = find_samples(tmp_path / "w.csv", without_truth=True).samples
    assert [sample.truth for sample in samples] == [None] * 5


def test_other_commands_take_pages(tmp_path):
    pdf = digital(tmp_path / "a.pdf")
    assert list(pictures_in(tmp_path)[0]) == list(by_page("a.pdf"))
    found = inspect(tmp_path, pages="2-3", out=tmp_path / "seen", workers=1)
    assert sorted(image["page"] for image in found.images) == [2, 3]
    written = degrade_file(pdf, tmp_path / "w.png", pages="1,3", dpi=144)
    assert [path.name for path in written] == ["w-001.png", "w-003.png"]
    assert Image.open(written[0]).size == (600, 400)


@needs("tesseract")
def test_a_study_sweeps_over_a_pdf(tmp_path):
    dataset = {"images": str(digital(tmp_path / "a.pdf")), "pages": 3, "sweep": {"blur": [0.5]}}
    run({"datasets": [dataset]}, ["tesseract"], out=tmp_path / "out", workers=1)
    (engine,) = json.loads((tmp_path / "out/summary.json").read_text("utf-8"))["engines"]
    assert (engine["characters"], engine["character_errors"]) == (len(TEXTS[2]), 0)


def test_level_index_and_format(tmp_path):
    line = '<TextLine><TextEquiv index="1"><Unicode>line</Unicode></TextEquiv>'
    line += '<TextEquiv index="2"><Unicode>second</Unicode></TextEquiv></TextLine>'
    write(tmp_path, {"a.png": "", "a.xml": page_xml("region", more=line)})
    assert truths(tmp_path) == {"a.png": "line"}
    assert truths(tmp_path, level="region") == {"a.png": "region"}
    assert truths(tmp_path, index=2) == {"a.png": "second"}
    assert truths(tmp_path, truth_format="text")["a.png"].startswith("<PcGts>")


def test_zones_in_tenths_of_a_millimetre(tmp_path):
    write(tmp_path, {"a.png": "", "a.xml": alto("salt", unit="mm10")})
    with pytest.raises(EvalkitError, match=r"a\.xml.*--dpi"):
        find_samples(tmp_path, zones=True)
    (sample,) = find_samples(tmp_path, zones=True, dpi=100).samples
    assert sample.image.zones == ((100, 50, 200, 100),)


@pytest.mark.parametrize("rows", ["x/crops/a.png\tsalt\nx/crops/b.png\tquay\n", "a salt\nb quay\n"])
def test_a_list_of_labels_as_source_or_truth(tmp_path, rows):
    write(tmp_path, {"x/crops/a.png": "", "x/crops/b.png": "", "list.txt": rows})
    named = {"truth_format": None if "\t" in rows else "kaldi"}
    labels, images = tmp_path / "list.txt", tmp_path / "x/crops"
    for source, truth in ((labels, None), (images, labels), (tmp_path / "x", labels)):
        assert list(truths(source, truth=truth, **named).values()) == ["salt", "quay"]


def test_a_manifest_that_has_moved_from_its_images(tmp_path):
    write(tmp_path, {"i/a.png": "", "t/m.csv": "image,text\nold/a.png,salt"})
    with pytest.raises(EvalkitError, match="name the images' folder and add --truth"):
        find_samples(tmp_path / "t/m.csv")
    assert list(truths(tmp_path / "i", truth=tmp_path / "t/m.csv").values()) == ["salt"]


def workspace(folder, groups, with_mets):
    files = {"OCR-D-IMG/IMG_1.png": "", "OCR-D-BIN/BIN_1.png": ""}
    inside = "lost.png" if with_mets else "OCR-D-IMG/IMG_1.png"
    files |= {f"{group}/{group}_1.xml": page_xml(words, inside) for group, words in groups.items()}
    if with_mets:
        file = '<m:file ID="f{}"><m:FLocat x:href="{}"/></m:file>'
        files["mets.xml"] = (
            '<m:mets xmlns:m="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">'
            f"<m:fileSec>{''.join(file.format(*each) for each in enumerate(files))}</m:fileSec>"
            '<m:structMap TYPE="PHYSICAL"><m:div><m:div TYPE="page">'
            + "".join(f'<m:fptr FILEID="f{n}"/>' for n in range(len(files)))
            + "</m:div></m:div></m:structMap></m:mets>"
        )
    return write(folder, files)


@pytest.mark.parametrize("with_mets", [False, True])
def test_ocrd_file_groups(tmp_path, with_mets):
    groups = {"OCR-D-GT-SEG-LINE": "salt", "OCR-D-GT-SEG-PAGE": "", "OCR-D-OCR-TESS": "5alt"}
    assert truths(workspace(tmp_path, groups, with_mets)) == {"OCR-D-IMG/IMG_1.png": "salt"}
    workspace(tmp_path, groups | {"OCR-D-GT-OLD": "falt"}, with_mets)
    with pytest.raises(EvalkitError, match="choose with --truth") as error:
        find_samples(tmp_path)
    remedy = str(error.value).rpartition("--truth ")[2]
    for source in (tmp_path, tmp_path / "OCR-D-IMG"):
        assert list(truths(source, truth=remedy).values()) == ["salt"]


def test_two_copies_of_the_image_named_inside(tmp_path):
    write(tmp_path, {"bin/1.png": "", "grey/1.png": "", "gt/x.xml": page_xml("salt", "1.png")})
    with pytest.raises(EvalkitError, match="name one folder") as error:
        find_samples(tmp_path)
    source, truth = str(error.value).rpartition("as in: ")[2].split(" --truth ")
    assert truths(source, truth=truth) == {"1.png": "salt"}


def test_the_folders_that_an_error_suggests_do_pair(tmp_path):
    write(tmp_path, {"scans/a.png": "", "typed/a.txt": "salt"})
    with pytest.raises(EvalkitError, match="own folder") as error:
        find_samples(tmp_path)
    source, truth = str(error.value).rpartition("as in: ")[2].split(" --truth ")
    assert truths(source, truth=truth) == {"a.png": "salt"}


@pytest.mark.parametrize("folders", [("", "", ""), ("page/", "alto/", "txt/")])
def test_an_export_in_three_formats_counts_once(tmp_path, folders):
    contents = {"a.page.xml": page_xml("salt", "a.png"), "a.alto.xml": alto("salt")}
    pairs = zip(folders, (contents | {"a.txt": "salt"}).items(), strict=True)
    write(tmp_path, {"a.png": ""} | {folder + name: words for folder, (name, words) in pairs})
    assert truths(tmp_path) == {"a.png": "salt"}


@pytest.mark.parametrize(
    ("rows", "truth", "expected"),
    [
        ("image,truth\nold.png,a.txt\nnew.png,a.txt", "salt", ["salt", "salt"]),
        ("image,truth\nscan_1.png,a.txt\nscan_2.png,a.txt", "salt", ["salt", "salt"]),
        ("image,truth,page\nold.png,a.txt,1\nnew.png,a.txt,2", "salt", ["salt"]),
        ("image,truth\nold.png,a.txt\nnew.png,a.txt", "salt\ftar", ["salt", "tar"]),
    ],
)
def test_rows_with_one_truth_are_pages_only_if_something_says_so(tmp_path, rows, truth, expected):
    images = dict.fromkeys(["old.png", "new.png", "scan_1.png", "scan_2.png"], "")
    write(tmp_path, images | {"a.txt": truth, "m.csv": rows})
    assert list(truths(tmp_path / "m.csv").values()) == expected
