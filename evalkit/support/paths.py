"""Paths as any platform writes them, and names that every platform allows."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from evalkit.errors import EvalkitError
from evalkit.support import shell

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[\\/]|\\\\\w|\\\\\?")
_FORBIDDEN = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|[. ]\Z|^(?=(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³]) *(?:\.|\Z)).',
    re.IGNORECASE,
)
"""What Windows forbids in a name: these characters, a last dot or space, and a device's name."""


def pure_path(text: str) -> PurePath:
    """An absolute path stays one, though results are read on another platform than made them."""
    if _WINDOWS_ROOT.match(text):
        return PureWindowsPath(text)
    return PurePosixPath(text) if text.startswith("/") else PurePath(text)


def last_step(text: str) -> str:
    """What follows the last slash of either kind."""
    return re.split(r"[/\\]", text)[-1]


def common_folder(folders: Sequence[PurePath]) -> PurePath | None:
    """The deepest that holds them all. Several drives have none."""
    above = (folders[0], *folders[0].parents) if folders else ()
    return next((top for top in above if all(f.is_relative_to(top) for f in folders)), None)


def portable_name(name: str) -> str:
    """A file's name with what Windows forbids escaped, as in a URL: `a?` is `a%3F`."""
    return _FORBIDDEN.sub(lambda found: f"%{ord(found[0]):02X}", name)


def require_allowed(path: Path) -> None:
    """Windows would write some such names to a device, a hidden stream or another name."""
    for name in path.parts[bool(path.anchor) :] if shell.WINDOWS else ():
        if name != ".." and _FORBIDDEN.search(name):
            raise EvalkitError(
                f"Windows does not allow the name '{name}': choose one without <>:\"|?* or a dot "
                "at its end, and other than a device's, such as CON or NUL"
            )
