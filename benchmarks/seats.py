"""Time the search for due seats, and a seat's acts, packet and dream, on a scratch SQLite file."""

import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta

from nightfold.fence import Caller
from nightfold.ledger import open_ledger, tables
from nightfold.settings import Hours
from nightfold.team import dreaming, lanes, leases, members, packet

NIGHT = datetime(2026, 3, 2, 22, tzinfo=UTC)


def timed(what, run):
    start = time.perf_counter()
    result = run()
    print(f"{what}: {(time.perf_counter() - start) * 1000:.0f} ms")
    return result


def week_of(seat):
    for days in range(1, 8):
        at = NIGHT - timedelta(days)
        times = dict.fromkeys(("since", "until", "expires_at", "ended_at"), at)
        ended = {"state": "done", "holder": "", "summary": "", "night": at.date()}
        yield {"id": f"{seat}.{days}", "team": "crowd", "seat": seat, **ended, **times}


def main(count, folder):
    ledger = open_ledger(f"sqlite:///{folder}/ledger.sqlite", team="crowd")
    members.configure_team(ledger, hours=Hours("UTC", ("daily",)), dreams=True)
    names = [f"seat{number}" for number in range(count)]
    with ledger.writing() as connection:
        seats = [{"team": "crowd", "name": name, "is_human": False} for name in names]
        connection.execute(tables.seats.insert(), seats)
        connection.execute(tables.leases.insert(), [x for name in names for x in week_of(name)])
    due = timed(f"{count} seats, a week of dreams each", lambda: leases.due_seats(ledger, NIGHT))
    print(f"due: {len(due)}")

    caller, noon = Caller("crowd", names[0]), NIGHT - timedelta(hours=10)
    door = members.door_for(ledger, caller)
    lanes.put_lane(door, caller, lanes.Lane("lane", "Imports"), now=noon)
    acts = [lanes.NewAct("lane", "incident", f"The import of feed_{n} broke.") for n in range(50)]
    timed("50 incidents", lambda: [lanes.post_act(door, caller, act, now=noon) for act in acts])
    timed("their packet", lambda: packet.seat_packet(door, caller, now=NIGHT))
    timed("their dream, with no wiki", lambda: dreaming.dream_seat(ledger, caller, NIGHT))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), scratch)
