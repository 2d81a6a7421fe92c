"""Small inputs of the kinds that users have, each with what `evalkit score --json` must say.

A case has `files` and `args`, and some of:
  expect, at_most   figures of the first engine
  findings          kinds that must be found; an empty list means that there must be none
  ranks             a rate, and engines in strictly falling order of it
  refusal           words that a refusal must hold
  or_refusal        the same, where a refusal is as good as the figures
"""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner

from evalkit.cli import evalkit
from evalkit.errors import EvalkitError

FILES = sorted(Path(__file__).parent.glob("*.jsonl"))
LINES = [line for file in FILES for line in file.read_text("utf-8").split("\n")]
CASES = [json.loads(line) for line in LINES if line]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in case["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    done = CliRunner().invoke(evalkit, ["score", *case["args"], "--json"])
    if "refusal" in case or (done.exit_code and "or_refusal" in case):
        assert isinstance(done.exception, EvalkitError)
        assert all(
            word in str(done.exception) for word in case.get("refusal") or case["or_refusal"]
        )
        return
    assert done.exit_code == 0, done.exception
    summary = json.loads(done.stdout)
    first, expected = summary["engines"][0], case.get("expect", {})
    assert {key: first[key] for key in expected} == pytest.approx(expected)
    assert all(first[key] <= limit for key, limit in case.get("at_most", {}).items())
    if "ranks" in case:
        rate, *order = case["ranks"]
        values = {engine["name"]: engine[rate] for engine in summary["engines"]}
        assert all(values[better] > values[worse] for better, worse in pairwise(order))
    if "findings" in case:
        kinds = {finding["kind"] for finding in summary["findings"]}
        assert kinds >= set(case["findings"]) if case["findings"] else not kinds
