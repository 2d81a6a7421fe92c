import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import md5

import numpy as np
import pytest
from PIL import Image

from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.formats import pdf_process
from evalkit.formats.images import read_headers, read_pages
from evalkit.formats.pdf import MAX_PAGES, page_count, render_page
from evalkit.formats.pdf_text import text_layers
from evalkit.records import ImageFile, Sample
from tests.formats.pdfs import Sheet, picture, text, write_pdf

NOISE = np.random.default_rng(0).choice(np.array([0, 255], np.uint8), (417, 625))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Some.PDF"


@pytest.mark.parametrize(("mode", "dpi"), [("1", 300), ("1", 203), ("1", 72), ("P", 150)])
def test_a_scan_keeps_its_pixels(path, mode, dpi):
    Image.fromarray(NOISE).convert(mode).save(path, "PDF", resolution=dpi)
    [page], [header] = read_pages(path), read_headers(path)
    assert np.array_equal(page.pixels, NOISE)
    assert (page.dpi, header.dpi, header.size) == (*[None if dpi == 72 else dpi] * 2, (625, 417))


@pytest.mark.parametrize("turns", range(4))
def test_a_turned_and_cropped_scan_within_a_form_keeps_its_pixels(path, turns):
    entries = f"/Rotate {90 * turns}/CropBox[48 0 300 200.16]"
    form = picture(600, 400.32)
    write_pdf(path, Sheet(".5 0 0 .5 0 0 cm /Form Do", (600, 401), entries, NOISE, form))
    page = render_page(path, 1)
    assert page.dpi == 150
    assert np.array_equal(page.pixels, np.rot90(NOISE[:, 100:], -turns))


def test_a_fax_has_its_rows_repeated(path):
    write_pdf(path, Sheet(picture(225, 300.24), (225, 300.24), picture=NOISE))
    assert np.array_equal(render_page(path, 1).pixels, NOISE.repeat(2, axis=0))


def test_other_pages_are_at_300_dpi_or_as_the_user_says(path):
    logo = Sheet(text("Words") + picture(30, 20), (144, 72), picture=NOISE)
    write_pdf(path, logo, Sheet("1 0 0 rg 0 0 9 9 re f"))
    first, second = read_pages(path)
    assert (first.pixels.shape, first.dpi) == ((300, 600), 300)
    assert second.pixels[-1, 0].tolist() == [255, 0, 0]
    [page] = render(Sample("1", None, ImageFile(str(path), 100, page=1), "1"))
    assert (page.pixels.shape, page.dpi) == ((100, 200), 100)


def test_threads_get_their_own_pages(path):
    write_pdf(path, *(Sheet("", (6 * n, 6)) for n in range(1, 61)))
    with ThreadPoolExecutor(8) as threads:
        pages = list(threads.map(read_pages(path).__getitem__, range(60)))
    assert [page.pixels.shape[1] for page in pages] == list(range(25, 1501, 25))


def test_a_huge_page_costs_itself_alone(path):
    write_pdf(path, Sheet("", (14400, 14400)), Sheet(""))
    with pytest.raises(EvalkitError, match=r"page 1 of .*Some.PDF has more than 400 million"):
        render_page(path, 1)
    assert render_page(path, 1, dpi=5).pixels.shape == (1000, 1000)
    assert render_page(path, 2).pixels.shape == (833, 1250)


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    j = 0
    for i, byte in enumerate(data, 1):
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        yield byte ^ state[(state[i] + state[j]) % 256]


def _encryption(password):
    """Revision 2 of the standard security handler."""
    padding = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
    key = md5((password + padding)[:32] + bytes(32) + b"\xc0\xff\xff\xff" + b"id").digest()[:5]
    checks = f"/O<{'00' * 32}>/U<{bytes(_rc4(key, padding)).hex()}>"
    return f"/ID[(id)(id)]/Encrypt<</Filter/Standard/V 1/R 2/P -64{checks}>>"


def test_only_a_password_for_opening_keeps_a_file_shut(path):
    assert page_count(write_pdf(path, Sheet(""), trailer=_encryption(b""))) == 1
    with pytest.raises(EvalkitError, match=r"Some.PDF is encrypted"):
        page_count(write_pdf(path, Sheet(""), trailer=_encryption(b"word")))


def test_bad_files_are_refused_by_name(path):
    with pytest.raises(EvalkitError, match=r"Some.PDF cannot be read: No such file"):
        page_count(path)
    whole = write_pdf(path, Sheet(text("One")), Sheet(text("Two"))).read_bytes()
    for data in (b"", b"<html>", whole[: len(whole) // 2], whole[:-30]):
        path.write_bytes(data)
        with pytest.raises(EvalkitError, match=r"Some.PDF is damaged"):
            page_count(path)
    path.write_bytes(whole.replace(b"/Count 2", b"/Count %d" % (MAX_PAGES + 1)))
    with pytest.raises(EvalkitError, match="more than 10,000 pages"):
        page_count(path)


@pytest.mark.windows
def test_a_crash_or_a_hang_costs_one_call(path, monkeypatch):
    child = pdf_process._Pdfium()
    assert "is damaged" in str(child.call(("os:_exit", [1])))
    with monkeypatch.context() as patch:
        patch.setattr(pdf_process, "MAX_SECONDS", 0.05)
        assert "takes more than" in str(child.call(("time:sleep", [600])))
    assert child.call(("math:sqrt", [4])) == 2
    child.end()


def test_mutations_give_a_result_or_a_refusal(path):
    content = text("Some words") + picture(30, 20, 50, 30) + "/Form Do"
    sheet = Sheet(content, (100, 60), "/Rotate 90", NOISE[:9, :9], text("More", y=40))
    whole, chance = write_pdf(path, sheet).read_bytes(), random.Random(0)
    for trial in range(120):
        data = bytearray(whole if trial % 2 else content.encode())
        for _ in range(chance.randint(1, 6)):
            data[chance.randrange(len(data))] = chance.choice(b"0019 -./<>[]()R\xff")
        if trial % 2:
            path.write_bytes(data)
        else:
            write_pdf(path, sheet._replace(content=data.decode("latin-1")))
        with suppress(EvalkitError):
            for layer in text_layers(path):
                assert len(layer.document.words) == len(layer.document.styles)
            assert all(page.pixels.size for page in read_pages(path, 72))
