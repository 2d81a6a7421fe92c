"""A sample is one page of a file, or all of them in turn."""

import tracemalloc

import pytest
from PIL import Image

import evalkit as api

SIDE = 1500


def book(path, pages, side=20):
    first, *rest = (Image.new("L", (side, side), number) for number in range(1, pages + 1))
    first.save(path, save_all=True, append_images=rest, compression="tiff_lzw")


def number(image):
    return f"page {image.getpixel((0, 0))}"


@pytest.mark.parametrize(
    "rows",
    [
        "image,text\nbook.tif#page=3,page 3\nbook.tif#page=1,page 1\n",
        "image,page,text\nbook.tif,3,page 3\nbook.tif,1,page 1\n",
    ],
)
def test_a_manifest_names_single_pages(rows, tmp_path):
    book(tmp_path / "book.tif", 3)
    (tmp_path / "m.csv").write_text(rows)
    table = api.run(tmp_path / "m.csv", number, out=tmp_path / "out").export(texts=True)
    assert table["output"].tolist() == table["truth"].tolist()
    assert sorted(table["output"]) == ["page 1", "page 3"]


def test_a_page_past_the_last_is_named(tmp_path):
    book(tmp_path / "book.tif", 3)
    (tmp_path / "m.csv").write_text("image,text\nbook.tif#page=4,page 4\n")
    with pytest.raises(api.EvalkitError, match=r"book\.tif: it has 3 pages, and no page 4"):
        api.run(tmp_path / "m.csv", number, out=tmp_path / "out")


def test_a_report_holds_few_pages_of_a_book_at_once(tmp_path):
    (scans := tmp_path / "scans").mkdir()
    book(scans / "book.tif", pages := 60, SIDE)
    (scans / "book.gt.txt").write_text("\n".join(f"page {n + 1}" for n in range(pages)))
    results = api.run(scans, number, out=tmp_path / "out")
    assert results.summary()["cer"].item() == 0
    assert results.outcome("book.tif", "number").recognition.regions[-1].page == pages
    tracemalloc.start()
    try:
        api.write_report(tmp_path / "out")
        assert tracemalloc.get_traced_memory()[1] < pages * SIDE**2 / 4
    finally:
        tracemalloc.stop()
