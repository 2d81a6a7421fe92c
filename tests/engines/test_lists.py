import re

import pytest

import evalkit
from evalkit.engines.lists import expand_engines
from evalkit.errors import EvalkitError


def reader(image, beam=1, mode="fast", langs=("en",), size: int | list[int] = 9, extra=None, **_):
    return f"{beam} {langs}"


def labels(*engines):
    return [spec.label for spec in expand_engines(engines)]


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        ("tesseract:psm=[4,6,11]", "tesseract-psm4 tesseract-psm6 tesseract-psm11"),
        ("t=tesseract:lang=[eng, 'fra+lat'],psm=6", "t-eng t-fra+lat"),
        ("t=tesseract:psm=[6]", "t-psm6"),
        ("ocrad:prepare=[none,flatten+scale:2]", "ocrad ocrad-flatten+scale2"),
        (
            "o=ocrad:prepare=[none,pad],scale=[2,-2]",
            "o-scale2 o-scale-2 o-scale2-pad o-scale-2-pad",
        ),
        ({"name": "ocrad", "layout": [True, False]}, "ocrad-layout-true ocrad-layout-false"),
        ({"name": "ocrad", "prepare": ["none", ["pad", reader]]}, "ocrad ocrad-pad+reader"),
        ("ocrad:prepare=[pad:5,dir/mine.py:clean]", "ocrad-pad5 ocrad-clean"),
        ("cmd:prepare=[none,pad],cat {image}", "cat cat-pad"),
        ("cmd:cat {image},prepare=[none,pad]", "cat cat-pad"),
        ("m=openai:model=[org/a:7b,org/b]", "m-org-a7b m-org-b"),
        ("m=openai:model=[a/b,A-b]", "m-model-no1 m-model-no2"),
        ({"name": "openai", "label": "m", "prompt": ["Read it", "Copy"]}, "m-prompt-no1 m-Copy"),
        ({"name": reader, "beam": "[1, 5]"}, "reader-beam1 reader-beam5"),
        ({"name": reader, "extra": "[1,5]"}, "reader-extra1 reader-extra5"),
        ({"name": reader, "mode": "[fast,slow]", "public": "mode"}, "reader-fast reader-slow"),
    ],
)
def test_a_list_makes_an_engine_for_each_value(engine, expected):
    specs = expand_engines([engine])
    assert [spec.label for spec in specs] == expected.split()
    assert expand_engines(specs) == specs
    assert all(labels(f"{spec.label}=gocr") == [spec.label] for spec in specs)


def test_lists_multiply_and_keep_the_other_options():
    specs = expand_engines(["tesseract:psm=[4,6],oem=1,lang=[eng,fra]"])
    assert [spec.options for spec in specs] == [
        {"psm": psm, "oem": 1, "lang": lang} for psm in (4, 6) for lang in ("eng", "fra")
    ]


@pytest.mark.parametrize(
    "table",
    [
        {"name": "cmd", "command": ["cat", "{image}"], "public": ["-a", "-b"]},
        {"name": "openai", "request": {"stop": ["a", "b"]}, "prompt": "[one,two]"},
        {"name": "openai", "request.stop": '["a","b"]', "request.ids": "[1,2]"},
        {"name": "tesseract", "tessedit_char_whitelist": "[0,1]"},
        {"name": "gocr", "characters": "[,]"},
        {"name": reader, "langs": ["en", "fr"], "size": [6, 4], "extra": [1, 2], "other": [1, 2]},
        {"name": reader, "langs": "[en,fr]", "mode": "[OCR]", "extra": '["en","fr"]'},
        {"name": reader, "mode": "[Read it, please]", "extra": [], "beam": (1, 2)},
        {"name": reader, "beam": [1, 5], "mode": ["fast", "slow"]},
    ],
)
def test_a_value_that_is_a_list_stays_one(table):
    [spec] = expand_engines([table])
    assert {"name": table["name"], **spec.options} == table


@pytest.mark.parametrize(
    "engines",
    [
        [{"name": reader, "mode": "[hunter2,hunter3]"}],
        ["openai:api_key=[hunter2,hunter3]"],
        ["openai:url=[http://127.0.0.1/hunter2,http://me:hunter3@127.0.0.1/]"],
        ["cmd:cat -k hunter2 {image}", "cmd:prepare=pad,cat -k hunter3 {image}"],
        ["openai:key_env=hunter2", "openai:key_env=hunter3,prepare=pad"],
    ],
)
def test_a_label_holds_no_secret(engines):
    found = labels(*engines)
    assert len(set(found)) == 2
    assert "hunter" not in str(found)


def test_engines_given_apart_are_labelled_by_their_chains_and_otherwise_numbered():
    engines = "ocrad:prepare=pad", "ocrad", "ocrad:scale=2", "ocrad:prepare=invert,scale=2"
    assert labels(*engines) == ["ocrad-pad", "ocrad", "ocrad-2", "ocrad-scale2-invert"]
    assert labels("ocrad:prepare=pad", "gocr") == ["ocrad", "gocr"]


@pytest.mark.parametrize(
    ("engines", "message"),
    [
        (["ocrad:scale=[]"], "lacks a value"),
        (["ocrad:scale=[1,,2]"], "lacks a value"),
        (["ocrad:scale=[1,1]"], "a value twice"),
        (["ocrad:prepare=[none,flaten]"], "did you mean 'flatten'"),
        (["ocrad", "ocrad:prepare=[none,pad]"], "named twice"),
        (
            [{"name": "gocr", "dust": range(9), "space": range(9)}],
            "81 engines, and the limit is 64",
        ),
    ],
)
def test_a_mistake_in_a_list_is_named(engines, message):
    with pytest.raises(EvalkitError, match=re.escape(message)):
        expand_engines(engines)


def test_each_engine_of_a_list_reads_with_its_own_value(tmp_path):
    engine = {"name": reader, "beam": "[2,3]", "langs": ["en", "fr"]}
    study = {"datasets": [{"text": "prose", "count": 1}]}
    results = evalkit.run(study, [engine], out=tmp_path, workers=1)
    [sample] = results.samples
    texts = {label: results.outcome(sample, label).recognition.text for label in results.labels}
    assert texts == {"reader-beam2": "2 ['en', 'fr']", "reader-beam3": "3 ['en', 'fr']"}
