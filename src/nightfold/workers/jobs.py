"""The sorts of background work. The ledger alone says what is due; a queue only shares it out.

To add a sort, add it to `SORTS`. Its `run` may be called twice, late, or by two workers at once,
so it must claim its work in the ledger, and do nothing if that is no longer due.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from nightfold.errors import Refused
from nightfold.fence import Caller
from nightfold.hosted import running
from nightfold.ledger import Ledger
from nightfold.team import digest, dreaming, leases


@dataclass(frozen=True, slots=True)
class Sort:
    due: Callable[[Ledger, datetime], Iterable[tuple[str, str]]]  # team and subject, in all teams
    run: Callable[[Ledger, str, datetime], object]  # with that team's ledger, and the subject


class Job(NamedTuple):
    sort: str
    team: str
    subject: str

    def run(self, ledger: Ledger, now: datetime) -> None:
        SORTS[self.sort].run(replace(ledger, team=self.team), self.subject, now)


def due(ledger: Ledger, now: datetime) -> list[Job]:
    return [Job(name, *found) for name, sort in SORTS.items() for found in sort.due(ledger, now)]


def _dream(ledger: Ledger, seat: str, now: datetime) -> None:
    with suppress(Refused):  # another worker has the lease, or the seat woke up
        dreaming.dream_seat(ledger, Caller(ledger.team, seat), now)


# The most urgent first.
SORTS = {
    "digest": Sort(
        due=lambda ledger, now: ((team, "") for team in digest.due_teams(ledger, now)),
        run=lambda ledger, _, now: digest.publish(ledger, now),
    ),
    "hosted dream": Sort(due=running.due, run=running.run),  # a client is waiting
    "dream": Sort(
        due=lambda ledger, now: ((seat.team, seat.seat) for seat in leases.due_seats(ledger, now)),
        run=_dream,
    ),
}
