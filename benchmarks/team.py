"""A team's night on two servers and three workers, once calm and once with everything failing.

    python benchmarks/team.py [--seats 200] [--teams 1]

It starts a PostgreSQL of its own from Debian's packages, and exits with 1 if a promise is broken.
"""

from __future__ import annotations

import argparse
import itertools
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event
from typing import Any

import httpx
from common import NIGHTFOLD, scratch_home
from sqlalchemy import Executable, Row, func, select, update

from nightfold.errors import Unavailable
from nightfold.ledger import Ledger, open_ledger, tables
from nightfold.settings import Hours
from nightfold.team import leases, members

CLIENTS = 8
CUT_SHORT = 2  # acts of each seat that were recorded but never sighted, so its dream must do that
OUTAGE = 8  # seconds; longer than a worker waits for a connection
PATIENCE = 120  # seconds for one night
WOUND_AFTER = timedelta(seconds=3)  # stands in for the ten minutes that a worker's lease lasts

_lease = tables.leases.c


@dataclass(frozen=True)
class Seat:
    team: str
    name: str
    token: str


class Postgres:
    """With `fsync` on, as in production."""

    def __init__(self, stack: ExitStack) -> None:
        found = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        self._bin = max(found, key=lambda path: float(path.parts[-3])).parent
        self._owner = "postgres" if os.geteuid() == 0 else None
        self._data = stack.enter_context(tempfile.TemporaryDirectory())
        if self._owner:
            shutil.chown(self._data, self._owner)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        self._options = f"-p {port} -k {self._data} -c listen_addresses=127.0.0.1"
        self._run("initdb", "--no-sync", "-A", "trust", "-U", "postgres", "-E", "UTF8")
        self.start()
        stack.callback(self.crash)

    def start(self) -> None:
        self._run("pg_ctl", "start", "-w", "-l", f"{self._data}/log", "-o", self._options)

    def crash(self) -> None:
        """Stop with no checkpoint, so that the next start has to replay the log."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._bin / program), "-D", self._data, *arguments]
        subprocess.run(command, user=self._owner, cwd="/", check=True, stdout=subprocess.DEVNULL)


class Site:
    def __init__(self, stack: ExitStack, log: Path) -> None:
        self._stack, self._log = stack, stack.enter_context(log.open("w"))
        home = stack.enter_context(scratch_home())
        (home / "nightfold").mkdir()
        (home / "nightfold/config.toml").write_text('embedding_model = "none"\n')
        self.database = Postgres(stack)
        self._variables = {"HOME": str(home), "NIGHTFOLD_HOME": str(home / "nightfold")}
        self._variables |= {"NIGHTFOLD_LEDGER": self.database.url, "PATH": os.defpath}
        # All at once, on an empty database: any of them may be the one to make the tables.
        servers = [self._start("serve", "--port", "0") for _ in range(2)]
        self.workers = [self._start("worker", "--every", "2") for _ in range(3)]
        lines = [process.stdout.readline() for process in servers + self.workers]
        if not all(lines):
            sys.exit(f"A process did not start: see {log}.")
        self._urls = itertools.cycle([line.split()[-1] for line in lines[:2]])
        self._http = stack.enter_context(httpx.Client(timeout=30, trust_env=False))
        self.ledger = open_ledger(self.database.url)
        self.acknowledged: dict[str, str] = {}  # the text of each act, by id
        self.statuses: Counter[int] = Counter()

    def _start(self, *arguments: str) -> subprocess.Popen[str]:
        streams = {"stdout": subprocess.PIPE, "stderr": self._log, "text": True}
        process = subprocess.Popen([NIGHTFOLD, *arguments], env=self._variables, **streams)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def replace_worker(self) -> None:
        self.workers.pop(0).kill()
        self.workers.append(self._start("worker", "--every", "2"))

    def ask(self, seat: Seat, method: str, path: str, body: object = None) -> httpx.Response:
        bearer = {"Authorization": f"Bearer {seat.token}"}
        response = self._http.request(
            method, f"{next(self._urls)}/v1{path}", json=body, headers=bearer
        )
        self.statuses[response.status_code] += 1
        return response

    def post(self, seat: Seat, kind: str, text: str) -> httpx.Response:
        response = self.ask(seat, "POST", "/acts", {"lane": seat.name, "kind": kind, "text": text})
        if response.is_success:
            self.acknowledged[response.json()["id"]] = text
        return response

    def rows(self, query: Executable) -> list[Row[Any]]:
        with self.ledger.reading() as connection:
            return list(connection.execute(query))


def trap() -> str:
    """Return an incident that no other repeats."""
    job, thing, cause = (
        "".join(random.choice("bdfgklmnprtvz") + random.choice("aeiou") for _ in range(4))
        for _ in range(3)
    )
    return f"The {job} job loses every {thing} after a {cause} restart."


def hire(site: Site, label: str, seats: int, teams: int) -> list[Seat]:
    """Add seats whose working day ended an hour ago."""
    now, hired = datetime.now(UTC), []
    start, end = (f"{now - timedelta(hours=ago):%H:%M}" for ago in (9, 1))
    for number in range(seats):
        ledger, name = replace(site.ledger, team=f"{label}-{number % teams}"), f"seat-{number}"
        hired.append(seat := Seat(ledger.team, name, members.add_seat(ledger, name)))
        members.configure_team(ledger, hours=Hours("UTC", ("daily",), start, end))
        site.ask(seat, "PUT", f"/lanes/{name}", {"title": "Work"}).raise_for_status()
        act = {"team": seat.team, "lane": name, "seat": name, "kind": "incident", "at": now}
        acts = [{"id": f"{label}-{name}-{n}", "text": trap()} for n in range(CUT_SHORT)]
        with ledger.writing() as connection:
            connection.execute(tables.acts.insert().values(**act, night=now.date()), acts)
    return hired


def measure(label: str, seats: list[Seat], request: Callable[[Seat], httpx.Response]) -> None:
    def timed(seat: Seat) -> float:
        began = time.perf_counter()
        request(seat).raise_for_status()
        return time.perf_counter() - began

    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        times = list(pool.map(timed, seats * 2))
    print(f"{label}: {len(times) / (time.perf_counter() - began):.0f} a second, {spread(times)}")


def spread(seconds: Iterable[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return f"median {cuts[49] * 1000:.0f} ms, p99 {cuts[98] * 1000:.0f} ms"


def night(site: Site, seats: list[Seat], blows: list[Callable[[], None]]) -> None:
    """Let the seats dream, and deal the blows at even steps of their progress."""
    teams = {seat.team for seat in seats}
    for team in teams:
        members.configure_team(replace(site.ledger, team=team), dreams=True)
    ours, dealt = _lease.team.in_(teams), 0
    finished = select(func.count()).where(ours, _lease.state == "done")
    deadline = time.monotonic() + PATIENCE
    while (done := site.rows(finished)[0][0]) < len(seats) and time.monotonic() < deadline:
        if dealt < len(blows) and done >= len(seats) * (dealt + 1) / (len(blows) + 2):
            blows[dealt]()
            dealt += 1
        if blows:
            wind_on(site.ledger)
        time.sleep(0.05)
    if dealt < len(blows):
        sys.exit(f"Only {dealt} of {len(blows)} blows were dealt, and {done} seats dreamt.")
    found = site.rows(select(tables.leases).where(ours))
    seconds = (max(x.until for x in found) - min(x.until for x in found)).total_seconds()
    states = dict(Counter(lease.state for lease in found))
    print(f"  {len(seats)} seats in {seconds:.1f} s, {len(seats) / seconds:.1f} a second; {states}")


def wind_on(ledger: Ledger) -> None:
    """Let old leases expire now, whether their holders are dead or only slow."""
    now = datetime.now(UTC)
    old = (_lease.state == "running", _lease.until < now - WOUND_AFTER, _lease.expires_at > now)
    with suppress(Unavailable), replace(ledger, team="").writing() as connection:
        connection.execute(update(tables.leases).where(*old).values(expires_at=now))


@contextmanager
def chatter(site: Site, seats: list[Seat]) -> Iterator[None]:
    """Keep two clients posting acts."""
    stop = Event()

    def talk() -> None:
        while not stop.wait(0.02):
            with suppress(httpx.TransportError):
                site.post(random.choice(seats), "ask", f"Who knows why? {trap()}")

    with ThreadPoolExecutor() as pool:
        talkers = [pool.submit(talk) for _ in range(2)]
        try:
            yield
        finally:
            stop.set()
    for talker in talkers:
        talker.result()


def broken_promises(site: Site, seats: list[Seat]) -> Iterator[str]:
    done = site.rows(select(_lease.team, _lease.seat).where(_lease.state == "done"))
    dreams = Counter(map(tuple, done))
    notes = {(row.team, row.name): row.note for row in site.rows(select(tables.seats))}
    for key in ((seat.team, seat.name) for seat in seats):
        if (found := (dreams[key], notes[key].count(leases.HEADING))) != (1, 1):
            yield f"{key} has {found[0]} finished dreams, and {found[1]} in its note."
    acts = site.rows(select(tables.acts))
    sighted = Counter(row.conversation for row in site.rows(select(tables.sightings)))
    for act in acts:
        if act.kind == "incident" and sighted[act.id] != 1:
            yield f"Act {act.id} was sighted {sighted[act.id]} times."
    for act_id, _ in site.acknowledged.items() - {(act.id, act.text) for act in acts}:
        yield f"Act {act_id} was acknowledged, and is lost."
    if site.statuses[500]:
        yield f"{site.statuses[500]} requests were answered with a 500."


def time_a_tick(site: Site, seats: int = 10_000) -> None:
    """Time the look for due seats when all have dreamt for a week. No worker takes these."""
    now = datetime.now(UTC)
    names = [{"team": "calm-0", "name": f"idle-{n}", "is_human": False} for n in range(seats)]
    past = [
        {"id": f"{row['name']}-{ago}", "seat": row["name"], "until": now - timedelta(days=ago)}
        | {"night": (now - timedelta(days=ago + 1)).date()}
        for row in names
        for ago in range(1, 8)
    ]
    same = {"team": "calm-0", "state": "done", "holder": "", "summary": ""}
    same |= {"since": now, "expires_at": now, "ended_at": now}
    with site.ledger.writing() as connection:
        connection.execute(tables.seats.insert().values(dreamer="agent"), names)
        connection.execute(tables.leases.insert().values(same), past)
    began = time.perf_counter()
    due = leases.due_seats(site.ledger, now, dreamer="agent")
    print(f"Finding {len(due):,} due seats: {time.perf_counter() - began:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seats", type=int, default=200)
    parser.add_argument("--teams", type=int, default=1)
    parser.add_argument("--log", type=Path, default=os.devnull, help="for the processes' errors")
    given = parser.parse_args()
    with ExitStack() as stack:
        site = Site(stack, given.log)
        calm, stormy = (hire(site, x, given.seats, given.teams) for x in ("calm", "stormy"))
        measure("Read a note", calm, lambda seat: site.ask(seat, "GET", f"/seats/{seat.name}/note"))
        measure("Post an ask", calm, lambda seat: site.post(seat, "ask", "Who can review this?"))
        measure("Post an incident", calm, lambda seat: site.post(seat, "incident", trap()))
        print("A calm night:")
        night(site, calm, [])

        def restart() -> None:
            site.database.crash()
            time.sleep(OUTAGE)
            site.database.start()

        print("A night in which four workers are killed and the database crashes:")
        before, kill = len(site.acknowledged), site.replace_worker
        site.statuses.clear()
        with chatter(site, stormy):
            night(site, stormy, [kill, kill, restart, kill, kill])
        print(f"  {len(site.acknowledged) - before} writes acknowledged; {dict(site.statuses)}")
        time.sleep(3)  # a dream that is queued twice would show by now
        broken = list(broken_promises(site, calm + stormy))
        print("\n".join(broken) or "Each dream took effect once, and no write was lost.")
        time_a_tick(site)
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
