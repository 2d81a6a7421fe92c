"""A short demo through every installed engine. `tox -e lowest` runs it on the oldest libraries."""

import sys
from pathlib import Path

import evalkit
from evalkit.engines.registry import installed_engines


def main(out: Path) -> None:
    engines = installed_engines()
    assert "rapidocr" in engines, evalkit.list_engines()
    study = {
        "datasets": [{"text": "prose", "count": 4, "sweep": {"blur": [0.5, 1.5, 2.5]}}],
        "map": {"axes": {"blur": [0.5, 3], "thrs": [0.2, 0.8]}, "budget": 30},
        "costs": {"keying": 1, "correction": 4, "checking": 0.2},
        "requirements": [{"kind": "accuracy", "at_least": 0.5}],
    }
    results = evalkit.run(study, engines, out=out / "demo", measure=True)
    table = results.summary().set_index("engine")
    print(table["character_accuracy"])
    assert table.loc["rapidocr", "character_accuracy"] > 0.8
    assert not results.export()["failed"].any()
    assert "<svg" in (out / "demo/index.html").read_text("utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
