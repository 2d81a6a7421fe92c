import numpy as np
import pytest

from evalkit.engines.identity import identify
from evalkit.engines.registry import installed_engines, load_engine, make_engine
from evalkit.engines.spec import EngineSpec, parse_engines
from evalkit.engines.spec_text import spec_text
from evalkit.errors import EvalkitError
from evalkit.records import Raster


@pytest.mark.parametrize("name", ["tesseract", "ocrad", "gocr"])
def test_an_engine_runs_with_each_value_that_it_offers(name):
    if name not in installed_engines():
        pytest.skip(f"{name} is not installed")
    offers = dict(make_engine(EngineSpec(name, name)).offers())
    if name == "tesseract":
        assert offers["lang"][0] == "eng"
        assert "osd" not in offers.pop("lang")
    blank = Raster(np.full((40, 40), 255, np.uint8))
    for option, values in offers.items():
        for value in values:
            assert not load_engine({"name": name, option: value}).read(blank, "page").text.strip()


def test_a_python_engine_offers_by_an_attribute_and_its_offers_are_no_secret():
    def read(image, mode="fast", key=""):
        return ""

    [spec] = parse_engines([{"name": read, "mode": "careful", "key": "hunter2"}])
    read.offers = {"mode": ["fast", "careful"]}
    assert make_engine(spec).offers() == read.offers
    assert spec_text(spec).endswith(":read:mode=careful,key=[hidden]")
    read.offers = {"mode": "fast"}
    with pytest.raises(EvalkitError, match="dict of lists"):
        make_engine(spec).offers()


@pytest.mark.parametrize(
    "engine",
    [
        "rapidocr",
        "mine=rapidocr:detect=false,max_side=900",
        "cmd:cat -v {image},version=1.10",
        {"name": "cmd", "command": ["cat", "a b", "{image}"], "public": ["-x", "-y"]},
        "openai:url=http://127.0.0.1:9/v1,model=m,prompt=Read, then stop.",
    ],
)
def test_the_text_of_a_spec_names_the_same_engine(engine):
    [spec] = parse_engines([engine])
    [again] = parse_engines([spec_text(spec)])
    assert identify(again).info.options == identify(spec).info.options
    assert again.public == spec.public


def test_the_text_of_a_spec_shows_no_secret():
    specs = parse_engines(
        ["cmd:myocr -k hunter2 {image}", {"name": "openai", "request": {"user": "hunter2"}}]
    )
    assert list(map(spec_text, specs)) == [
        "cmd:myocr -k [hidden] {image}",
        "openai:request.user=[hidden]",
    ]
