import pytest

import evalkit
from evalkit.study.datasets import load_datasets
from evalkit.study.sources import find_study, suites

CLEAN = """engines = ["ocrad"]
fold = ["case"]

[[datasets]]
text = "prose"
count = 3
sweep = { blur = [0.5, 1.5] }
"""


def study(tmp_path, text, **settings):
    (tmp_path / "study.toml").write_bytes(text.encode())
    return find_study(tmp_path / "study.toml", settings)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN.replace("\n", "  \n"),
        CLEAN.replace("engines", "Engines").replace("count", "COUNT"),
        CLEAN.replace('["case"]', '"case"').replace('["ocrad"]', '"ocrad"'),
    ],
)
def test_a_study_as_editors_save_it_is_the_same_study(tmp_path, saved):
    assert study(tmp_path, saved) == study(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ('"case"', '"cas"', ["fold", "did you mean 'case'"]),
        ('fold = ["case"]', 'rules = "irsi"', ["rules", "did you mean 'isri'"]),
        ("engines", "engins", ["engins", "did you mean 'engines'"]),
        ("count", "cuont", ["datasets[1]", "did you mean 'count'"]),
        ("count = 3", 'count = "many"', ["datasets[1].count", "many"]),
        ("count = 3", "count = 0", ["datasets[1].count"]),
        ("count = 3", 'truth = "gt"', ["datasets[1]", "`truth`", "`images`"]),
        ("blur", "blurr", ["datasets[1]", "did you mean 'blur'"]),
        ("[0.5, 1.5]", "1.5", ["datasets[1].sweep.blur", "list"]),
        ("[0.5, 1.5]", "[0.5, -1]", ["datasets[1]", "blur"]),
        ("[[datasets]]", "[datasets]", ["[[datasets]]"]),
        ('text = "prose"', "", ["datasets[1]", "`images`", "`text`"]),
        ('fold = ["case"]', "target = 95", ["target", "95"]),
        ('fold = ["case"]', "fold = [", ["line"]),
        ('fold = ["case"]', 'fold = []\nFold = ["case"]', ["fold", "twice"]),
        ("count = 3", "seed = 3", ["`seed`", "above"]),
        ("count = 3", "set = { bleed = true }", ["datasets[1].set.bleed", "level"]),
        ('"prose"', '"texts\\new.txt"', ["text", "single quotes"]),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_key(tmp_path, right, wrong, words):
    with pytest.raises(evalkit.EvalkitError) as raised:
        study(tmp_path, CLEAN.replace(right, wrong))
    assert all(word in str(raised.value) for word in ["study.toml", *words]), raised.value


def test_settings_override_the_study_and_its_datasets(tmp_path):
    found = study(tmp_path, CLEAN, fold=["typography"], unit="word")
    assert (found.fold, found.datasets[0].unit) == (("typography",), "word")


@pytest.mark.parametrize("name", suites())
def test_each_suite_is_found_by_name_and_has_samples(name):
    found = find_study(name, {})
    datasets = load_datasets(found.datasets, found.folder, found.seed, found.encoding)
    ids = [sample.id for dataset in datasets for sample in dataset.samples(found.seed)]
    assert len(set(ids)) == len(ids) > 100


def test_a_misspelt_suite_gets_the_near_name():
    with pytest.raises(evalkit.EvalkitError, match="did you mean 'robustness'"):
        find_study("robustnes", {})


def test_a_page_in_two_datasets_is_one_source_but_namesakes_are_two(tmp_path):
    for folder, text in {"dark": "keel", "light": "keel", "other": "mast"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "1.png").touch()
        (tmp_path / folder / "1.txt").write_text(text)
    found = study(
        tmp_path, "".join(f'[[datasets]]\nimages = "{n}"\n' for n in ("dark", "light", "other"))
    )
    dark, light, other = (d.bases[0] for d in load_datasets(found.datasets, tmp_path, 0, "utf-8"))
    assert dark.source == light.source != other.source
    assert len({dark.id, light.id, other.id}) == 3


def test_paths_work_as_typed_on_any_system(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    monkeypatch.setenv("USERPROFILE", "/home/me")
    typed = "Name = 'n'\nstopwords = '~/s.txt'\n[[datasets]]\nImages = 'scans\\a'\nUnit = 'word'"
    found = study(tmp_path, typed, unit="line")
    assert (found.name, found.stopwords) == ("n", "/home/me/s.txt")
    assert (found.datasets[0].images, found.datasets[0].unit) == ("scans/a", "line")


def test_a_flag_that_applies_to_no_dataset_is_refused(tmp_path):
    with pytest.raises(evalkit.EvalkitError, match="--truth is for images"):
        study(tmp_path, CLEAN, truth=tmp_path)
