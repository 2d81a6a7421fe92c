"""Telling an engine's failure on a hard image, which is a result, from a broken set-up."""

from collections.abc import Callable, Sequence

from evalkit.errors import EvalkitError
from evalkit.records import READ, Outcome, Sample, Typeset
from evalkit.running.messages import Unread

Ask = Callable[[Sequence[Sample]], list[Outcome]]
"""Has one engine read these now, past the cache and the store. The outcomes are in their order."""

SHORT_RUN = 5
"""So many failures call for a sign that the engine still works."""

_CLEAN_LINE = Sample("clean line", "The quick brown fox", Typeset("DejaVu Sans"), "", "line")


class Watch:
    """Holds back one engine's failures until it has shown that it can still read."""

    def __init__(self, label: str, remote: bool, ask: Ask) -> None:
        self._label, self._remote, self._ask = label, remote, ask
        self._held: list[Outcome] = []
        self._unread: list[Unread] = []
        self._unread_in_a_row = 0
        self._patience = 2 * SHORT_RUN
        self._quickest: tuple[float, Sample | None] | None = None
        self._last_failure = ""

    def admit(self, reply: Outcome | Unread, sample: Sample) -> list[Outcome]:
        """The outcomes that may now be stored."""
        if isinstance(reply, Unread):
            self._unread.append(reply)
            self._unread_in_a_row += 1
            return []
        self._unread_in_a_row = 0
        if reply.status == "bad_image" or reply.status in READ:
            self.note(reply, sample)
            # Any answer shows that a service is up, and asking it costs money.
            return [reply, *self._let_go()] if self._remote and reply.status in READ else [reply]
        self._held.append(reply)
        self._last_failure = reply.message
        return []

    def note(self, outcome: Outcome, sample: Sample | None) -> None:
        """Learn from an outcome that needs no holding back."""
        if outcome.status not in READ:
            self._last_failure = outcome.message
        elif not self._quickest or (outcome.seconds or 0) < self._quickest[0]:
            self._quickest = outcome.seconds or 0, sample

    def release(self, ending: bool) -> list[Outcome]:
        """The failures that prove to be results. A broken set-up stops the run."""
        if self._unread and (ending or self._unread_in_a_row >= SHORT_RUN):
            # One image may upset a service every time, and the user must be able to find it.
            names = [unread.sample for unread in self._unread[-SHORT_RUN:]]
            more = f" and {others:,} more" if (others := len(self._unread) - len(names)) else ""
            what = f"left samples unread ({', '.join(names)}{more})"
            raise set_up_fault(self._label, what, self._unread[-1].message)
        due = SHORT_RUN if self._quickest else self._patience
        if not self._held or (len(self._held) < due and not ending):
            return []
        if ending and self._remote and all(outcome.status == "error" for outcome in self._held):
            return self._let_go()  # The service itself has blamed these images.
        if self._quickest:
            if (trial := self._trial()).status not in READ:
                raise set_up_fault(self._label, "has stopped working", trial.message)
            return self._let_go()
        if ending or self._trial().status not in READ:
            self.require_a_read()
        self._patience *= 2  # It reads clean print, so the first images may just be hard.
        return []

    def require_a_read(self) -> None:
        if not self._quickest and (self._last_failure or self._held):
            raise set_up_fault(self._label, "failed on every image", self._last_failure)

    def _trial(self) -> Outcome:
        """A sample that it has read, or clean print if there is none that may be read again."""
        if self._quickest and (sample := self._quickest[1]) and not self._remote:
            [outcome] = self._ask([sample])
            if outcome.status != "bad_image":
                return outcome
        return self._ask([_CLEAN_LINE])[0]

    def _let_go(self) -> list[Outcome]:
        held, self._held = self._held, []
        return held


def set_up_fault(label: str, what: str, cause: str) -> EvalkitError:
    return EvalkitError(
        f"engine '{label}' {what}: {cause.rstrip('.')}. Mend that, and the same command will resume"
    )
