"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

_LOG_SECONDS = 30


class Progress:
    def __init__(self, doing: str, shown: bool) -> None:
        self._doing, self._shown = doing, shown and sys.stderr is not None
        self._bar: rich.progress.Progress | None = None
        self._total: int | None = None
        self._done = self._failed = 0
        self._logged = time.monotonic()

    @property
    def is_expecting(self) -> bool:
        return self._total is not None

    def expect(self, total: int | None) -> None:
        self.close()
        self._total = total

    def advance(self, done: int, failed: int = 0) -> None:
        self._done += done
        self._failed += failed
        if self._total is not None and self._done >= self._total:
            self.close()
        elif self._shown:
            self._show(f"({self._failed:,} failed)" if self._failed else "")

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._total = None
        self._done = self._failed = 0

    def _show(self, note: str) -> None:
        if sys.stderr.isatty():
            bar = self._bar = self._bar or _start_bar(self._doing, self._total)
            bar.update(bar.task_ids[0], completed=self._done, description=note)
        elif time.monotonic() - self._logged > _LOG_SECONDS:
            self._logged = time.monotonic()
            whole = f" of {self._total:,}" if self._total else ""
            print(f"{self._doing}: {self._done:,}{whole} {note}".rstrip(), file=sys.stderr)


def _start_bar(doing: str, total: int | None) -> rich.progress.Progress:
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    bar = progress.Progress(
        doing,
        *columns,
        "{task.description}",
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    bar.add_task("", total=total)
    bar.start()
    return bar
