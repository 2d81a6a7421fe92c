"""Commands as text: those that users give us, and those that we print for them to paste."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from evalkit.errors import EvalkitError

WINDOWS = sys.platform == "win32"

_PLAIN = re.compile(r"[\w./\\:=+-]+%?")
_LIVE_IN_POWERSHELL = re.compile(r"[`“”„]|\$(?=[\w{(?^$:])")
_ON_POSIX = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*" """, re.VERBOSE)
# An apostrophe after a letter opens nothing, as in C:\Users\O'Neill.
_ON_WINDOWS = re.compile(r"""(?<!\w)'[^']*'|"(?:\\"|[^"])*" """, re.VERBOSE)
_WINDOWS_WORD = re.compile(rf"(?:{_ON_WINDOWS.pattern}|\S)+", re.VERBOSE)
_LIVE_IN_BATCH = re.compile(r"[%\r\n]")


def quote(word: str | Path) -> str:
    """One word for this platform's shell. On Windows that is PowerShell, and cmd.exe as well.

    The two differ only for `$name`, a backtick and `%NAME%`, which are right for PowerShell.
    """
    if not WINDOWS:
        return shlex.quote(str(word))
    if _PLAIN.fullmatch(text := str(word)):
        return text
    return _in_double_quotes(_LIVE_IN_POWERSHELL.sub(r"`\g<0>", text))


def join(words: Iterable[str | Path]) -> str:
    return " ".join(map(quote, words))


def join_lines(lines: Iterable[str]) -> str:
    """A long command. PowerShell and cmd.exe share no way to continue a line."""
    return (" " if WINDOWS else " \\\n  ").join(lines)


def split(command: str) -> list[str]:
    """Words are grouped by either kind of quote. On Windows a backslash is part of a path."""
    if not WINDOWS:
        return shlex.split(command)
    if re.search(r"""(?<!\w)'|" """, outside_quotes(command), re.VERBOSE):
        raise ValueError("No closing quotation")
    return [_ON_WINDOWS.sub(_unquoted, word) for word in _WINDOWS_WORD.findall(command)]


def outside_quotes(command: str) -> str:
    """The command with `_` for each part that is quoted."""
    return (_ON_WINDOWS if WINDOWS else _ON_POSIX).sub("_", command)


def command_line(arguments: Sequence[str | Path]) -> str | Sequence[str | Path]:
    """What `Popen` must get for the arguments to stay text. A batch file's pass through cmd.exe."""
    words = list(map(str, arguments))
    if not (WINDOWS and words[0].lower().endswith((".bat", ".cmd"))):
        return arguments
    if any(map(_LIVE_IN_BATCH.search, words)):
        raise EvalkitError(
            f"{Path(words[0]).name} is a batch file, and Windows would change a % or a line break "
            "in its path or arguments: write that value in the file, or name the program it runs"
        )
    # Bare where that is safe, since scripts compare `%1` with their flags.
    line = " ".join(w if re.fullmatch(r"[\w./\\:+-]+", w) else _in_double_quotes(w) for w in words)
    interpreter = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")
    return f'"{interpreter}" /d /v:off /s /c "{line}"'


def _in_double_quotes(text: str) -> str:
    # Backslashes before a quote would escape it, and cmd.exe would take \" for the end.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def _unquoted(found: re.Match[str]) -> str:
    inside = found[0][1:-1]
    return inside.replace('\\"', '"') if found[0][0] == '"' else inside
