from evalkit.records import OPTIONAL_TEXT, Document, Doubt, Word
from evalkit.scoring.optional import without_optional


def test_a_header_is_excused_once_and_the_body_never():
    doubts = [Doubt(OPTIONAL_TEXT, "Tide tables\n12")]
    text = "Tide tab1es\nHigh at\n12\nTide tables, too"
    output = Document(text, tuple(map(Word, text.split())))
    left = without_optional(output, "High at 12", doubts)
    assert left.text == "High at\n12\nTide tables, too"
    assert [word.text for word in left.words] == left.text.split()
    assert without_optional(Document("High at 12\n12"), "High at 12", doubts).text == "High at 12"
