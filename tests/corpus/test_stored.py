import re

import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

import evalkit
from evalkit.corpus.outputs import pair_outputs
from evalkit.errors import EvalkitError
from evalkit.jobs.score import score_outputs
from evalkit.results.differences import marked
from evalkit.results.headline import headline
from tests.formats.pdfs import Sheet, write_pdf
from tests.formats.pdfs import text as pdf_text

PAGES = ["Salt was weighed on the quay", "and the clerk wrote it down", "When the river froze"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def page(*texts, image="scan.png"):
    """A region for each text, side by side, each 400 wide on a page of 1000 by 500."""
    regions = "".join(
        f'<TextRegion id="r{n}"><Coords points="{400 * n},0 {400 * n + 400},200"/>'
        f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextRegion>"
        for n, text in enumerate(texts)
    )
    return (
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">'
        f'<Page imageFilename="{image}" imageWidth="1000" imageHeight="500">{regions}'
        "</Page></PcGts>"
    )


def hocr(words, size="2000 1000"):
    spans = "".join(
        f"<span class='ocrx_word' title='bbox {x} {y} {x + 90} {y + 40}'>{text}</span> "
        for text, x, y in words
    )
    return (
        f"<html><body><div class='ocr_page' title='bbox 0 0 {size}'>"
        f"<span class='ocr_line'>{spans}</span></div></body></html>"
    )


def scored(folder, truth="t", output="o", **options):
    stored = pair_outputs(folder / truth, [folder / output], **options)
    texts = [
        (" ".join(sample.truth.split()), " ".join(outcome.recognition.text.split()))
        for sample, outcome in zip(stored.samples, stored.outcomes, strict=True)
    ]
    return texts, " ".join(stored.remarks)


@pytest.mark.parametrize(
    ("truth", "output"),
    [
        ("t/gt_img_{}.txt", "o/res_img_{}.txt"),
        ("t/gt_img_{}.txt", "o/img_{}.txt"),
        ("t/gt_{}.txt", "t/res_{}.txt"),
        ("t/OCR-D-GT-SEG_000{}.txt", "o/OCR-D-OCR-TESS_000{}.txt"),
        ("t/FILE_000{}_OCR-D-GT.txt", "o/FILE_000{}_OCR-D-OCR.txt"),
        ("t/page/{}.txt", "o/txt/{}.txt"),
        ("t/book/{}.txt", "o/{}.txt"),
    ],
)
def test_names_that_differ_by_role(tmp_path, truth, output):
    write(tmp_path, {truth.format(n): f"t{n}" for n in (1, 2, 3)})
    write(tmp_path, {output.format(n): f"o{n}" for n in (1, 3)})
    assert scored(tmp_path, output=output[0])[0] == [("t1", "o1"), ("t2", ""), ("t3", "o3")]


def test_the_image_named_inside_pairs_only_where_it_tells_files_apart(tmp_path):
    write(tmp_path / "t", {f"{n}.xml": page(n, image=f"IMG/{n}.tif") for n in "ab"})
    write(tmp_path / "o", {"x.xml": page("B", image="b.png"), "y.xml": page("A", image="a.png")})
    assert scored(tmp_path)[0] == [("a", "A"), ("b", "B")]
    write(tmp_path / "o", {"x.xml": page("B", image="a.png")})
    with pytest.raises(EvalkitError, match="Give each output the name and subfolder"):
        scored(tmp_path)
    (tmp_path / "o/x.xml").rename(tmp_path / "o/b.xml")
    (tmp_path / "o/y.xml").rename(tmp_path / "o/a.xml")
    assert scored(tmp_path)[0] == [("a", "A"), ("b", "B")]


def test_mets_outweighs_names(tmp_path):
    files = {"t/1.txt": "a", "t/2.txt": "b", "o/1.txt": "B", "o/2.txt": "A"}
    listed = "".join(f'<file ID="{v}"><FLocat x:href="{k}"/></file>' for k, v in files.items())
    pages = "".join(
        f'<div TYPE="page" ID="p{n}"><fptr FILEID="{n}"/><fptr FILEID="{n.upper()}"/></div>'
        for n in "ab"
    )
    spaces = 'xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink"'
    write(
        tmp_path,
        files | {"mets.xml": f"<mets {spaces}>{listed}<structMap>{pages}</structMap></mets>"},
    )
    texts, remarks = scored(tmp_path)
    assert texts == [("a", "A"), ("b", "B")] and "mets.xml" in remarks


def test_an_export_counts_once_on_either_side(tmp_path):
    write(tmp_path, {"t/page/a.xml": page("low"), "t/txt/a.txt": "stale", "t/txt/b.txt": "tide"})
    write(tmp_path, {"o/a.txt": "law", "o/a.hocr": hocr([("law", 0, 0)])})
    texts, remarks = scored(tmp_path)
    assert texts == [("low", "law"), ("tide", "")]
    assert "used page/*.xml, not txt/*.txt. Their texts differ" in remarks
    assert "used *.hocr, not *.txt" in remarks
    assert scored(tmp_path, truth_format="text")[0][0] == ("stale", "law")


@pytest.mark.parametrize("side", ["truth", "output"])
def test_the_remedies_for_two_texts_of_one_page_work(tmp_path, side):
    write(tmp_path, {"t/a.txt": "low", "o/a.txt": "low", f"{side[0]}/a.xml": page("tide")})
    with pytest.raises(EvalkitError, match=f"--{side}-format page, or move one"):
        scored(tmp_path)
    assert "tide" in scored(tmp_path, **{f"{side}_format": "page"})[0][0]
    (tmp_path / side[0] / "a.xml").rename(tmp_path / "a.xml")
    assert scored(tmp_path)[0] == [("low", "low")]


def test_namesakes_in_other_folders_do_not_pair_until_those_are_named(tmp_path):
    write(tmp_path, {"t/book-a/01.txt": "low", "o/book-b/01.txt": "law"})
    with pytest.raises(EvalkitError, match="Name the subfolders") as error:
        scored(tmp_path)
    folders = re.search("such as (.*) and (.*)", str(error.value)).groups()
    assert scored(tmp_path, *folders)[0] == [("low", "law")]


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    import matplotlib as mpl

    path = tmp_path_factory.mktemp("pdf") / "doc.pdf"
    with mpl.rc_context({"pdf.fonttype": 42}), PdfPages(path) as document:
        for text in PAGES:
            (figure := Figure((4, 2))).text(0.1, 0.5, text)
            document.savefig(figure)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"doc.txt": "\f".join(PAGES) + "\f"}, PAGES),
        ({f"doc_p{n}.txt": text for n, text in enumerate(PAGES, 1)}, PAGES),
        ({f"doc/{n}.txt": text for n, text in enumerate(PAGES)}, PAGES),
        ({"doc.txt": "\n".join(PAGES)}, [" ".join(PAGES)]),
    ],
)
def test_a_pdf_is_truth_or_output(tmp_path, pdf, files, expected):
    write(tmp_path / "text", files)
    (write(tmp_path / "pdf", {"README.txt": ""}) / "doc.pdf").write_bytes(pdf)
    for sides in (
        ("text", "pdf"),
        ("pdf", "text"),
        ("text", "pdf/doc.pdf"),
        ("pdf/doc.pdf", "text"),
    ):
        assert scored(tmp_path, *sides)[0] == [(text, text) for text in expected]


def test_pages_can_be_chosen_only_where_they_are_told_apart(tmp_path, pdf):
    (write(tmp_path, {"o.txt": " ".join(PAGES)}) / "t.pdf").write_bytes(pdf)
    with pytest.raises(EvalkitError, match="end each page with a form feed"):
        scored(tmp_path, "t.pdf", "o.txt", pages="2")
    write(tmp_path, {"o.txt": "\f".join(PAGES)})
    assert scored(tmp_path, "t.pdf", "o.txt", pages="2")[0] == [(PAGES[1], PAGES[1])]


def test_a_bad_pdf_costs_itself_alone(tmp_path, pdf):
    write(tmp_path, {"t/a.txt": "\f".join(PAGES), "t/b.txt": "low", "o/b.pdf": "%PDF-1.4 cut"})
    (tmp_path / "o/a.pdf").write_bytes(pdf)
    texts, remarks = scored(tmp_path)
    assert texts[2:] == [(PAGES[2], PAGES[2]), ("low", "")] and "b.pdf" in remarks
    texts, remarks = scored(tmp_path, "o", "t")
    assert len(texts) == 3 and "b.pdf" in remarks


def test_pages_that_share_one_text_are_one_sample(tmp_path):
    write(
        tmp_path, {"t/book.txt": "a b c"} | {f"o/book_{n}.txt": t for n, t in enumerate("abc", 8)}
    )
    assert scored(tmp_path)[0] == scored(tmp_path, "o", "t")[0] == [("a b c", "a b c")]


def test_zones_keep_and_order_words_whatever_the_scale(tmp_path):
    words = [("tide", 900, 50), ("margin", 1800, 50), ("low", 100, 50), ("foot", 100, 900)]
    write(tmp_path, {"t/a.xml": page("low", "tide"), "o/a.hocr": hocr(words), "plain/a.txt": "low"})
    assert scored(tmp_path, zones=True)[0] == [("low tide", "low tide")]
    with pytest.raises(EvalkitError, match=r"a\.txt has text without boxes"):
        scored(tmp_path, output="plain", zones=True)
    with pytest.raises(EvalkitError, match="found no zones"):
        scored(tmp_path, truth="plain", zones=True)
    write(tmp_path, {"plain/a.uzn": "0 0 800 400 Text"})
    assert scored(tmp_path, truth="plain", zones=True)[0] == [("low", "low")]
    write(tmp_path, {"o/a.hocr": hocr(words, "1000 2000")})
    with pytest.raises(EvalkitError, match="cropped or turned"):
        scored(tmp_path, zones=True)


def test_pictures_reach_the_report_with_boxes_in_their_pixels(tmp_path):
    write(tmp_path, {"t/a.txt": "low", "o/a.hocr": hocr([("law", 100, 40)]), "i/.keep": ""})
    Image.new("L", (200, 100), 255).save(tmp_path / "i/a.png")
    t, o, images = (tmp_path / name for name in "toi")
    results = evalkit.score_files(t, o, images=images, out=tmp_path / "report")
    assert marked(results._run, "o", *results._run.samples, True)[1][2]["box"] == [10, 4, 19, 8]
    assert re.search("data:image/(webp|png|jpeg)", (results.folder / "index.html").read_text())
    with pytest.raises(EvalkitError, match="no image in"):
        pair_outputs(t, [o], images=o)


def test_a_document_exported_whole_and_by_page_counts_once(tmp_path):
    write(tmp_path, {f"t/page/a_{n}.xml": page(n) for n in "12"} | {"t/text/a.txt": "1 2"})
    write(tmp_path, {f"o/a_{n}.txt": n for n in "12"})
    assert scored(tmp_path)[0] == [("1", "1"), ("2", "2")]
    assert scored(tmp_path, truth_format="text")[0] == [("1 2", "1 2")]


def test_an_index_picks_a_text_of_either_side(tmp_path):
    two = '<TextEquiv index="1"><Unicode>law</Unicode></TextEquiv><TextEquiv index="0">'
    write(tmp_path, {"a.xml": page("low").replace("<TextEquiv>", two), "a.txt": "x"})
    assert scored(tmp_path, "a.xml", "a.xml", output_index=1)[0] == [("low", "law")]
    assert scored(tmp_path, "a.xml", "a.xml", index=1)[0] == [("law", "low")]
    assert scored(tmp_path, "a.txt", "a.xml", index=1)[0] == [("x", "law")]


def test_lists_among_files_are_not_scored_as_pages(tmp_path):
    write(tmp_path, {f"{side}/{name}.txt": "1.png\tlow\n" for side in "to" for name in "ab"})
    with pytest.raises(EvalkitError, match="name it in place of its folder"):
        scored(tmp_path)
    assert scored(tmp_path, "t/a.txt", "o/a.txt")[0] == [("low", "low")]
    assert len(scored(tmp_path, truth_format="text", output_format="text")[0]) == 2


def test_a_searchable_pdf_is_output_and_not_truth(tmp_path, pdf):
    import pypdfium2 as pdfium

    document = pdfium.PdfDocument(pdf)
    for each in document:
        scan = pdfium.PdfImage.new(document)
        scan.set_bitmap(each.render(scale=2))
        scan.set_matrix(pdfium.PdfMatrix().scale(*each.get_size()))
        for text in each.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
            pdfium.raw.FPDFTextObj_SetTextRenderMode(text, pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        each.insert_obj(scan)
        each.gen_content()
    document.save(write(tmp_path, {"a.txt": "\f".join(PAGES)}) / "a.pdf")
    expected = [(text, text) for text in PAGES]
    assert scored(tmp_path, "a.txt", "a.pdf")[0] == expected
    with pytest.raises(EvalkitError, match="hidden OCR layer"):
        scored(tmp_path, "a.pdf", "a.txt")
    assert scored(tmp_path, "a.pdf", "a.txt", truth_format="pdf_layer")[0] == expected


def test_a_stray_pdf_or_text_beside_the_truth_is_not_missing_output(tmp_path, pdf):
    write(tmp_path, {"t/a.txt": "low", "o/a.txt": "law", "other/paper.txt": "\f".join(PAGES)})
    (tmp_path / "t/paper.pdf").write_bytes(pdf)
    texts, remarks = scored(tmp_path)
    assert texts == [("low", "law")] and "paper.pdf" in remarks
    assert len(scored(tmp_path, output="other")[0]) == len(PAGES)


@pytest.mark.parametrize("rules", ["default", "isri"])
def test_pictures_change_no_figure(tmp_path, rules):
    write(tmp_path, {"t/a.txt": "low tide", "o/a.txt": "law tide\n", "i/.keep": ""})
    Image.new("L", (200, 100), 255).save(tmp_path / "i/a.png")
    bare, pictured = (
        headline(score_outputs(tmp_path / "t", [tmp_path / "o"], (), rules=rules, images=images))
        for images in (None, tmp_path / "i")
    )
    assert repr(bare) == repr(pictured)


@pytest.mark.parametrize("picture", [None, (600, 400), (900, 600)])
def test_a_text_layer_is_scaled_to_the_truth_whatever_the_picture(tmp_path, picture):
    # At 12 points, "Hedge" inks 34 by 11 points: the truth has two pixels to a point.
    truth = hocr([("Hedge", 160, 260)], "600 400").replace("250 300", "230 285")
    write(tmp_path, {"t/a.hocr": truth, "o/.keep": ""})
    write_pdf(tmp_path / "o/a.pdf", Sheet(pdf_text("Hedge", 80, 60)))
    if picture:
        Image.new("L", picture, 255).save(tmp_path / "a.png")
    images = picture and tmp_path / "a.png"
    run = score_outputs(tmp_path / "t", [tmp_path / "o"], (), images=images)
    assert run.table[["boxes", "output_boxes", "boxes_found"]].to_numpy().tolist() == [[1, 1, 1]]
