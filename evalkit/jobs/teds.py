"""The similarity of two tables."""

from evalkit.errors import EvalkitError, unknown
from evalkit.formats.markdown import parse
from evalkit.scoring.pubtabnet import pubtabnet_teds
from evalkit.scoring.rules import Rules
from evalkit.scoring.teds import matched_similarity, require_within_limit, tree_of

_RULES = ("default", "pubtabnet")


def teds(
    truth_html: str, output_html: str, structure_only: bool = False, rules: str = "default"
) -> float:
    """Tree-edit-distance similarity, from 0 to 1: the mean over the tables, in HTML or Markdown.

    Tables pair by their content, and one that is missing or extra counts as 0. "pubtabnet" gives
    the values of PubTabNet's own scorer instead, flaws and all.
    """
    if rules not in _RULES:
        raise unknown("rule set", rules, _RULES)
    if not isinstance(truth_html, str) or not isinstance(output_html, str):
        raise EvalkitError("give both tables as text, and '' where an engine gave none")
    if rules == "pubtabnet":
        return pubtabnet_teds(truth_html, output_html, structure_only=structure_only)
    truth, output = (parse(html).tables for html in (truth_html, output_html))
    if not truth:
        raise EvalkitError("the truth holds no table with a cell")
    for table in output:
        require_within_limit(tree_of(table, Rules()))
    return matched_similarity(truth, output, Rules())[structure_only] / max(len(truth), len(output))
