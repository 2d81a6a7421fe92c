"""The rules in force, as the head of a report says them."""

from evalkit.scoring.rules import STOPWORDS, Rules
from evalkit.support.wording import listing, plural

_IGNORED = {
    "hyphenation": "hyphens at line ends",
    "typography": "typography (such as curly quotes)",
    "case": "letter case",
    "diacritics": "accents",
    "spaces": "spacing",
}


def rules_in_force(rules: Rules) -> str:
    ignored = [_IGNORED.get(fold, fold) for fold in rules.fold]
    if rules.equivalences:
        ignored.append(plural(len(rules.equivalences), "listed equivalence"))
    if rules.name == "isri":
        said = "Scored as ISRI did, so line breaks count"
        said += f", but ignoring {listing(ignored)}" if ignored else ""
    elif ignored:
        said = f"Scored ignoring {listing(ignored)}"
    else:
        said = "Scored exactly: case, accents and punctuation count"
    return said + ("" if rules.stopwords == STOPWORDS else ", with a list of stopwords of its own")
