"""A report's title: the user's name for the study, or else what was read and by what.

It is made with the page and never stored, so it plays no part in whose a results folder is.
"""

import re

from evalkit.report.repeating import HOME_DEPTH, job_of
from evalkit.results.run import Run
from evalkit.support.paths import common_folder, pure_path
from evalkit.support.wording import listing, plural

_OUR_NAMES = ("", "OCR engines", "Competency map", "Headroom", "Stored output without truth")
_SAYS_NOTHING = re.compile(
    r"(?:tiff?|png|jpe?g|jp2|pdf|txt|xml|json|alto|hocr|im(?:g|age)|pic(?:ture)?|scan|page|line|word"
    r"|text|gt|ground|truth|transcript(?:ion)?|label|annotation|key|ref(?:erence)?|data|set|sample"
    r"|file|doc(?:ument)?|in(?:put)?|out(?:put)?|ocr|raw|orig(?:inal)?|test|train|val|dev|te?mp"
    r"|manifest|worklist|study|report|dpi|desktop|download|s|[\W\d_])*+",
    re.IGNORECASE,
)
_MOST_NAMED = 3


def title(run: Run) -> str:
    study, job = run.notes.study, job_of(run)
    name, datasets = study.get("name", ""), study.get("datasets", [])
    sources = [pure_path(source) for source in run.notes.claim["sources"]]
    paths = [d[key] for d in datasets for key in ("images", "truth") if d.get(key)]
    texts = [d["text"] for d in datasets if d.get("text")]
    names = [pure_path(path).name for path in (*map(str, sources), *paths, *texts)]
    files = [source.stem for source in sources if source.suffix.lower() == ".toml"]
    if job["command"] == "score":
        paths = job.get("paths", [])[: 0 if job.get("files", {}).get("without_truth") else 1]
    elif name not in (*_OUR_NAMES, *files, *(f"OCR engines on {each}" for each in names)):
        return str(name)

    if texts and not paths:
        subject = f"typeset {listing([*dict.fromkeys(pure_path(text).name for text in texts)])}"
    elif run.study.map:
        subject = _collection(paths) or f"{run.noun}s"
    else:
        pages = plural(len({sample.source for sample in run.samples.values()}), run.noun)
        whole = f"{run.noun}s" if job["command"] == "tune" else pages
        subject = _collection(paths if len(datasets) < 2 else files) or whole
    few = len(run.labels) <= _MOST_NAMED
    engines = listing(run.labels) if few else plural(len(run.labels), "engine")
    if job["command"] == "tune":
        return f"The best settings for {run.labels[0]} on {subject}"
    if job["command"] == "score":
        return f"OCR of {subject}: {engines} {'compared' if len(run.labels) > 1 else 'scored'}"
    if run.study.map and not run.compared:
        return f"The limits of {engines} on {subject}"
    return f"OCR of {subject} by {engines}"


def _collection(paths: list[str]) -> str:
    """The name of the first, or else of the folder that holds them all, if it says anything."""
    if not paths:
        return ""
    first = pure_path(paths[0])
    alike = [path for path in map(pure_path, paths) if path.anchor == first.anchor]
    holder = common_folder([first.parent, *alike]) or first.parent
    names = [first.stem]
    if not holder.is_absolute() or len(holder.parts) > HOME_DEPTH:
        names.append(holder.name)
    return next((name for name in names if not _SAYS_NOTHING.fullmatch(name)), "")
