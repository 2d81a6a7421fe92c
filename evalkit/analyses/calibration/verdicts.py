"""What an estimate can and cannot be trusted for, in plain sentences."""

from collections.abc import Mapping

from evalkit.analyses.calibration.estimate import MISFIT, Estimates
from evalkit.analyses.calibration.intervals import EDGE, Quantity, unit_of
from evalkit.synthesis.fonts import font_name
from evalkit.synthesis.plain import plain_name

ON_THE_MAP = (
    "Margins and accuracies on the map are those of look-alikes at the estimate. Real pages can"
    " read far worse: score a few with truth before you rely on them."
)
HEADER = ("Parameter", "Estimate", "95% interval", "Unit", "Status")


def parameter_rows(parameters: Mapping[str, Quantity]) -> list[list[str]]:
    return [
        [
            name,
            f"{each.value:.3f}",
            "" if each.status == "set" else f"[{each.low:.3f}, {each.high:.3f}]",
            unit_of(name),
            each.status,
        ]
        for name, each in parameters.items()
    ]


def name_of(parameter: str) -> str:
    return "stroke thickening" if parameter == EDGE else plain_name(parameter)


def verdicts(found: Estimates, font_given: bool) -> list[str]:
    """The first says whether the model fits."""
    font = font_name(found.font)
    score = f"misfit {found.misfit:.1f}; the limit is {MISFIT:g}"
    if found.fits:
        font_unknown = found.evidence == "unknown"
        loosely = ", as far as can be told without their font" if font_unknown else ""
        said = [f"These scans show no misfit to the model of a scanner{loosely} ({score})."]
    else:
        worst = found.ranked_differences[:3]
        named = ", ".join(f"{name} ({'more' if z > 0 else 'less'})" for name, z in worst)
        said = [
            f"The model of a scanner does not fit these scans ({score})."
            f" They differ most from their look-alikes in {named}."
            " The figures give the nearest look-alike, and may not describe the scanner."
        ]
    if found.evidence == "matched":
        said.append(f"The lines match their truth set in {font}, letter on letter.")
    elif font_given:
        said.append(f"The scans were compared with other lines in {font}, taken to be their font.")
    else:
        said.append(
            f"The font is not known, and {font} is the nearest stand-in. Bolder type looks like a"
            " lower ink threshold, so the intervals are widened: give --font to narrow them."
        )
    if vague := [name for name, each in found.parameters.items() if each.status == "undetermined"]:
        said.append(f"These scans do not determine {', '.join(map(name_of, vague))}.")
    if "thrs" not in found.parameters:
        said.append(
            "The scans are grey, so they have no ink threshold, which could thicken strokes."
        )
    return said
