"""Where the ready-made suites and built-in texts are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries datasets/ inside the package; in a checkout it lies beside it.
DATASETS = (
    _PACKAGE / "datasets" if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent / "datasets"
)
