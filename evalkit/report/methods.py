"""How the figures were made, and how to make them again. It has no secret and no absolute path."""

from evalkit.records import EngineInfo
from evalkit.report.blocks import Block, Cell, Code, Paragraph, Section, Table
from evalkit.report.cells import engine_cell
from evalkit.report.repeating import OUT, STUDY_FILE, repeat
from evalkit.results.headline import signature
from evalkit.results.run import Run
from evalkit.support.wording import listing

_CHARACTER = (
    "A letter with its accents is one, however it is encoded (a grapheme cluster, after NFC). So "
    "is any run of spaces and line breaks."
)


def section(run: Run) -> Section:
    commands, study, cautions = repeat(run)
    blocks: list[Block] = []
    if commands:
        first = f"Save the study below as {STUDY_FILE}, then run" if study else "Run"
        advice = f"{first} this command to repeat these results."
        answer = [advice, " ".join([f"It writes a new report to the folder “{OUT}”.", *cautions])]
        blocks.append(Code("Command", commands))
        if study:
            blocks.append(Code(STUDY_FILE, study))
    else:
        answer = ["No command repeats these results: the files that they came from are not known."]
    blocks += [_data(run), _engines(run), _counting(run)]
    if machine := run.notes.machine:
        blocks.append(Table("Software and machine", ["What", "Which"], list(machine.items())))
    blocks.append(Code("Signature: the rules and versions, to quote with a figure", signature(run)))
    return Section("Methods", blocks, [*map(Paragraph, answer)], question="methods", leads=False)


def _data(run: Run) -> Table:
    digest, covered = run.digest
    return Table(
        "The data",
        ["Digest", "Made from"],
        [[digest, f"The {listing(covered)} of the {run.noun}s scored here"]],
        "Two reports with the same digest are of the same data. It changes if any of the data "
        "does, but not if files are moved or renamed.",
    )


def _engines(run: Run) -> Table:
    rows: list[list[Cell | str]] = [
        [engine_cell(e.label), e.name, e.version or "not known", _options(e)] for e in run.engines
    ]
    return Table("Engines", ["Name here", "Engine", "Version", "Options"], rows)


def _options(engine: EngineInfo) -> str:
    return ", ".join(f"{name}={value}" for name, value in engine.options.items()) or "none given"


def _counting(run: Run) -> Table:
    noun = run.noun
    terms = {
        "Truth": f"What a {noun} really says, against which each engine's output is scored.",
        "Character": _CHARACTER if run.rules.name == "default" else run.rules.description,
        "Error": "A character that must be added, removed or replaced to turn the output into the "
        "truth, by the fewest such steps. Errors in words are counted in the same way.",
        "Rate": f"Counts are added up over all {noun}s and then divided, so a long {noun} weighs "
        "more than a short one.",
        "Failure": f"A {noun} on which an engine failed or ran out of time counts as read empty.",
        "Interval": f"The range in which the figure for all such {noun}s is likely to lie, with "
        f"95% confidence. Degraded copies of one {noun} count as one.",
    }
    return Table("How the figures are counted", ["Term", "Meaning"], list(terms.items()))
