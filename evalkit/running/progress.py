"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_SECONDS = 30


@contextmanager
def progress(shown: bool, total: int | None) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the numbers of reads done and failed so far."""
    if not shown:
        yield lambda done, failed: None
    elif sys.stderr.isatty():
        from rich import progress as bars
        from rich.console import Console

        columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
        console = Console(stderr=True)
        with bars.Progress(
            "Reading", *columns, "{task.description}", console=console, transient=True
        ) as bar:
            task = bar.add_task("", total=total)
            yield lambda done, failed: bar.update(task, completed=done, description=_note(failed))
    else:
        last = time.monotonic()

        def log(done: int, failed: int) -> None:
            nonlocal last
            if time.monotonic() - last > _LOG_SECONDS:
                last = time.monotonic()
                whole = f" of {total:,}" if total else ""
                print(f"Read {done:,}{whole} {_note(failed)}".rstrip(), file=sys.stderr)

        yield log


def _note(failed: int) -> str:
    return f"({failed:,} failed)" if failed else ""
