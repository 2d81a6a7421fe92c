"""What the report says of a fit."""

import numpy as np
import pytest

from evalkit.analyses.prediction.section import fit_section, wider_test
from evalkit.analyses.prediction.views import fit_run
from evalkit.records import Recognition, Sample
from tests.analyses.collection import made_run, text


def fitted(**fields):
    """The poor engine's errors follow the noise, and nothing foretells the good one's."""
    rng = np.random.default_rng(0)
    pages = [
        Sample(
            f"p{n}",
            f"{text()}{'.' * n}",
            None,
            f"p{n}",
            metadata={k: n % v for k, v in fields.items()},
        )
        for n in range(30)
    ]
    good, poor = rng.integers(0, 20, 30), range(30, 90, 2)
    outputs = {
        name: [Recognition(f"{text(wrong)}{'.' * n}") for n, wrong in enumerate(errors)]
        for name, errors in (("poor", poor), ("good", good))
    }
    run = made_run(outputs, pages)._run
    return fit_run(run, {f"p{n}": {"paper_noise": n / 100} for n in range(30)}, among=()), run


def test_the_best_engine_leads_though_the_worst_is_easier_to_predict():
    fit, run = fitted()
    assert fit.quality.loc[fit.quality["spearman"].idxmax(), "engine"] == "poor"
    shown = fit_section(fit, run)
    assert "good's" in shown.answer[0].text
    assert not shown.answer[0].text.startswith("Use")
    assert shown.blocks[1].rows[0][0].text == "good"


@pytest.mark.parametrize(
    ("fields", "command"),
    [({}, ""), ({"folder": 2}, ""), ({"folder": 3}, "evalkit fit RESULTS --by folder")],
)
def test_a_field_is_advised_only_if_the_fit_could_use_it(fields, command):
    assert wider_test(fitted(**fields)[0]) == command
