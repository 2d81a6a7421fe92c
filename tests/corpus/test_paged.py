import pytest

from evalkit.corpus.paged import files_by_page, numbered_files, parse_pages, split_form_feeds
from evalkit.errors import EvalkitError


@pytest.mark.parametrize(
    ("choice", "pages"),
    [
        ("1-3,9", [1, 2, 3, 9]),
        (" 9, 1 – 2,2,", [1, 2, 9]),
        ("8-", [8, 9, 10]),
        ("9-999999999", [9, 10]),
        (4, [4]),
        (range(2, 4), [2, 3]),
        ([1, "3-4"], [1, 3, 4]),
    ],
)
def test_pages_are_chosen(choice, pages):
    assert parse_pages(choice).of(10) == pages
    assert parse_pages(str(parse_pages(choice))).of(10) == pages


@pytest.mark.parametrize("choice", ["", "0", "5-2", "1-0", "-3", "a", "1.5", True, [], "1-2-3"])
def test_a_choice_of_no_pages_is_refused(choice):
    with pytest.raises(EvalkitError, match="1-5,9"):
        parse_pages(choice)


@pytest.mark.parametrize(
    "naming",
    ["doc_p{}.txt", "Doc-{:04}.gt.txt", "doc/{}.xml", "doc/page_{}.txt", "doc.pdf-{}.txt"],
)
@pytest.mark.parametrize("first", [0, 1])
def test_a_file_a_page(naming, first):
    names = [naming.format(first + n) for n in range(11)]
    assert files_by_page(numbered_files(sorted(names))["doc"], 11) == dict(enumerate(names, 1))
    with pytest.raises(EvalkitError, match="would be page 11"):
        files_by_page(numbered_files(names)["doc"], 10)


def test_a_form_feed_ends_a_page():
    assert split_form_feeds("a\fb") == split_form_feeds("a\f\nb\f\n") == ["a", "b"]
    assert split_form_feeds("a\f\fc\f\f") == ["a", "", "c", ""]
