"""`evalkit tune` from end to end."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import evalkit
from evalkit.running.variants import AT_ONCE
from tests import helpers

TEXT = "abcdefghij"
ENGINE = """
import os

class Mine:
    version = "1"
    offers = {"lost": [0, 1, 2, 3, 4, 6, -1]}

    def __init__(self, lost=5):
        self.lost = lost

    def read(self, image):
        with open("reads.log", "a") as log:
            print(os.getpid(), self.lost, file=log)
        if self.lost < 0:
            raise ValueError("no such setting")
        return " ".join(["abcdefghij"[self.lost :]] * 3)
"""


def test_the_best_setting_is_found_within_the_budget_and_found_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(ENGINE)
    Path("scans").mkdir()
    for n in range(14):
        Image.new("L", (40 + n, 20), 255).save(f"scans/b{n // 2}_{n}.png")
        Path(f"scans/b{n // 2}_{n}.txt").write_text(" ".join([TEXT] * 3))
    command = ["tune", "scans", "--engine", "mine.py:Mine:prepare=none", "--budget", 60, "--json"]
    command += ["--name-fields", "(?P<book>[^_]+)_", "--workers", 1, "--out", "out"]
    found = json.loads(helpers.evalkit(*command).stdout)
    assert "lost=0" in found["best"]
    assert (found["default_error"], found["candidate_error"]) == (15 / 32, 0)
    held_out, choosing = ({page[:2] for page in found[side]} for side in ("held_out", "choosing"))
    assert len(held_out) == 4
    assert not held_out & choosing
    reads = [line.split() for line in Path("reads.log").read_text().splitlines()]
    assert len(reads) <= 60
    loaded = ({lost for process, lost in reads if process == each} for each, _ in reads)
    assert max(map(len, loaded)) <= AT_ONCE + 1
    shown = evalkit.load("out")
    assert (sorted(shown.samples), shown.labels) == (
        sorted(found["held_out"]),
        ["Mine", "Mine-tuned"],
    )

    [failed] = [remark for remark in shown.remarks if "every page tried" in remark]
    assert "judged: Mine (lost=-1). The first says: ValueError: no such setting" in failed

    again = helpers.evalkit(*command)
    assert json.loads(again.stdout) == found


@helpers.needs("ocrad")
def test_white_print_on_black_is_inverted(tmp_path):
    texts = [f"The quick brown fox, number {n}, jumps over a lazy dog" for n in range(14)]
    images = [Image.fromarray(np.invert(evalkit.typeset(t, unit="line").pixels)) for t in texts]
    engine = "ocrad:scale=1,threshold=0.5,prepare=[invert,pad]"
    tuned = evalkit.tune(
        images, engine, truth=texts, budget=50, rate="wer", out=tmp_path, workers=1
    )
    assert tuned.best == "ocrad:scale=1,threshold=0.5,prepare=invert"
    [compared] = tuned.results.compare("ocrad", "ocrad-tuned").itertuples()
    assert tuned.gain == pytest.approx((compared.difference, compared.low, compared.high))
    page = (tmp_path / "index.html").read_text("utf-8")
    assert "Use the tuned settings" in page
    assert "Before and after preparing" in page


@pytest.mark.parametrize(
    ("pages", "budget", "message"), [(5, 300, "at least 6 pages"), (8, 39, "at least 40 reads")]
)
def test_too_little_is_refused_before_any_read(tmp_path, pages, budget, message):
    pairs = [(Image.new("L", (20 + n, 20)), f"page {n}") for n in range(pages)]
    with pytest.raises(evalkit.EvalkitError, match=message):
        evalkit.tune(pairs, "cmd:absent {image}", budget=budget, out=tmp_path)
