import pytest

from evalkit.report.rules import rules_in_force
from evalkit.scoring.rules import IsriRules, Rules


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (Rules(), "Scored exactly: case, accents and punctuation count"),
        (Rules(("case", "punctuation")), "Scored ignoring letter case and punctuation"),
        (Rules(equivalences=(("æ", "ae"),)), "Scored ignoring 1 listed equivalence"),
        (IsriRules(("spaces",)), "Scored as ISRI did, so line breaks count, but ignoring spacing"),
    ],
)
def test_the_rules_in_force_are_named(rules, said):
    assert rules_in_force(rules) == said
