"""Every example in the manual runs, page by page, and every link between pages leads somewhere."""

import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from PIL import Image

import evalkit
from evalkit.synthesis.texts import read_paragraphs
from tests.helpers import needs

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
CONTENTS = ROOT / "docs" / "README.md"
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """What the examples take for granted: scans/, truth/, output-a/ and output-b/."""
    folder, draw = tmp_path_factory.mktemp("collection"), random.Random(0)
    paragraphs = [paragraph for paragraph in read_paragraphs("prose") if len(paragraph) > 150]
    for number in range(24):
        name = f"book-{'ab'[number % 2]}/{number // 2 + 1:02}"
        text = paragraphs[number][:260].rpartition(" ")[0]
        defects = {"blur": 0.6 + number / 16, "sens": 0.05, "thrs": 0.45}
        page = evalkit.typeset(text, unit="page", defects=defects, seed=number)
        for kind in ("scans", "truth", "output-a", "output-b"):
            (folder / kind / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(page.pixels).save(folder / f"scans/{name}.png", dpi=(300, 300))
        for kind, error in {"truth": 0, "output-a": 0.01, "output-b": 0.04}.items():
            read = "".join("c" if draw.random() < error else letter for letter in text)
            (folder / kind / f"{name}.txt").write_text(read + "\n", encoding="utf-8")
    return folder


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def fences(page):
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        old, new = (
            "".join(line[1:] for line in hunk.splitlines(keepends=True) if line[0] != absent)
            for absent in "+-"
        )
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


@needs("bash", "ocrad", "tesseract")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if RUNNERS.keys() & dict(fences(page))], ids=name_of
)
def test_examples_run(page, collection, tmp_path, monkeypatch):
    shutil.copytree(collection, tmp_path, dirs_exist_ok=True)
    # Pages that change the source get a copy of it.
    if 'title="evalkit/' in page.read_text("utf-8"):
        for name in ("evalkit", "datasets"):
            shutil.copytree(ROOT / name, tmp_path / name)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for info, code in fences(page):
        if saved := re.search(r'title="(.+)"', info):
            (file := tmp_path / saved[1]).parent.mkdir(exist_ok=True)
            text = patched(file.read_text("utf-8"), code) if info.startswith("diff") else code
            file.write_text(text, encoding="utf-8")
        elif info in RUNNERS:
            done = subprocess.run(
                [*RUNNERS[info], code],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"


def links(page):
    """The file and the heading of each link within the project."""
    return re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))


def test_the_table_of_contents_lists_every_page():
    listed = {(CONTENTS.parent / target).resolve() for target, _ in links(CONTENTS)}
    assert {page.resolve() for page in PAGES if page != CONTENTS} <= listed


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, heading in links(page):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.+)", linked.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
