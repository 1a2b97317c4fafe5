import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

from nightfold import workers
from nightfold.insights.seats import read_note
from nightfold.settings import Hours
from nightfold.team import members
from nightfold.workers import jobs

NOW = datetime(2026, 6, 15, 23, tzinfo=UTC)
on_postgresql = pytest.mark.parametrize("ledger", ["postgresql"], indirect=True)


class Chores:
    """A sort of job such as another part of Nightfold would add."""

    def __init__(self):
        self.waiting, self.done, self.looks = set(), [], 0

    def due(self, *_):
        due = sorted(self.waiting)
        self.looks += 1
        return due

    def run(self, ledger, subject, _):
        if subject == "broken":
            raise ZeroDivisionError
        self.waiting.discard((ledger.team, subject))
        self.done.append((ledger.team, subject))


@pytest.fixture
def chores(monkeypatch):
    chores = Chores()
    monkeypatch.setitem(jobs.SORTS, "chore", jobs.Sort(chores.due, chores.run))
    return chores


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_a_job_that_fails_is_reported_and_holds_back_no_other(ledger, chores, caplog):
    chores.waiting |= {("red", "broken"), ("red", "sweep")}
    assert workers.tick(ledger, NOW) == [jobs.Job("chore", "red", "broken")]
    assert chores.done == [("red", "sweep")]
    assert "ZeroDivisionError" in caplog.text


def test_a_server_alone_works_when_it_starts_and_when_it_is_woken(ledger, chores):
    chores.waiting |= {("red", "broken"), ("red", "sweep")}
    with workers.background(ledger, every=59) as wake:
        assert soon(lambda: ("red", "sweep") in chores.done)
        chores.waiting.add(("blue", "dust"))
        wake()
        assert soon(lambda: ("blue", "dust") in chores.done)


def test_ticks_come_of_themselves(ledger, chores):
    with workers.background(ledger, every=1):
        assert soon(lambda: chores.looks >= 3)


@on_postgresql
def test_processes_that_start_together_make_the_queue_once(ledger):
    from nightfold.workers.queue import prepare

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(prepare, [ledger] * 4))
    with ledger.reading() as connection:
        assert connection.scalar(text("SELECT count(*) FROM procrastinate_jobs")) == 0


@on_postgresql
def test_a_dead_workers_job_is_run_by_another(ledger, chores):
    from nightfold.workers.queue import prepare

    prepare(ledger)
    abandoned = """
        INSERT INTO procrastinate_jobs (queue_name, task_name, args, status)
        VALUES ('default', 'job', '{"sort": "chore", "team": "red", "subject": "mop"}', 'doing')
    """
    with ledger.writing() as connection:
        connection.execute(text(abandoned))
    with workers.background(ledger, every=1):
        assert soon(lambda: chores.done == [("red", "mop")])


def test_the_worker_command_dreams_for_a_due_seat_and_stops_when_told(ledger):
    start, end = (f"{datetime.now(UTC) - timedelta(hours=ago):%H:%M}" for ago in (9, 1))
    members.add_seat(ledger, "ada")
    members.configure_team(ledger, hours=Hours("UTC", ("daily",), start, end), dreams=True)
    with subprocess.Popen([sys.executable, "-m", "nightfold", "worker"]) as worker:
        try:
            assert soon(lambda: "## Last dream" in read_note(ledger, "ada"))
        finally:
            worker.terminate()
    assert worker.returncode == 0
