"""Judge a run against stated requirements."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from evalkit.errors import EvalkitError, unknown
from evalkit.formats.text import read_toml
from evalkit.jobs.paths import as_run
from evalkit.results.check import Gate, judge
from evalkit.results.check_kinds import finished
from evalkit.results.run import Run
from evalkit.study.requirements import check_requirements
from evalkit.study.study import Study, validate_study

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_JUNIT_START = '<testsuites name="evalkit"'


def check(
    results: Run | str | Path,
    *,
    study: str | Path | Mapping[str, Any] | None = None,
    junit: str | Path | None = None,
) -> Gate:
    """The verdict on each of the [[requirements]] of the run's study, or of `study`.

    The result is true only if all pass. `junit` is a file to write them to, as JUnit XML.
    """
    run = as_run(results)
    stating = run.study if study is None else read_study(study, "requirements", "target")
    if not stating.requirements:
        raise EvalkitError(
            "there is nothing to check: add [[requirements]] to the study, or name a file that has "
            "them with --study"
        )
    samples = list(run.samples.values())
    if finished(run):
        check_requirements(stating.requirements, run.labels, samples, stating.folder, run.folder)
    target = stating.target if "target" in stating.model_fields_set else run.study.target
    gate = judge(run, stating.requirements, stating.folder, target)
    if junit:
        _write_junit(gate, Path(junit))
    return gate


def read_study(study: str | Path | Mapping[str, Any], *keys: str) -> Study:
    """Only these keys of a study, so that its datasets and plug-ins need not be at hand."""
    if isinstance(study, Mapping):
        table, origin = dict(study), ""
    else:
        table, origin = {"folder": Path(study).parent, **read_toml(study)}, str(study)
    table = {str(key).lower(): value for key, value in table.items()}
    for key in table.keys() - Study.model_fields.keys():
        raise EvalkitError(f"{origin or 'the study'}: {unknown('key', key, Study.model_fields)}")
    return validate_study({k: v for k, v in table.items() if k in (*keys, "folder")}, origin)


def _write_junit(gate: Gate, path: Path) -> None:
    from evalkit.report.decisions import evidence, subject
    from evalkit.report.files import write_whole

    if path.is_file() and path.stat().st_size:
        with path.open("rb") as earlier:
            if _JUNIT_START.encode() not in earlier.read(200):
                raise EvalkitError(f"{path} is not evalkit's own: give --junit another name")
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
