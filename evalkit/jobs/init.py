"""A study file to start from."""

from importlib.resources import files
from pathlib import Path

from evalkit.errors import EvalkitError


def init(path: str | Path = "study.toml") -> Path:
    """Write a commented study that runs as it is. A file that is there is never replaced."""
    path = Path(path, "study.toml") if Path(path).is_dir() else Path(path)
    if path.suffix.lower() != ".toml":
        raise EvalkitError(f"{path}: a study file's name must end in .toml")
    try:
        with path.open("xb") as file:
            file.write(files("evalkit.study").joinpath("starter.toml").read_bytes())
    except FileExistsError:
        raise EvalkitError(f"{path} exists already: name another file") from None
    return path
