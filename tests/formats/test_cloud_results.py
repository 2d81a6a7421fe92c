"""Results of Textract and Vision that come in parts."""

import pytest

from evalkit.errors import EvalkitError
from tests.formats.layouts import lines, read


def textract(pages=(1, 2), **more):
    blocks = [
        each
        for n in pages
        for each in (
            {"BlockType": "PAGE", "Page": n, "Relationships": [{"Type": "CHILD", "Ids": [n]}]},
            {"BlockType": "LINE", "Page": n, "Id": n, "Text": f"p{n}"},
        )
    ]
    return {"DocumentMetadata": {"Pages": 2}, "JobStatus": "SUCCEEDED", "Blocks": blocks} | more


def vision(*pages, **more):
    answers = [
        {"fullTextAnnotation": {"text": f"p{n}"}, "context": {"pageNumber": n}} for n in pages
    ]
    return {"responses": [{"responses": answers} | more]}


WHOLE = [
    textract(),
    [textract([1], NextToken="x"), textract([2])],
    vision(1, 2, totalPages=2),
    [vision(2, totalPages=2), vision(1, totalPages=2)],
]


@pytest.mark.parametrize("source", WHOLE)
def test_whole_cloud_results(source):
    assert lines(source) == ["p1", "p2"]


@pytest.mark.parametrize(
    "source",
    [
        textract([1]),
        textract(JobStatus="PARTIAL_SUCCESS"),
        textract(Warnings=[{"ErrorCode": "INTERNAL_SERVER_ERROR", "Pages": [2]}]),
        textract(Blocks=textract()["Blocks"][:-1]),
        {"JobStatus": "IN_PROGRESS"},
        vision(1, 2, totalPages=3),
        vision(1, 2, total_pages=3),
        vision(1, 3),
        vision(totalPages=3),
    ],
)
def test_incomplete_cloud_results_are_refused(source):
    with pytest.raises(EvalkitError, match=r"a\.json.*incomplete"):
        read(source)
