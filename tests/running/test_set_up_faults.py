"""What a service or a set-up causes is unread, and never scored."""

import pytest

from evalkit.engines.base import UnavailableError
from evalkit.errors import EvalkitError
from evalkit.store import Store
from tests.running.fixtures import failures, numbered, read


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
