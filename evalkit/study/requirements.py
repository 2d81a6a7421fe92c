"""Which samples a requirement is about, and the mistakes that can be found before any reading."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evalkit.corpus.metadata import values_of
from evalkit.errors import EvalkitError, unknown
from evalkit.measures.criterion import Rates
from evalkit.records import Sample
from evalkit.study.decisions import (
    Accuracy,
    AnyRequirement,
    Baseline,
    BreakingPoint,
    Costs,
    OnRate,
    OnSamples,
)
from evalkit.support.wording import as_text


def groups_of(requirement: OnSamples, samples: Sequence[Sample]) -> dict[str, set[str]]:
    """The ids of each group of samples that must meet the requirement, by the group's name."""
    chosen, conditions = {sample.id for sample in samples}, []
    for field, given in requirement.where.items():
        values, wanted = values_of(samples, field), list(map(as_text, given))
        for value in wanted:
            if value not in values:
                raise unknown(field, value, sorted(set(values))[:1000])
        chosen &= {s.id for s, value in zip(samples, values, strict=True) if value in wanted}
        conditions.append(f"{field} = {' or '.join(wanted)}")
    if requirement.where and not chosen:
        raise EvalkitError(f"no sample has {', '.join(conditions)}")
    if not requirement.each:
        return {", ".join(conditions): chosen}
    groups: dict[str, set[str]] = {}
    for sample, value in zip(samples, values_of(samples, requirement.each), strict=True):
        if sample.id in chosen:
            name = ", ".join([*conditions, f"{requirement.each} = {value}"])
            groups.setdefault(name, set()).add(sample.id)
    return dict(sorted(groups.items()))


def check_requirements(
    requirements: Sequence[AnyRequirement],
    labels: Sequence[str],
    samples: Sequence[Sample],
    folder: Path,
    results: Path | None,
    rates: Rates,
) -> None:
    """`folder` is the study's, and `results` is where this run's go."""
    for number, requirement in enumerate(requirements, 1):
        try:
            if requirement.engine is not None and requirement.engine not in labels:
                raise unknown("engine", requirement.engine, labels)
            rate = rates.named(requirement.rate if isinstance(requirement, OnRate) else None)
            if isinstance(requirement, Accuracy):
                wanted = "at_least" if rate.higher_is_better else "at_most"
                other = "at_most" if rate.higher_is_better else "at_least"
                if getattr(requirement, wanted) is None or getattr(requirement, other) is not None:
                    raise EvalkitError(
                        f"the rate {rate.name} needs `{wanted}`, and takes no `{other}`"
                    )
            if isinstance(requirement, BreakingPoint):
                _check_swept(requirement, _comparable(samples))
            else:
                groups_of(requirement, _comparable(samples))
            baseline = folder / requirement.folder if isinstance(requirement, Baseline) else None
            if baseline and results and baseline.resolve() == results.resolve():
                raise EvalkitError("the baseline is this run's own folder: name another")
        except EvalkitError as error:
            raise EvalkitError(f"requirements[{number}]: {error}") from None


def _comparable(samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.is_comparable]


def _check_swept(requirement: BreakingPoint, samples: list[Sample]) -> None:
    if (dataset := requirement.dataset) is not None:
        if dataset not in (datasets := {sample.dataset for sample in samples}):
            raise unknown("dataset", dataset, datasets)
        samples = [sample for sample in samples if sample.dataset == dataset]
    if requirement.parameter not in (swept := set(_varied(samples))):
        cause = unknown("swept parameter", requirement.parameter, swept)
        raise EvalkitError(f"{cause}. A breaking point needs a `sweep` or a `grid`")


def check_loss(samples: Sequence[Sample]) -> None:
    """For a study that has a loss and no map."""
    if not any(_varied(_comparable(samples))):
        raise EvalkitError(
            "a loss is measured as a defect grows, and none varies in these samples: remove it, "
            "add a `sweep` to the study, or use `evalkit map --images DIR --loss 2%`"
        )


def _varied(samples: list[Sample]) -> Iterator[str]:
    from evalkit.synthesis.parameters import parameters

    first: dict[tuple[str, str, str], object] = {}
    for sample in samples:
        shown = {name: value for name, value in sample.metadata.items() if name in parameters()}
        for name, value in (shown | dict(sample.defects)).items():
            if first.setdefault((sample.dataset, sample.series, name), value) != value:
                yield name


def check_costs(costs: Costs, labels: Sequence[str], samples: Sequence[Sample]) -> None:
    try:
        for label in costs.engines:
            if label not in labels:
                raise unknown("engine", label, labels)
        if costs.by:
            values_of(_comparable(samples), costs.by)
    except EvalkitError as error:
        raise EvalkitError(f"costs: {error}") from None
