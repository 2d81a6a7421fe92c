import csv
import io
import random

import pytest

from evalkit.errors import EvalkitError
from evalkit.formats.equivalences import read_equivalences
from evalkit.formats.tabular import column_numbers, read_rows, write_csv
from evalkit.formats.text import read_text, read_toml, read_word_list


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "source",
    [
        'image,blur,note\na.png,1.5,"x, y; z"\n',
        '\ufeffImage ;blur;note\r\n;;\r\na.png;1,5;"x, y; z"\r\n;;\r\n',
        "IMAGE\tblur\tnote\t\ra.png\t1.5\tx, y; z\t\r",
        'sep=;\nimage;blur;note\na.png;1,5;"x, y; z"',
        'Scans, spring, box 4, shelf 2\n\n,image,blur,note\n,a.png,"1,5","x, y; z"',
        '"image", "blur", "note"\n"a.png", 1.5, "x, y; z"\n',
    ],
)
def test_as_spreadsheets_save_it(saved, source):
    rows = read_rows(saved(source), required=["image"])
    assert [(row["image"], row["note"]) for row in rows] == [("a.png", "x, y; z")]
    assert column_numbers(rows, "blur") == [1.5]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "", "-2.5", "1e-05"], [1, None, -2.5, 1e-5]),
        (["1", "n/a", "#DIV/0!", "NaN"], [1, None, None, None]),
        (["1,500", "2,25"], [1.5, 2.25]),
        *((cells, None) for cells in (["007", "8"], ["1,500"], ["12e3"], ["nan"], ["1_0"])),
        (["12345678901234567890"], None),
    ],
)
def test_numbers(saved, cells, numbers):
    path = saved("a,b\n" + "".join(f'x,"{cell}"\n' for cell in cells))
    assert column_numbers(read_rows(path), "b") == numbers


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("image,text\na,low, tide\n", "a.csv", "line 2 has more cells"),
        ('image,text\n\na,"Low" tide\n', "a.csv", "line 3"),
        ('image,text\na,"Low\nb,tide\n', "a.csv", "line 2"),
        ("image,Image\na,b\n", "a.csv", "two columns"),
        ("file,text\na,b\n", "a.csv", "needs a column called 'image'"),
        ("", "a.csv", "needs a column"),
        ('{"image": "a"}\n[1]\n', "a.jsonl", "line 2"),
    ],
)
def test_doubt_is_refused(saved, source, name, message):
    with pytest.raises(EvalkitError, match=message):
        read_rows(saved(source, name), required=["image"])


def test_written_text_is_no_formula_and_reads_back(saved):
    rng = random.Random(2)
    texts = ["".join(rng.choices("=+-@'\",;a\n", k=rng.randint(1, 5))).strip() for _ in range(500)]
    stream = io.StringIO()
    write_csv(stream, ["n", "cell"], [(-1.5, text) for text in texts])
    written = list(csv.reader(io.StringIO(stream.getvalue())))[1:]
    assert all(n == "-1.5" and not cell.startswith(tuple("=+-@")) for n, cell in written)
    assert [row["cell"] for row in read_rows(saved(stream.getvalue()), required=["n"])] == texts


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_other_encodings_need_naming(saved, encoding):
    path = saved("déjà\r\nvu".encode(encoding), "a.txt")
    with pytest.raises(EvalkitError, match=r"a\.txt.*--encoding"):
        read_text(path)
    assert read_text(path, encoding) == "déjà\nvu"


def test_toml(saved):
    assert read_toml(saved('\ufeffname = "a"\r\n')) == {"name": "a"}
    for source, advice in (('a = "C:\\Users"', "single quotes"), ("a = “b”", "straight quotes")):
        with pytest.raises(EvalkitError, match=advice):
            read_toml(saved(source))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("ſ,s\nU+E644,U+006F U+0364\n¬,\n", "a.csv"),
        ("My table\nFrom;To;Why\nſ;s;long\n\ue644;oͤ;\n¬;;\n", "a.csv"),
        ("ſ\ts\r\n\ue644\toͤ\r\n¬\t\r\n", "a.tsv"),
        ('"ſ" = "s"\n"U+E644" = "oͤ"\n"¬" = ""', "a.toml"),
    ],
)
def test_equivalences(saved, source, name):
    assert read_equivalences(saved(source, name)) == {"ſ": "s", "\ue644": "oͤ", "¬": ""}


def test_word_list(saved):
    assert read_word_list(saved("\ufeffthe, of\r\n\r\nit's\n")) == ["the", "of", "it's"]
    commented = "# my list\nder | the, masculine\nund\n"
    assert read_word_list(saved(commented)) == ["der", "und"]


@pytest.mark.parametrize(
    ("source", "table"),
    [
        ("sep=;\næ;ae\n", {"æ": "ae"}),
        ("from, to\næ, ae \n", {"æ": "ae"}),
        ("from , to\næ    , ae\n¬    , \n", {"æ": "ae", "¬": ""}),
        ('"to", "from"\n"ae", "æ"\n', {"æ": "ae"}),
        ('from,to\n“,""""\n-,U+0020\nu+002du+0020,\n', {"“": '"', "-": " ", "- ": ""}),
    ],
)
def test_equivalences_as_typed(saved, source, table):
    assert read_equivalences(saved(source)) == table


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('from,to\n“,"\n”,"\n', "line 2.*U.0022"),
        ("from,to\n-, \n", "line 2.*U.0020"),
        ("-, \n", "line 1.*U.0020"),
        ('from,to\n"- ",\n', "line 2.*U.0020"),
        ("from,to\næ,ae\nſ;s\n", "line 3.*two cells"),
        ("from,to\n‚,,x\n", "line 2.*U.002C"),
        ("Ligatures,\næ,ae\n", "title"),
        ("æ,ae".encode("cp1252"), "save it as UTF-8$"),
    ],
)
def test_an_equivalence_that_reads_two_ways_is_refused(saved, source, message):
    with pytest.raises(EvalkitError, match=message):
        read_equivalences(saved(source))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("tide", "utf-16"), ("tides", "utf-16"), ("今天下雨", "gbk"), ("\ufeffa", "cp1252")],
)
def test_utf_8_is_never_read_as_garble(saved, text, encoding):
    with pytest.raises(EvalkitError, match="--truth-encoding"):
        read_text(saved(text), encoding)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("tide", "utf-8-sig"), ("联通", "gbk"), ("今天", "utf-16"), ("今天", "iso2022_jp")],
)
def test_a_file_in_the_named_encoding_is_read(saved, text, encoding):
    assert read_text(saved(text.encode(encoding)), encoding) == text
