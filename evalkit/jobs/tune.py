"""Search for an engine's best settings, and judge them on pages that had no part in the choice."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from evalkit.analyses.tuning.grouping import PAGE, group
from evalkit.analyses.tuning.holdout import SMALLEST_BUDGET, split
from evalkit.analyses.tuning.pictures import middles
from evalkit.analyses.tuning.reading import choose, confirm
from evalkit.analyses.tuning.settings import Settings
from evalkit.analyses.tuning.views import Tuning
from evalkit.corpus.memory import Images
from evalkit.corpus.render import render
from evalkit.engines.disclosure import Disclosure
from evalkit.engines.lists import lists_of
from evalkit.engines.registry import build_engine
from evalkit.engines.spec import EngineLike, EngineSpec, parse_engines
from evalkit.engines.spec_text import spec_text
from evalkit.engines.targets import chain_of
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original
from evalkit.jobs.claims import claim_for_study
from evalkit.jobs.judging import Judging
from evalkit.jobs.prepare import prepare
from evalkit.jobs.report import finish
from evalkit.jobs.request import Request, answering, request
from evalkit.jobs.settings import Reading
from evalkit.measures.criterion import Rates
from evalkit.measures.own import as_note, names_of, with_own
from evalkit.records import Document, Outcome, Sample
from evalkit.report.repeating import engine_text
from evalkit.results.judge import Judge
from evalkit.running.variants import VariantRunner
from evalkit.scoring.counts import RATES
from evalkit.store import Store
from evalkit.study.datasets import load_datasets
from evalkit.study.rules import load_rules
from evalkit.study.stored import keep_study
from evalkit.study.study import Study
from evalkit.support.paths import last_step

if TYPE_CHECKING:
    from evalkit.analyses.results import Results

_OF_A_WHOLE_RUN = ("map", "requirements", "costs", "groups", "measure")


@dataclass(frozen=True)
class Tuned:
    """What `tune` gives. The fields of `tuning`, such as `best`, are its own too."""

    tuning: Tuning
    engine: EngineSpec = field(repr=False)
    """The best one, for `run` or `load_engine`, with any function or secret that it has."""
    results: Results
    """Of the default and the candidate, on the held-out pages alone."""

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "tuning"), name)


def tune(
    source: str | Path | Mapping[str, Any] | Images,
    engine: EngineLike,
    *,
    budget: int = 300,
    together: str | None = None,
    out: str | Path | None = None,
    **settings: Unpack[Reading],
) -> Tuned:
    """Search the engine's settings and the ways to prepare its images, in at most `budget` reads.

    `source` is as for `run`. Options that `engine` has stay fixed, and a list is searched.
    Half of the pages are held out to judge the choice, and those that share a value of the field
    `together` stay on one side. Running again in `out` resumes.
    """
    if not isinstance(budget, int) or budget < SMALLEST_BUDGET:
        raise EvalkitError(
            f"a search needs a budget of at least {SMALLEST_BUDGET} reads, not {budget!r}: 300 "
            "suits most engines"
        )
    asked = request(source, {**settings, "engines": [engine]}, out or "reports/tune")
    return _tune(asked, budget, together)


def _tune(asked: Request, budget: int, together: str | None) -> Tuned:
    study, out, how, file = asked
    default, lists = _default_and_lists(study)
    measures = with_own(study.measures, study.folder)
    datasets = load_datasets(study.datasets, study.folder, study.seed, study.encoding)
    samples = [s for d in datasets if d.plan.read for s in d.samples(study.seed) if s.is_comparable]
    rate = Rates(measures, Judging(samples, study.rate).rate).chosen
    judge = Judge(load_rules(dict(study), study.folder), measures, rate)
    samples = _countable(samples, judge)
    noun, groups, too_few = group(samples, together)
    # With a group for its source, each interval of the report is over groups, as the verdict is.
    samples = [replace(sample, source=name) for sample, name in zip(samples, groups, strict=True)]
    choosing, held_out = ([samples[n] for n in side] for side in split(groups, budget, study.seed))
    tuned_label = f"{default.label}-tuned"

    with Store.create(out) as store:
        if store.claimants() and not store.notes.tuning:
            raise store.taken("a run that is no search")
        claim_for_study(store, study, file, [default.label, tuned_label], samples, [])
        store.notes.tuning = {"found": None}
        store.notes.remarks = ["These figures are of the default, midway through a search."]
        with VariantRunner(default, store, how) as runner:
            kept = {k: v for k, v in keep_study(study).items() if k not in _OF_A_WHOLE_RUN}
            store.notes.study = kept | {"rate": rate.name}
            store.notes.job = {
                "command": "tune",
                "engine": _as_asked(default, lists),
                "budget": budget,
                "together": together,
                "measures": names_of(study.measures),
            }
            store.notes.measures, store.notes.rules = as_note(measures), judge.rules.to_json()
            truth = "".join(sample.truth or "" for sample in choosing)
            space = Settings(default, runner.offers(choosing[0].unit), lists, truth)
            runner.check([space.spec(frozenset([c])) for c in space.space.changes if c[0] in lists])
            runner.expect(budget)
            winner, search = choose(
                runner, space, choosing, budget - 2 * len(held_out), judge.terms
            )
            specs = [default, replace(winner, label=tuned_label)] if winner else [default]
            judged = confirm(runner, specs, held_out, judge.terms)
            runner.require_reads()
        best = specs[-1] if judged["improved"] else default
        search["reads"] += len(specs) * len(held_out)
        found = Tuning(
            best=spec_text(best),
            default=spec_text(default),
            candidate=spec_text(winner) if winner else None,
            rate=rate.name,
            rules=judge.rules.signature,
            together=noun,
            too_few=too_few,
            budget=budget,
            **search | judged,
        )
        labels, pictures = [spec.label for spec in specs], _pictures(held_out[0], specs)
        store.keep_only(sorted(found.held_out), labels)
        scope = f"Of {len(samples):,} pages, only {len(held_out):,} held-out ones are scored here."
        if noun != PAGE:
            scope += f" Intervals count each {noun} as one page."
        store.notes.remarks = [
            *(remark for dataset in datasets for remark in dataset.remarks),
            scope,
            *runner.for_the_report(),
        ]
        store.notes.tuning = {"found": found.as_json(), "labels": labels, "pictures": pictures}
        run = finish(store, measures, how.workers)
    from evalkit.analyses.results import Results

    return Tuned(found, best, Results(run))


def _default_and_lists(study: Study) -> tuple[EngineSpec, dict[str, list[Any]]]:
    """The default lacks the listed options, or has their first values if it needs them."""
    [spec] = parse_engines(study.engines)
    spec = answering(study, spec)
    if spec.is_embedded:
        raise EvalkitError("'embedded' takes a PDF's own text, so it has nothing to tune")
    lists = lists_of(spec)
    bare = replace(spec, options={n: v for n, v in spec.options.items() if n not in lists})
    with suppress(EvalkitError):
        if not lists or build_engine(bare):
            return bare, lists
    return replace(spec, options={**spec.options, **{n: v[0] for n, v in lists.items()}}), lists


def _as_asked(default: EngineSpec, lists: Mapping[str, list[Any]]) -> str:
    """The SPEC with its lists, but with no secret and no folder."""

    def shown(options: Mapping[str, Any]) -> dict[str, Any]:
        return Disclosure(replace(default, options={**default.options, **options})).shown

    options = shown({})
    for name, values in lists.items():
        # A chain of no steps is shown as nothing.
        items = (str(shown({name: value})[name]) or "none" for value in values)
        options[name] = f"[{','.join(items)}]"
    return engine_text(EngineSpec(default.label, last_step(default.name), options))


def _countable(samples: list[Sample], judge: Judge) -> list[Sample]:
    """Those whose truth speaks of the rate's subject. For a rate of text, a blank page does too."""

    def counts(sample: Sample) -> bool:
        file = sample.truth_file
        perfect = parse_original(file) if file else Document(sample.truth or "")
        return bool(judge.terms(sample, Outcome(sample.id, "", "ok", perfect))[1])

    if judge.rate.name not in RATES:
        samples = list(filter(counts, samples))
    if not any(map(counts, samples)):
        raise EvalkitError(
            f"the truth holds nothing to count, so {judge.rate.title} cannot be tuned"
        )
    return samples


def _pictures(sample: Sample, specs: Sequence[EngineSpec]) -> list[str]:
    before, after = chain_of(specs[0]), chain_of(specs[-1])
    if before != after:
        with suppress(EvalkitError, OSError):  # The report tells of an image that fails.
            page = render(sample)[0]
            return middles(prepare(page, before), prepare(page, after))
    return []
