"""What becomes of stored output when an engine falters, or an earlier release wrote it."""

import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from evalkit.engines.base import UnavailableError
from evalkit.engines.complaints import complaint_in
from evalkit.engines.identity import identify
from evalkit.engines.spec import parse_engines
from evalkit.errors import EvalkitError
from evalkit.records import ImageFile, Sample
from evalkit.running.reuse import FromFolder
from evalkit.store import FILE_NAME
from evalkit.store.schema import PARSED
from tests.running.fixtures import failures, faulty, logged, numbered, read


def test_an_engine_that_dies_during_the_check_loses_no_read(tmp_path):
    samples, out, quota = numbered(tmp_path, 12), tmp_path / "out", tmp_path / "quota"

    def metered(image):
        if not (left := int(quota.read_text())):
            raise RuntimeError("no credit")
        quota.write_text(str(left - 1))
        return "text"

    engine = {"name": metered, "version": "1"}
    quota.write_text("12")
    read(engine, samples, out, cache=False)
    quota.write_text("2")
    with pytest.raises(EvalkitError, match=r"read before.*no credit"):
        read(engine, samples, out, cache=False)
    quota.write_text("6")  # Enough for the check alone.
    assert not failures(read(engine, samples, out, cache=False))


def test_failures_stored_by_an_earlier_release_are_read_again_once(tmp_path, monkeypatch):
    samples, out, down = numbered(tmp_path, 4), tmp_path / "out", tmp_path / "down"

    def service(image):
        if image.width == 4 or (image.width == 3 and down.exists()):
            raise RuntimeError("no")
        return "text"

    engine = {"name": service, "version": "1"}
    down.touch()
    with monkeypatch.context() as released:
        released.setattr(FromFolder, "_save", lambda _: None)
        assert failures(read(engine, samples, out)) == {3: "error", 4: "error"}
    down.unlink()
    upgraded = read(engine, samples, out)
    assert failures(upgraded) == {4: "error"}
    assert read(engine, samples, out)[4] == upgraded[4]


def test_only_images_whose_pixels_a_release_changed_are_read_again(tmp_path, monkeypatch):
    def sample(width, mode, dpi, **defects):
        path = tmp_path / f"{width}.tif"
        Image.new(mode, (width, 8), "red").save(path, dpi=dpi)
        return Sample(str(width), "text", ImageFile(str(path)), str(width), defects=defects)

    fax, degraded_colour = sample(20, "1", (204, 98)), sample(21, "RGB", (300, 300), jpeg=90)
    unchanged = [sample(22, "RGB", (300, 300)), sample(23, "L", (300, 300), jpeg=90)]
    samples, out = [fax, degraded_colour, *unchanged], tmp_path / "out"
    monkeypatch.setattr("evalkit.running.runner.kind_of", lambda _: "known")
    read(faulty(tmp_path, version=1), samples, out, cache=False)
    [spec] = parse_engines([faulty(tmp_path, version=1)])
    with closing(sqlite3.connect(out / FILE_NAME)) as database, database:
        database.execute("UPDATE outcomes SET edition = ?", [PARSED + identify(spec).first_key])
    for _ in range(2):
        read(faulty(tmp_path, version=1), samples, out, cache=False)
        assert sorted(logged(tmp_path, "reads")[len(samples) :]) == [20, 21]


def test_a_sample_that_a_service_always_refuses_is_named(tmp_path):
    def service(image):
        if image.width == 3:
            raise UnavailableError("it answered 500")
        return "text"

    with pytest.raises(EvalkitError, match=r"left samples unread \(3\): it answered 500"):
        read(service, numbered(tmp_path, 8))


@pytest.mark.parametrize(
    "said", ["The image service is temporarily unavailable", "Rate limit for images reached"]
)
def test_an_outage_under_status_400_is_not_blamed_on_the_image(said):
    assert isinstance(complaint_in(400, said).error("host", str), UnavailableError)
