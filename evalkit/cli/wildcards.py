"""Expanding `*`, `?` and `~` in paths, which the shells of Windows leave to each program.

Click would do so in every argument, and also replace `$name` and `%NAME%` in users' text.
"""

import glob
import os
import re
from collections.abc import Iterator, Sequence

import click


def expanded(command: click.Command, words: Sequence[str]) -> Iterator[str]:
    """The command's words, with the files in place of each pattern that matches any."""
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    valued = [p for p in command.params if isinstance(p, click.Option) and not p.is_flag]
    options = {flag: option for option in valued for flag in option.opts}
    # The arguments of `bayes` are no paths but symbols, such as a question mark.
    takes_paths = any(isinstance(p.type, click.Path) or p.name == "source" for p in arguments)
    option: click.Option | None = None
    for word in words:
        is_regex = option is not None and option.metavar == "REGEX"
        if re.match(r"~[/\\]", word) and not is_regex:
            word = os.path.expanduser(word)  # noqa: PTH111 - a Path would change the slashes
        is_path = isinstance(option.type, click.Path) if option else takes_paths
        yield from (_matches(word) if is_path else []) or [word]
        option = None if option else options.get(word)


def _matches(word: str) -> list[str]:
    # A name may hold brackets, but on Windows neither of these.
    if "*" not in word and "?" not in word:
        return []
    return sorted(glob.glob(word.replace("[", "[[]"), recursive=True))  # noqa: PTH207 - any root
