"""A study file to start from."""

from importlib.resources import files
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.support.output import claim_files, write_whole


def init(path: str | Path = "study.toml") -> Path:
    """Write a commented study that runs as it is. A file that is there is never replaced."""
    path = Path(path, "study.toml") if Path(path).is_dir() else Path(path)
    if path.suffix.lower() != ".toml":
        raise EvalkitError(f"{path}: a study file's name must end in .toml")
    claim_files(path)
    write_whole(path, files("evalkit.study").joinpath("starter.toml").read_text("utf-8"))
    return path
