"""Calls that were let through and have not ended: those running, and those paused for input."""

from typing import Any, NamedTuple

from ix.gate.digests import call_digest
from ix.policy.frame import Call

_MOST_SAVED_RUNNING = 1000


class Origin(NamedTuple):
    """What a resend must share with its call. It skips the allows, which differ by agent."""

    call: str
    cwd: str | None
    agent: str | None
    session: str | None
    user: str | None

    @classmethod
    def of(cls, call: Call, agent: str | None) -> "Origin":
        return cls(call_digest(call), call.cwd, agent, call.session, call.user)


class Leg(NamedTuple):
    """An allowed call: its receipt, what it was, and the place and time of its first leg."""

    receipt: int
    origin: Origin
    position: int
    time: float


class Legs:
    """Only the newest running calls are saved, since a caller may never report an outcome.

    One that is forgotten cannot be continued: its resend is judged and counted as a new call.
    """

    def __init__(self) -> None:
        self.running: dict[int, Leg] = {}
        self._paused: dict[tuple[Origin, str], list[Leg]] = {}
        self._resumable: dict[int, tuple[Leg, str]] = {}
        self._has_forgotten = False

    def start(self, leg: Leg) -> None:
        self.running[leg.receipt] = leg

    def finish(self, receipt: int, state: str | None) -> None:
        """With a request `state`, the call is paused. Raises `LookupError` if it is not running."""
        if receipt in self.running or not self._has_forgotten:
            leg = self.running.pop(receipt)
            if state:
                self._pause(leg, state)

    def paused(self, origin: Origin, state: str) -> int | None:
        """The receipt of the call that a resend continues, by the digest of its request state."""
        legs = self._paused.get((origin, state))
        return legs[0].receipt if legs else None

    def resumable(self, receipt: int, origin: Origin) -> Leg:
        leg, _ = self._resumable[receipt]
        if leg.origin != origin:
            raise LookupError(receipt)
        return leg

    def resume(self, receipt: int) -> Leg | None:
        if receipt not in self._resumable and self._has_forgotten:
            return None
        leg, state = self._resumable.pop(receipt)
        key = leg.origin, state
        self._paused[key].remove(leg)
        if not self._paused[key]:
            del self._paused[key]
        return leg

    def save(self) -> list[Any]:
        newest = list(self.running.values())[-_MOST_SAVED_RUNNING:]
        has_forgotten = self._has_forgotten or len(newest) < len(self.running)
        return [newest, list(self._resumable.values()), has_forgotten]

    def restore(self, saved: list[Any]) -> None:
        running, paused, self._has_forgotten = saved
        for leg in running:
            self.start(_leg(*leg))
        for leg, state in paused:
            self._pause(_leg(*leg), state)

    def _pause(self, leg: Leg, state: str) -> None:
        self._paused.setdefault((leg.origin, state), []).append(leg)
        self._resumable[leg.receipt] = leg, state


def _leg(receipt: int, origin: list[Any], position: int, time: float) -> Leg:
    return Leg(receipt, Origin(*origin), position, time)
