"""The defect parameters, and pictures of each at rising levels."""

from collections.abc import Sequence
from pathlib import Path

from evalkit.support.output import claim_files, record
from evalkit.synthesis.parameters import Parameter, parameters
from evalkit.synthesis.plugins import load_plugins


def defects(
    *,
    gallery: str | Path | None = None,
    plugins: Sequence[str | Path] = (),
    overwrite: bool = False,
) -> list[Parameter]:
    """Every parameter. With `gallery`, also write `defect-NAME.png` there for each defect."""
    load_plugins(plugins)
    if gallery is not None:
        _write_gallery(Path(gallery), overwrite)
    return list(parameters().values())


def _write_gallery(folder: Path, overwrite: bool) -> None:
    from evalkit.formats.images import write_image
    from evalkit.records import Raster
    from evalkit.synthesis.gallery import picture, series

    pictures = {folder / f"defect-{name}.png": shown for name, shown in series().items()}
    claim_files(*pictures, overwrite=overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    for path, shown in pictures.items():
        write_image(path, Raster(picture(shown)))
    record(*pictures)
