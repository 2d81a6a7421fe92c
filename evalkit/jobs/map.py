"""Find where engines meet a target, over a few defect parameters."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

from evalkit.analyses.results import Results
from evalkit.corpus.memory import Images
from evalkit.engines.spec import EngineLike
from evalkit.errors import EvalkitError
from evalkit.jobs.request import keep_images
from evalkit.jobs.run import run
from evalkit.jobs.settings import Reading
from evalkit.records import Value
from evalkit.study.map import TEXTS


def map(
    engines: Iterable[EngineLike] = (),
    *,
    axes: Mapping[str, Sequence[float]] | None = None,
    defects: Sequence[str] = (),
    set: Mapping[str, Value] | None = None,
    target: float | None = None,
    loss: float | str | None = None,
    budget: int = 300,
    design: str = "adaptive",
    mark: Mapping[str, float] | None = None,
    images: "str | Path | Images | None" = None,
    text: str | Path | None = None,
    out: str | Path | None = None,
    **settings: Unpack[Reading],
) -> Results:
    """Map each engine's domain of competency over `axes`, given as {name: (low, high)}.

    The domain is where it meets `target`, by default 0.95, or else loses no more than `loss`, such
    as "2%". Without axes it finds the headroom: how far each of `defects` can go alone before that
    loss. With `without_truth`, the loss is from each engine's own reading of the pages as they are.

    It degrades `images` (as for `run`), or else typeset `text`, by default lines of the
    built-in prose. `budget` is the most reads for each engine. Running again in `out`
    keeps the reads.
    """
    out = Path(out or "reports/map")
    if settings.get("without_truth") and settings.get("truth") is not None:
        raise EvalkitError("give either the truth or --without-truth, not both")
    if images is not None and not isinstance(images, str | Path):
        images = keep_images(images, settings.pop("truth", None), out)
    if images and text:
        raise EvalkitError("give either images to degrade or a text to typeset, not both")
    foreign = ("fonts",) if images else ("truth", "zones", "dpi", "pages", "without_truth")
    if given := [name for name in foreign if settings.get(name)]:
        kind = "typeset text, not to images" if images else "images: name them too"
        raise EvalkitError(f"{given[0]} applies to {kind}")
    dataset = {"images": str(images)} if images else {"text": str(text or "prose"), "count": TEXTS}
    plan: dict[str, object] = {"axes": axes or {}, "set": set or {}, "mark": mark or {}}
    plan |= {"budget": budget, "design": design, "loss": loss}
    if defects:
        plan["defects"] = defects
    if settings.get("without_truth"):
        plan["without_truth"] = True
    if target is not None:
        plan["target"] = target
    study = {
        "name": "Competency map" if axes else "Headroom",
        **({} if target is None else {"target": target}),
        "datasets": [dataset | {"read": False}],
        "map": plan,
    }
    return run(study, engines, out=out, **settings)
