"""Workers that are started before the run needs them."""

from evalkit.running import spares


def started():
    return [child for _, child in spares._spares]


def test_a_spare_is_used_once_and_the_rest_are_ended():
    with spares.starting_early(8, None):
        unused, used = started()
        assert spares.worker_process(None) is used
    assert used.is_running
    assert not unused.is_running
    used.close()


def test_a_spare_is_not_used_under_another_environment_or_limit(monkeypatch):
    with spares.starting_early(2, None):
        early = started()
        taken = [spares.worker_process(1.0)]
        monkeypatch.setenv("SET_BY_A_PLUGIN", "1")
        taken.append(spares.worker_process(None))
        assert not any(child.is_running for child in early)
    for child in taken:
        assert child.is_running
        child.close()
