"""Errors that are the user's to mend. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_DESKTOP_LIBRARIES = ("libGL.so", "libgthread-2.0.so", "libglib-2.0.so")


class EvalkitError(ValueError):
    """Bad usage or input. The message names the file or key, the cause and what to do."""


def unknown(kind: str, name: str, known: Iterable[str]) -> EvalkitError:
    """The error for a name that is none of `known`, with the nearest one if any is close."""
    from difflib import get_close_matches

    choices = {choice.lower(): choice for choice in sorted(known)}
    if near := get_close_matches(name.lower(), choices, n=1):
        advice = f"did you mean '{choices[near[0]]}'?"
    else:
        advice = f"choose from {', '.join(choices.values())}" if choices else "there are none"
    return EvalkitError(f"unknown {kind} '{name}': {advice}")


@contextmanager
def explaining_libraries() -> Iterator[None]:
    """Say how to mend OpenCV's desktop build on a server, whichever process failed to import it."""
    try:
        yield
    except (ImportError, EvalkitError) as error:
        if not (library := next((name for name in _DESKTOP_LIBRARIES if name in str(error)), "")):
            raise
        raise EvalkitError(
            f"OpenCV needs the system library {library}, which is missing. Install it (Debian and "
            "Ubuntu: apt install libgl1 libglib2.0-0), or use the build that needs none: "
            "pip uninstall opencv-python, then pip install --force-reinstall opencv-python-headless"
        ) from None
