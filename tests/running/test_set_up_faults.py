"""What a service or a set-up causes is unread, and never scored."""

import os

import pytest

from evalkit.engines.base import UnavailableError
from evalkit.errors import EvalkitError
from evalkit.store import Store
from tests.helpers import evalkit
from tests.running.fixtures import failures, faulty, logged, numbered, read


@pytest.mark.parametrize("last_answered", [10, 29])
def test_what_a_service_left_unread_is_not_stored_and_resumes(tmp_path, last_answered):
    samples, down, out = numbered(tmp_path, 30), tmp_path / "down", tmp_path / "out"

    def service(image):
        if down.exists() and image.width > last_answered:
            raise UnavailableError("it answered 429")
        return "text"

    down.touch()
    with pytest.raises(EvalkitError, match="answered 429"):
        read(service, samples, out)
    with Store.open(out) as store:
        assert {o.status for o in store.outcomes("service", [s.id for s in samples])} <= {"ok"}
    down.unlink()
    assert not failures(read(service, samples, out))


@pytest.mark.parametrize("count", [1, 4, 200])
def test_a_program_that_always_fails_gets_no_score(tmp_path, count):
    numbered(tmp_path / "scans", count)
    (tmp_path / "ocr.sh").write_text("echo 1 >> reads; echo no licence >&2; exit 3")
    done = evalkit("run", "scans", "--engine=cmd:sh ocr.sh {image}", cwd=tmp_path, status=2)
    assert "failed on every image: exit status 3: no licence" in done.stderr
    assert not (tmp_path / "reports/scans/summary.json").exists()
    assert len(logged(tmp_path, "reads")) < 100


def test_a_run_of_damaged_images_alone_gets_no_score(tmp_path):
    numbered(tmp_path / "scans", 1)
    (tmp_path / "scans/1.png").write_text("no image")
    done = evalkit("run", "scans", "--engine=cmd:true {image}", cwd=tmp_path, status=2)
    assert "failed on every image" in done.stderr


@pytest.mark.parametrize("fault", [lambda: 1 / 0, os.abort])
@pytest.mark.parametrize("lasts", [15, 29])
def test_an_engine_that_stops_working_is_not_scored_and_resumes(tmp_path, fault, lasts):
    samples, out, quota = numbered(tmp_path, 30), tmp_path / "out", tmp_path / "quota"

    def metered(image):
        if not (left := int(quota.read_text())):
            fault()
        quota.write_text(str(left - 1))
        return "text"

    quota.write_text(str(lasts))
    with pytest.raises(EvalkitError, match="has stopped working"):
        read(metered, samples, out)
    with Store.open(out) as store:
        assert [o.status for o in store.outcomes("metered", [s.id for s in samples])] == [
            "ok"
        ] * lasts
    quota.write_text("100")
    assert not failures(read(metered, samples, out))
    assert int(quota.read_text()) == 100 - (30 - lasts) - 6


@pytest.mark.parametrize("easy", [1, 15, 30])
def test_failures_on_hard_images_are_results_however_many_stand_together(tmp_path, easy):
    hard = [number for number in range(1, 31) if number != easy]
    outcomes = read(faulty(tmp_path, faults=dict.fromkeys(hard, "throw")), numbered(tmp_path, 30))
    assert failures(outcomes) == dict.fromkeys(hard, "error")
