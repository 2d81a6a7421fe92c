"""Defects as the sections on sweeps, maps and headroom all say and draw them."""

from collections.abc import Collection, Iterable, Sequence

from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter

from evalkit.records import Estimate, Sample, Typeset, Value
from evalkit.report.blocks import Cell, Examples, Picture, Table
from evalkit.report.cells import known
from evalkit.results.run import Run
from evalkit.support.wording import bracketed, capitalised, listing
from evalkit.synthesis.parameters import BUILT_IN
from evalkit.synthesis.plain import plain, plain_level, plain_name, plain_setting

ON_LIMITS = (
    "The small figures are 95% intervals. “Undecided” means that they do not show both a level "
    "that passes and one that fails."
)
_NO_FIGURE = float("nan")
"""Keeps words out of a CSV's column of numbers. The aside says them in the column of notes."""
WITHOUT_LIMIT = {
    "never breaks": Cell("never", _NO_FIGURE, "passes as far as tried", "good"),
    "never meets": Cell("always", _NO_FIGURE, "fails at every level", "bad"),
}
"""The cells of the verdicts that have no level."""


def with_unit(name: str, more: str = "") -> str:
    said = plain(name)
    return capitalised(said.name) + more + bracketed(said.unit)


def explained(name: str) -> str:
    """A sentence on what the defect is and what a level means, with a space after it."""
    said = plain(name)
    phrase = said.phrase[:1].lower() + said.phrase[1:]
    return f"{capitalised(said.name)}: {phrase}. " if phrase else ""


def defect_axis(axis: Axis, name: str) -> None:
    axis.set_label_text(with_unit(name))
    axis.set_major_formatter(FuncFormatter(lambda at, _: f"{at * plain(name).scale:.6g}"))


def held(run: Run, samples: Iterable[Sample], varied: Collection[str]) -> str:
    """A sentence on the parameters that these samples have besides those varied."""
    recipes = [(sample, {**sample.metadata, **sample.defects}) for sample in samples]
    unset = {}
    if all(isinstance(sample.image, Typeset) for sample, _ in recipes):
        unset = {name: BUILT_IN[name].neutral for name in ("size", "resn")}
    fixed, loose = [], []
    for name in dict.fromkeys([*run.parameters, *unset]):
        levels = {recipe.get(name, unset.get(name, "")) for _, recipe in recipes}
        if name not in varied and len(levels) > 1:
            loose.append(plain_name(name))
        elif name not in varied and (level := levels.pop()) != "":
            fixed.append(plain_setting(name, level))
    kinds = {"Held fixed": fixed, "Also varying": loose}
    said = [f"{kind}: {listing(names)}." for kind, names in kinds.items() if names]
    return " ".join(said) or "No other defect is added."


def span(name: str, low: float | None, high: float | None) -> str:
    """An interval of levels, either of whose ends may be unknown."""
    ends = [plain_level(name, end) for end in (low, high) if end is not None and known(end)]
    if low is not None and len(ends) == 2:
        return f"{plain_level(name, low, unit=False)} to {ends[1]}"
    return f"{ends[0]} or {'more' if known(low) else 'less'}" if ends else ""


def defect_cell(name: str, side: str, more: str = "") -> Cell:
    """The head of a row of breaking points."""
    return Cell(with_unit(name, " too high" if side == "above" else " too low"), aside=more.strip())


def level_cell(name: str, level: Value, examples: Examples | None = None) -> Cell:
    value = level if isinstance(level, str) else level * plain(name).scale
    return Cell(plain_level(name, level), value, examples=examples)


def break_cell(
    name: str, side: str, verdict: str, level: Estimate, pictures: Sequence[Picture] = ()
) -> Cell:
    """Its figures are in the unit that is shown."""
    if verdict in WITHOUT_LIMIT:
        return WITHOUT_LIMIT[verdict]
    value, low, high = (_NO_FIGURE if n is None else n * plain(name).scale for n in level)
    bounds, within = (low, high) if known(low) or known(high) else None, span(name, *level[1:])
    guess = plain_level(name, level.value) if level.value is not None and known(value) else ""
    if verdict == "breaks":
        return Cell(f"{side} {guess}".strip(), value, within, bounds=bounds, pictures=pictures)
    aside = "\n".join(filter(None, (guess and f"perhaps {guess}", within))) or "no level is fixed"
    return Cell("undecided", _NO_FIGURE, aside, "warning", bounds=bounds, pictures=pictures)


def names_table(names: Iterable[str]) -> Table:
    rows = []
    for name in dict.fromkeys(names):
        said = plain(name)
        typed = f"{plain_level(name, 0.5)} as 0.5" if said.scale != 1 else "as shown"
        rows.append([capitalised(said.name), name, typed, said.phrase])
    header = "Defect", "Name to type", "Type a level", "What it is"
    return Table("The defects' names, for commands and study files", header, rows, folded=True)
