import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evalkit.errors import EvalkitError
from evalkit.records import Document
from evalkit.running.cache import Cache
from evalkit.support import trimming
from evalkit.support.cache import BLOCK, cache_folder, cache_limit
from evalkit.support.trimming import trim_cache

ENGINE = "e" * 32


def key(number):
    return "00" + hashlib.sha256(b"%d" % number).hexdigest()[2:]


def fill(numbers):
    cache = Cache("run")
    for number in numbers:
        cache.put(ENGINE, key(number), Document(str(number)), 1.0)
        os.utime(next(cache_folder().rglob(key(number)[2:])), (1e9 + number,) * 2)
    return cache


def kept():
    return [n for n in range(40) if any(cache_folder().rglob(key(n)[2:]))]


@pytest.fixture
def limit(monkeypatch, tmp_path):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    return lambda count: monkeypatch.setenv("EVALKIT_CACHE_GB", str((count * BLOCK + 1) / 1e9))


def test_the_least_lately_used_go_and_only_a_full_cache_is_walked(limit, monkeypatch):
    limit(20)
    cache = fill(range(10))
    trim_cache()
    fill(range(10, 18))
    with monkeypatch.context() as patch:
        patch.setattr(trimming, "_sweep", None)
        trim_cache()
    assert cache.get(ENGINE, key(0)) == cache.get(ENGINE, key(0)) is not None
    fill([18])
    trim_cache()
    assert kept() == [0, *range(4, 19)]  # With their two folders, nine tenths of 20.


def test_zero_keeps_nothing_of_ours_and_all_that_is_not(limit):
    fill(range(3))
    root, name = cache_folder(), "a" * 64
    ours = [f"reads-1/{ENGINE}/aa/{name[2:]}{draft}" for draft in ("", f".{ENGINE}")]
    ours += [f"written/{name}", f"evalkit-images/{name}.png"]
    theirs = ["a.txt", f"images/{name}.png", "written/essay", "reads-1/notes", f"other/{name}"]
    for path in (root / each for each in ours + theirs):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x")
    limit(0)
    Cache("run").put(ENGINE, key(5), Document("5"), 1.0)
    assert kept() == [0, 1, 2]
    trim_cache()
    left = {path for path in root.rglob("*") if path.is_file() and path.stat().st_size}
    assert left == {root / each for each in theirs}
    assert not any(root.rglob(ENGINE))


def test_a_file_that_will_not_go_is_tried_later(limit, monkeypatch):
    fill(range(3))
    limit(0)
    unlink = Path.unlink

    def refuse(path, **options):
        if path.name == key(0)[2:]:
            raise PermissionError
        unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        patch.setattr(trimming, "_RETRY_SECONDS", -1)
        trim_cache()
    assert kept() == [0]
    trim_cache()
    assert kept() == []


@pytest.mark.parametrize("killed", [False, True])
def test_an_image_stays_as_long_as_the_process_that_needs_it(limit, killed):
    limit(0)
    code = (
        "import os; from evalkit.support.trimming import lend_image;"
        "lend_image('a' * 64 + '.png', b'x'); print(flush=True); input() and os._exit(1)"
    )
    image = cache_folder() / "evalkit-images" / ("a" * 64 + ".png")
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", code], stdin=pipe, stdout=pipe) as user:
        user.stdout.readline()
        trim_cache()
        assert image.exists()
        user.communicate(b"die\n" if killed else b"\n")
    assert image.exists() == killed
    trim_cache()
    assert not image.exists()


@pytest.mark.parametrize("value", ["lots", "-1", "nan", "inf", "5GB", "1,5"])
def test_a_bad_limit_is_named(monkeypatch, value):
    monkeypatch.setenv("EVALKIT_CACHE_GB", value)
    with pytest.raises(EvalkitError, match=f"EVALKIT_CACHE_GB .* not '{value}'"):
        cache_limit()
