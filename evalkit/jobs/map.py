"""Find where engines meet a target, over a few defect parameters."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

from evalkit.analyses.results import Results
from evalkit.corpus.memory import Images
from evalkit.engines.spec import EngineLike
from evalkit.errors import EvalkitError
from evalkit.jobs.run import keep_images, run
from evalkit.jobs.settings import Reading
from evalkit.records import Value
from evalkit.study.map import TEXTS


def map(
    engines: Iterable[EngineLike] = (),
    *,
    axes: Mapping[str, Sequence[float]],
    set: Mapping[str, Value] | None = None,
    target: float = 0.95,
    budget: int = 300,
    design: str = "adaptive",
    mark: Mapping[str, float] | None = None,
    images: "str | Path | Images | None" = None,
    text: str | Path | None = None,
    out: str | Path | None = None,
    **settings: Unpack[Reading],
) -> Results:
    """Map each engine's domain of competency over `axes`, given as {name: (low, high)}.

    It degrades `images` (as for `run`), or else typeset `text`, by default lines of the
    built-in prose. `budget` is the most reads for each engine. Running again in `out`
    keeps the reads.
    """
    if images is not None and not isinstance(images, str | Path):
        out = Path(out or "reports/map")
        images = keep_images(images, settings.pop("truth", None), out)
    if images and text:
        raise EvalkitError("give either images to degrade or a text to typeset, not both")
    foreign = ("fonts",) if images else ("truth", "zones", "dpi", "pages")
    if given := [name for name in foreign if settings.get(name)]:
        kind = "typeset text, not to images" if images else "images: name them too"
        raise EvalkitError(f"{given[0]} applies to {kind}")
    dataset = {"images": str(images)} if images else {"text": str(text or "prose"), "count": TEXTS}
    plan = {"axes": axes, "set": set or {}, "budget": budget, "design": design, "mark": mark or {}}
    study = {
        "name": "Competency map",
        "target": target,
        "datasets": [dataset | {"read": False}],
        "map": plan,
    }
    return run(study, engines, out=out, **settings)
