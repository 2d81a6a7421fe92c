"""Markup costs nothing, and print that looks like markup is not lost."""

import json
import random

import pytest
from markdown_it import MarkdownIt

from evalkit.formats import markdown
from evalkit.formats.answers import joined, parsed
from evalkit.formats.documents import original_of, read_original, read_truth
from evalkit.records import Document, Outcome, Sample, TableCell, Word
from evalkit.results.tallies import Scored
from evalkit.scoring.rules import make_rules

SPANNED = {
    TableCell(0, 0, 0, rows=2): "Port",
    TableCell(0, 0, 1, columns=2): "Fee & tax",
    TableCell(0, 1, 1): "5%",
    TableCell(0, 1, 2): "",
    TableCell(0, 2, 0): "Hull quay",
    TableCell(0, 2, 1): "$5",
    TableCell(0, 2, 2): "$6",
}
TABLES = [
    "<table><thead><tr><th rowspan=2>Port</th><th colspan='2'>Fee &amp; tax</th></tr></thead>\n\n"
    "<tr><td>5%</td><td></td></tr><tr><td>Hull<br>quay</td><td>$5</td><td>$6</td></tr></table>",
    '<TABLE><TR><TD ROWSPAN="2">Port<TD colspan=2>Fee & tax<TR><TD>5%<TD><TR><TD>'
    "<table><tr><td>Hull<tr><td>quay</table><TD>$5<TD>$6</t",
    r"\begin{table}[h]\centering\begin{tabular}{|l|p{2cm}r|}\hline \multirow{2}{*}{\textbf{Port}}"
    r" & \multicolumn{2}{c}{Fee \& tax} \\ \cline{2-3} & 5\% & \\ \makecell{Hull\\quay} & \$5"
    r" & \$6 \\ \hline\end{tabular}\end{table}",
    "<otsl><loc_1><loc_2><loc_3><loc_4><ched>Port<ched>Fee & tax<lcel><nl><ucel><fcel>5%<ecel><nl>"
    "<fcel>Hull quay<fcel>$5<fcel>$6<nl></otsl>",
]
PAGE = "# Tides\n\n**High** water is *late*, by $t_1$.\n\n- ebb\n\n| a | b |\n|-|-|\n| 1 | 2 |\n"
SHOWN = "Tides\nHigh water is late, by t1.\nebb\na b\n1 2"
WRAPPINGS = [
    PAGE,
    PAGE.replace("\n", "\r\n"),
    f"Sure! Here's the transcription:\n\n```\n{PAGE}```\n\nLet me know if you need more.",
    f"I read it twice.\n```markdown\n{PAGE}```\nEnjoy.",
    f"```markdown\n{PAGE}",
    f"Here\xa0is the text:\n{PAGE}",
    json.dumps({"primary_language": "en", "natural_text": PAGE}),
    json.dumps({"natural_text": PAGE})[:-2],
    json.dumps({"note": "It is faint", "text": PAGE, "lines": [{"text": "Tides"}]}),
    json.dumps([{"bbox": [1, 2, 3, 4], "category": "Text", "text": PAGE}]),
    f"<|ref|>text<|/ref|><|det|>[[1, 2, 3, 4]]<|/det|>\n{PAGE}",
]
RECEIPT = "*** COPY ***\n# 00123\n2*4.50 TAR 3*1.20\n- 5.59\n<b>\n-----\n*void* $x$ &amp; `a`"


def scored(truth, output, file=None):
    outcome = Outcome("a", "e", "ok", Document(output) if isinstance(output, str) else output)
    sample = Sample("a", truth, None, "a", truth_file=file)
    return Scored(sample, parsed(outcome, {}), make_rules("default"))


def stored(answer, name="a.md"):
    return Document(originals=(original_of(answer.encode(), name),))


def reply(answer, tokens=()):
    rated = [{"token": token, "logprob": logprob} for token, logprob in tokens]
    choice = {"message": {"content": answer}, "logprobs": {"content": rated}}
    return stored(json.dumps({"choices": [choice]}), "a.json")


WAYS = [str, stored, reply, lambda answer: stored(answer, "output")]


@pytest.mark.parametrize("source", TABLES)
def test_a_table_is_the_same_in_every_markup(source):
    assert markdown.parse(source).tables == [SPANNED]


def test_markdown_is_read_as_its_rendering_is():
    source = f"{PAGE}\n3. ***all*** of **it *now***\n4. [a](b) `c*` \\* &lt;\n\n> q\n\nT\n===\n"
    ours, peers = map(markdown.parse, (source, MarkdownIt("js-default").render(source)))
    assert (ours.text, ours.tables) == (peers.text, peers.tables)
    assert ours.styles[:-1] == peers.styles[:-1]
    assert [w.text for w, s in zip(ours.words, ours.styles, strict=True) if s.bold] == [
        *("High", "all", "it", "now")
    ]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("answer", WRAPPINGS)
def test_wrapping_costs_nothing(answer, way):
    read = scored(SHOWN, way(answer))
    assert read.character_errors == 0
    assert (len(read.output_document.tables), read.output_document.formulae) == (1, ("t_1",))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["t.txt", "t.md"])
@pytest.mark.parametrize("page", [RECEIPT, "- a\n- b", *WRAPPINGS[:4], TABLES[2]])
def test_an_answer_equal_to_the_truth_is_perfect(page, name, way, tmp_path):
    (tmp_path / name).write_bytes(page.encode())
    truth, file = read_truth(tmp_path / name)
    assert scored(truth, way(page), file).character_errors == 0


def test_markup_and_its_likeness_in_one_answer():
    answer = f"Here is the text:\n\n## Shop\n\n**Paid**\n{RECEIPT.replace('TAR', 'TAB')}\n- rope"
    read = scored(f"Shop\nPaid\n{RECEIPT}\nrope", stored(answer))
    assert (read.character_errors, read.output_document.chat) == (1, "Here is the text:")


def test_markup_does_not_stand_in_for_omitted_text():
    rest = " then the clerk tabled the trade, and it stood there for the rest of the day" * 3
    read = scored(f"a b{rest}", stored("<table><tr><td>a</td><td>b</td></tr></table>"))
    assert read.character_errors == len(rest)


def test_specks_are_no_markup(tmp_path):
    assert scored("low\ntide", "- low\n# *tide*").character_errors == 6
    assert scored("low", Document("**low**", (Word("**low**"),))).character_errors == 4
    (tmp_path / "a.txt").write_text("**low**")
    assert scored("low", read_original(tmp_path / "a.txt", format="text")).character_errors == 4


def test_confidences_follow_the_reading():
    read = scored("- 5 paid", reply("- 5 **paid**", [("-", -1), (" 5 **paid**", 0)]))
    words = read.outcome.recognition.words
    assert [(w.text, round(w.confidence, 2)) for w in words] == [("-", 0.37), ("5", 1), ("paid", 1)]


def test_pages_are_joined_with_their_readings():
    whole = joined([(markdown.parse(page), (0, 0)) for page in ("# **a** b", "low\n- 5")])
    assert len(whole.styles) == len(whole.words)
    assert scored("a b\nlow\n- 5", whole).character_errors == 0


@pytest.mark.parametrize(
    ("source", "formulae"),
    [
        (r"$a$, $ b^2 $, \(c\), $$d$$ and \[e=1\]", ("a", "b^2", "c", "d", "e=1")),
        (r"\begin{align}a&=b\end{align}", (r"\begin{align}a&=b\end{align}",)),
        (r"cut off at $$\frac{a}{", (r"\frac{a}{",)),
        ("$5 and $6, $5-$6, 5$ or 6$, $ 5 or $ 6, \\[1\\]", ()),
        ("$10 for B_1 and US$ 3", ()),
        ("It is $5, or $x^2$", ("x^2",)),
    ],
)
def test_formulae(source, formulae):
    assert markdown.parse(source).formulae == formulae


def test_a_formula_may_be_typed_in_several_ways():
    answer = r"$\textcircled{1}$ $a=b$ on $40 m^2$ or 9 m<sup>3</sup>"
    assert scored("① a = b on 40m² or 9 m³", stored(answer)).character_errors == 0


def test_a_pipe_table_needs_no_rule():
    assert markdown.parse("| a | x**2 |\n| 1 | y**2 + z**2 |").text == "a x**2\n1 y**2 + z**2\n"


def test_tags_give_kinds_and_boxes():
    for source in (
        "<doctag><title><loc_1><loc_2><loc_30><loc_40>Tides</title></doctag>",
        "<|ref|>title<|/ref|><|det|>[[1, 2, 30, 40]]<|/det|>\n# Tides",
    ):
        assert [r[:3] for r in markdown.parse(source).regions] == [
            ("Tides", (1, 2, 30, 40), "title")
        ]


def test_any_mutation_gets_a_score():
    rng, sources = random.Random(0), [*TABLES, *WRAPPINGS, RECEIPT]
    for _ in range(1000):
        source = rng.choice(sources)
        for _ in range(rng.randint(1, 5)):
            at, other = rng.randint(0, len(source)), rng.choice(sources)
            piece = other[(start := rng.randrange(len(other))) : start + rng.randint(0, 30)]
            source = (
                source[:at] + piece * rng.randint(0, 3) + source[at + rng.choice((0, 3, 999)) :]
            )
        read = scored(SHOWN, reply(source))
        document = read.output_document
        assert read.outcome.status == "ok"
        assert not document.words or [w.text for w in document.words] == document.text.split()
        assert len(document.styles) in (0, len(document.words))
        assert scored(source, reply(source)).character_errors == 0


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "answer",
    [
        "<answer>High tide</answer>",
        "<transcription>\nHigh tide\n</transcription>",
        "<page_number>High</page_number> tide",
        "High tide<|im_end|>",
        "<think>Hm.</think>\nHere is the text:\nHigh tide",
        "**Here is the transcription:**\n\nHigh tide",
        "I'd be happy to help! Here is the text:\nHigh tide",
        "Based on the image, here is the text:\nHigh tide",
        "Sure, here you go:\nHigh tide\n\nI hope this helps!\n\nLet me know if not.",
        "```markdown\nHigh tide```",
        "High tide\n<img>A ship</img>\n![Figure [1]](a.png)",
        "<form><p title='a>b'>High tide</p></form><div data-bbox=\"1 2",
        "<doctag><picture><loc_1><loc_2><loc_3><loc_4><natural_image></picture>"
        "<key_0>High<link_1></key_0><value_1>tide</value_1></doctag>",
        r"\setlength{\tabcolsep}{4pt}\begin{tabular}{ll}\multirow[t]{2}{*}{\bf High}"
        r" & \textcolor{red}{tide} \\ \bottomrule[1pt]\end{tabular}",
    ],
)
def test_more_wrappings(answer, way):
    assert scored("High tide", way(answer)).given_output.split() == ["High", "tide"]


def test_more_inline_markup():
    answer = "**Mail: **<a@b.org> H<sub>2</sub>O <math>x^2</math> <math><mi>y</mi></math>"
    read = scored("Mail: a@b.org H₂O x² y", stored(answer))
    assert (read.character_errors, read.output_document.formulae) == (0, ("x^2",))


@pytest.mark.parametrize(
    "page",
    [
        "Dear Bob\nLet me know if you can come.",
        "Here is the table of fees:\nSalt 5",
        "if p <a few\nmore lines\nand q> 3",
    ],
)
def test_truth_keeps_print_that_is_like_chat_or_a_tag(page, tmp_path):
    (tmp_path / "t.md").write_text(page)
    assert read_truth(tmp_path / "t.md")[0].strip() == page


@pytest.mark.parametrize(
    ("output", "errors"),
    [
        ("## low\n- salt\n_rope_", 7),
        ("low\n\n## salt\n\n_rope_", 5),
        ("## low\n\n- salt\n- _rope_", 0),
        ("# low\n## salt\n_rope_", 0),
    ],
)
def test_one_stray_heading_does_not_make_markdown(output, errors):
    assert scored("low\nsalt\nrope", output).character_errors == errors


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("answer", "errors"),
    [
        ({"title": "Tides", "text": "low water at noon", "footer": "Hull"}, 0),
        ({"top": "Tides", "text": "low water at noon", "stamps": [{"says": "Hull"}]}, 0),
        ({"pages": [{"header": "Tides", "text": "low water at noon", "stamp": "Hull"}]}, 0),
        ({"title": "Tides", "text": "Tides\nlow water at noon\nHull", "note": "It is faint"}, 0),
        ({"text": "Tides\nlow water at noon\nHull", "lines": ["Tides", "low water"]}, 0),
        ({"title": "Tydes", "text": "low water at noon", "footer": "Hull 12"}, 4),
        ({"language": "en", "text": "low water at noon", "note": "faint"}, 11),
    ],
)
def test_print_beside_a_wrapped_text_counts_and_remarks_do_not(answer, errors, way):
    read = scored("Tides\nlow water at noon\nHull", way(json.dumps(answer)))
    assert read.character_errors == errors
