"""Judge a run against stated requirements."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from evalkit.analyses.check.views import Gate, judge
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import Stored, as_run
from evalkit.study.requirements import check_requirements
from evalkit.study.sources import read_study
from evalkit.support.output import claim_files, write_whole

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def check(
    results: Stored,
    *,
    study: str | Path | Mapping[str, Any] | None = None,
    junit: str | Path | None = None,
    rate: str | None = None,
) -> Gate:
    """The verdict on each of the [[requirements]] of the run's study, or of `study`.

    The result is true only if all pass. `junit` is a file to write them to, as JUnit XML.
    `rate` is that of the requirements that name none.
    """
    run = as_run(results)
    keys = "requirements", "target", "loss", "rate"
    stating = run.study if study is None else read_study(study, *keys)
    run = run.judged_by(rate or (None if study is None else stating.rate))
    claim_files(junit, mark=b'<testsuites name="evalkit"')
    if not stating.requirements:
        raise EvalkitError(
            "there is nothing to check: add [[requirements]] to the study, or name a file that has "
            "them with --study"
        )
    samples = list(run.samples.values())
    if run.finished:
        check_requirements(
            stating.requirements, run.labels, samples, stating.folder, run.folder, run.rates
        )
    aims = stating if {"target", "loss"} & stating.model_fields_set else run.study
    gate = judge(run, stating.requirements, stating.folder, aims)
    if junit:
        _write_junit(gate, Path(junit))
    return gate


def _write_junit(gate: Gate, path: Path) -> None:
    from evalkit.analyses.check.text import evidence, subject

    rows = gate.requirements.to_dict("records")
    unmet = sum(row["verdict"] != "pass" for row in rows)
    tallies = {"tests": str(len(rows)), "failures": str(unmet), "errors": "0"}
    root = ElementTree.Element("testsuites", {"name": "evalkit", **tallies})
    suite = ElementTree.SubElement(root, "testsuite", {"name": "requirements", **tallies})
    for row in rows:
        name = f"{row['number']}. {subject(row)}"
        case = ElementTree.SubElement(suite, "testcase", classname=row["engine"], name=name)
        # Too little data is a failure too: a CI system would let a skipped test through.
        if row["verdict"] != "pass":
            message = f"{row['verdict']}: {evidence(row)}"
            ElementTree.SubElement(case, "failure", type=row["verdict"], message=message)
        ElementTree.SubElement(case, "system-out").text = evidence(row)
    ElementTree.indent(root)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    write_whole(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n')
