import numpy as np
import pytest
from scipy.stats import spearmanr

from evalkit.analyses.prediction.additive import additive
from evalkit.analyses.prediction.features import output_symptoms, symptoms
from evalkit.analyses.prediction.stats import fit_model, judge, ranges, unlike
from evalkit.analyses.prediction.stepwise import stepwise
from evalkit.records import Recognition, Word

NAMES = list("abcdefgh")


def weights_of(fit):
    return {term.name: term.weight for term in fit.terms}


def pages(features):
    return [dict(zip(NAMES, row, strict=True)) for row in features]


def test_stepwise_finds_the_true_terms_and_fits_them_by_least_squares():
    rng = np.random.default_rng(0)
    features = rng.random((400, 8))
    # The best single feature, which must be dropped again once the true two are in.
    features[:, 0] = features[:, 2] + features[:, 5] + rng.normal(0, 0.1, 400)
    errors = 0.05 + 0.3 * features[:, 2] + 0.3 * features[:, 5] + rng.normal(0, 0.01, 400)
    fit = stepwise(features, NAMES, errors, 0.002)
    terms = np.column_stack([np.ones(400), features[:, [2, 5]]])
    intercept, *weights = np.linalg.lstsq(terms, errors + 0.002)[0]
    assert (fit.power, fit.intercept) == pytest.approx((1, intercept))
    assert weights_of(fit) == pytest.approx(dict(zip("cf", weights, strict=True)))


def test_stepwise_finds_a_logarithmic_scale():
    rng = np.random.default_rng(1)
    features = rng.random((200, 8))
    errors = np.exp(-5 + 4 * features[:, 1] + rng.normal(0, 0.1, 200)) - 0.002
    fit = stepwise(features, NAMES, errors, 0.002)
    assert (fit.power, weights_of(fit)["b"]) == pytest.approx((0, 4), abs=0.1)


def test_stepwise_follows_a_threshold():
    rng = np.random.default_rng(1)
    features = rng.random((400, 8))
    errors = 0.02 + (features[:, 0] > 0.6) * features[:, 1] * 0.8 + rng.uniform(0, 0.02, 400)
    fit = stepwise(features[:200], NAMES, errors[:200], 0.002)
    assert np.mean((fit.errors(features[200:], NAMES) - errors[200:]) ** 2) < 0.15 * errors.var()


def test_additive_recovers_costs_despite_ruined_pages():
    rng = np.random.default_rng(2)
    features = rng.exponential(0.01, (400, 3))
    errors = (0.004 + features @ [2, 0.5, 0]) * rng.lognormal(0, 0.1, 400)
    errors[:12] = 0.9
    fit = additive(features, ["odd symbols", "doubt", "lone marks"], errors, 0.002)
    assert {"lone marks": 0} | weights_of(fit) == pytest.approx(
        {"odd symbols": 2, "doubt": 0.5, "lone marks": 0}, abs=0.08
    )


@pytest.mark.parametrize("kind", ["image", "full"])
def test_a_group_has_no_say_in_its_own_predictions(kind):
    rng = np.random.default_rng(3)
    features, groups = rng.random((60, 8)), np.arange(60) % 6
    errors = 0.2 * features[:, 0] + 0.05 * rng.random(60)
    changed = np.where(groups == 0, rng.random(60), errors)
    first, second = (fit_model(kind, pages(features), e, groups, 500)[1] for e in (errors, changed))
    assert np.array_equal(first.error[groups == 0], second.error[groups == 0])
    assert not np.allclose(first.error[groups == 1], second.error[groups == 1])


def test_features_that_only_name_the_book_earn_nothing():
    scores = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        books = np.arange(80) % 8
        features = rng.random((8, 8))[books] + rng.normal(0, 0.01, (80, 8))
        errors = rng.uniform(0.1, 0.5, 8)[books] + rng.normal(0, 0.005, 80)
        for groups in (books, np.arange(80)):
            predicted = fit_model("image", pages(features), errors, groups, 500)[1]
            scores.append(judge(predicted, errors, groups).r2.value)
    assert np.median(scores[::2]) < 0 < 0.9 < np.median(scores[1::2])


@pytest.mark.parametrize("kind", ["image", "full"])
def test_intervals_cover_new_pages(kind):
    covered = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        features = rng.random((400, 8))
        errors = (0.01 + 0.1 * features[:, 0]) * rng.lognormal(0, 0.4, 400)
        model, _ = fit_model(kind, pages(features[:100]), errors[:100], np.arange(100), 500)
        new = model.predict(pages(features[100:]))
        covered.append(np.mean((new.low <= errors[100:]) & (errors[100:] <= new.high)))
    assert 0.935 < np.mean(covered) < 0.98


def test_scores_match_their_definitions():
    rng = np.random.default_rng(4)
    features, groups = rng.random((90, 8)), np.arange(90)
    errors = (0.1 * features[:, 0] + 0.1 * rng.random(90)).round(2)
    predicted = fit_model("image", pages(features), errors, groups, 500)[1]
    quality = judge(predicted, errors, groups)
    assert quality.spearman.value == pytest.approx(spearmanr(predicted.error, errors)[0])
    r2 = 1 - np.mean((predicted.error - errors) ** 2) / errors.var()
    assert quality.r2.low < quality.r2.value == pytest.approx(r2)


@pytest.mark.parametrize("kind", ["image", "full"])
@pytest.mark.parametrize("error", [0.0, 1.0])
def test_pages_that_are_all_alike_give_no_score(kind, error):
    errors, groups = np.full(30, error), np.arange(30)
    features = np.random.default_rng(5).random((30, 8))
    predicted = fit_model(kind, pages(features), errors, groups, 40)[1]
    assert predicted.error == pytest.approx(errors, abs=1e-3)
    quality = judge(predicted, errors, groups)
    assert quality.r2.value is quality.spearman.value is None


def test_symptoms_by_hand():
    words = [("tHe", 0.2), ("ex-", 0.95), ("ample", 1.0), (";", 0.7), ("£", 1.0)]
    read = Recognition("tHe ex-\nample ; £", tuple(Word(w, None, c) for w, c in words))
    counts = {name: 13 * share for name, share in output_symptoms(read).items()}
    expected = {"odd joins": 1, "hyphenated lines": 1, "odd spaces": 1, "lone marks": 2}
    expected |= {"odd symbols": 1, "doubt over 0.5": 3, "doubt": 2.4 + 0.15 + 0.3}
    assert {name: counts[name] for name in expected} == pytest.approx(expected)
    assert symptoms(output_symptoms(Recognition(" \n")), {}) == {}


def test_only_pages_beyond_the_range_are_unlike():
    rng = np.random.default_rng(6)
    like = ranges(pages(rng.normal(0, 1, (100, 8))))
    assert np.mean([bool(unlike(page, like)) for page in pages(rng.normal(0, 1, (500, 8)))]) < 0.03
    assert unlike({"a": 0, "b": 7, "c": -7}, like) == ["b", "c"]
