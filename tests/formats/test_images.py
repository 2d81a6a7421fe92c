import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from evalkit.errors import EvalkitError
from evalkit.formats.images import MAX_PIXELS, grey, read_headers, read_image, write_image
from evalkit.records import Raster

RAMP = np.linspace(0, 255, 16 * 32).round().astype(np.uint8).reshape(16, 32)


def through(path, image, **options):
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, **options)
    (raster,) = read_image(path)
    assert raster.pixels.dtype == np.uint8
    return raster


def page_sizes(path):
    return [header.size for header in read_headers(path)]


def distance(pixels, expected):
    assert pixels.shape == expected.shape
    return np.abs(pixels.astype(int) - expected).max()


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "CMYK"])
def test_grey_in_any_mode_is_grey(tmp_path, mode):
    image = Image.fromarray(RAMP).convert(mode)
    assert distance(through(tmp_path / "a.tif", image).pixels, RAMP) == 0


def test_one_bit_and_colour(tmp_path):
    pixels = through(tmp_path / "a.tif", RAMP > 99, compression="group4").pixels
    assert distance(pixels, (RAMP > 99) * 255) == 0
    colour = np.dstack([RAMP, RAMP, RAMP // 2])
    assert distance(through(tmp_path / "a.png", colour).pixels, colour) == 0
    assert distance(grey(colour), colour @ [0.299, 0.587, 0.114]) <= 1


@pytest.mark.parametrize(
    ("kind", "low", "high", "suffix"),
    [
        *(("uint16", 0, 2**bits - 1, "png") for bits in (8, 10, 12, 16)),
        (">u2", 0, 65535, "tif"),
        ("int32", 0, 65535, "tif"),
        ("int32", -32768, 32767, "tif"),
        *(("float32", 0, high, "tif") for high in (1, 255, 65535)),
        ("float32", -1, 1, "tif"),
    ],
)
def test_deep_images_scale(tmp_path, kind, low, high, suffix):
    values = (low + RAMP / 255 * (high - low)).astype(kind)
    assert distance(through(tmp_path / f"a.{suffix}", values).pixels, RAMP) <= 1


def test_deep_images_are_not_stretched(tmp_path):
    faint = RAMP // 4 + 128
    assert distance(through(tmp_path / "a.png", faint * np.uint16(257)).pixels, faint) == 0


@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_deep_colour(tmp_path, bits, suffix):
    values = (np.dstack([RAMP] * 3) / 255 * (2**bits - 1)).astype(np.uint16)
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), values)
    assert distance(read_image(tmp_path / f"a.{suffix}")[0].pixels, RAMP) <= (
        16 if bits < 16 else 1
    )


def test_sixteen_bits_with_white_as_zero(tmp_path):
    path = tmp_path / "a.tif"
    Image.fromarray(~RAMP * np.uint16(257)).save(path)
    tag = struct.pack("<HHI", 262, 3, 1)
    path.write_bytes(path.read_bytes().replace(tag + b"\1", tag + b"\0"))
    assert distance(read_image(path)[0].pixels, RAMP) == 0


def test_transparency_goes_on_white(tmp_path):
    ink = np.dstack([0 * RAMP] * 3 + [~RAMP])
    assert distance(through(tmp_path / "a.png", ink).pixels, RAMP) <= 1
    for image in (Image.fromarray(RAMP).convert("P"), RAMP, RAMP * np.uint16(257)):
        pixels = through(tmp_path / "b.png", image, transparency=0).pixels
        assert distance(pixels, np.where(RAMP, RAMP, 255)) == 0


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    raster = through(tmp_path / f"a.{suffix}", np.rot90(RAMP, turns).copy(), exif=exif)
    assert distance(raster.pixels, RAMP) <= 6
    assert page_sizes(tmp_path / f"a.{suffix}") == [(32, 16)]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(
    ("tag", "dpi"), [(None, None), (1, None), (72, None), (96, None), (9999, None), (300, 300)]
)
def test_only_a_credible_resolution_is_kept(tmp_path, suffix, tag, dpi):
    write_image(tmp_path / f"a.{suffix}", Raster(RAMP, tag))
    (raster,) = read_image(tmp_path / f"a.{suffix}")
    assert raster.dpi == dpi
    assert distance(raster.pixels, RAMP) <= 2 * (suffix == "jpg")


def test_every_page_of_a_tiff_but_no_thumbnail(tmp_path):
    first, thumbnail, second = map(Image.fromarray, (RAMP, RAMP[:2], RAMP.T > 99))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    first.save(tmp_path / "a.tif", save_all=True, append_images=[thumbnail, second])
    pages = read_image(tmp_path / "a.tif")
    assert [page.pixels.shape for page in pages] == [(16, 32), (32, 16)]
    assert distance(pages[1].pixels, (RAMP.T > 99) * 255) == 0


def header_only(path, width, height):
    Image.new("1", (1, 1)).save(path)
    data = path.read_bytes()
    chunk = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    path.write_bytes(data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:])
    return path


def test_the_pixel_limit_is_above_a_broadsheet_and_needs_no_decoding(tmp_path):
    broadsheet = round(600 / 25.4 * 600), round(750 / 25.4 * 600)
    assert broadsheet[0] * broadsheet[1] < MAX_PIXELS
    assert page_sizes(header_only(tmp_path / "a.png", *broadsheet)) == [broadsheet]
    for side in (20_001, 100_000):
        with pytest.raises(EvalkitError, match=r"a\.png has more than 400 million pixels"):
            read_image(header_only(tmp_path / "a.png", side, side))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("share", [0, 0.05, 0.7])
def test_a_file_cut_short_is_refused(tmp_path, suffix, share):
    path = tmp_path / f"a.{suffix}"
    Image.effect_noise((99, 99), 50).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(EvalkitError, match=path.name):
        read_image(path)
