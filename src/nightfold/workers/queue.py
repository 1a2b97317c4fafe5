"""Jobs shared between processes through procrastinate, in the ledger's own PostgreSQL."""

from __future__ import annotations

import asyncio
import json
import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from threading import Event

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException, UniqueViolation
from procrastinate.jobs import Status
from procrastinate.schema import SchemaManager
from sqlalchemy import inspect

from nightfold.ledger import Ledger
from nightfold.workers import jobs

HEARTBEAT = 5  # seconds
STALLED = 30  # seconds without a heartbeat, after which a worker's jobs go to the others
PAUSE = 1  # seconds before connecting again

_log = logging.getLogger(__name__)


def prepare(ledger: Ledger) -> None:
    """Make the queue's tables unless they exist, under the lock that migrations take."""
    with replace(ledger, team="").writing() as connection:
        if not inspect(connection).has_table("procrastinate_jobs"):
            connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))


def work(ledger: Ledger, every: int, concurrency: int, stop: Event, woken: Event) -> None:
    """Run jobs until `stop`. A worker ends when its database goes away, so start another."""
    while not stop.is_set():
        try:
            asyncio.run(_work(_app(ledger, every), concurrency, stop, woken))
        except (ConnectorException, psycopg.Error) as error:
            _log.warning("The queue is out of reach: %s", error.__cause__ or error)
        except Exception:  # noqa: BLE001 - a process with no worker would look well, and not dream
            _log.exception("The worker failed.")
        stop.wait(PAUSE)


async def _work(app: App, concurrency: int, stop: Event, woken: Event) -> None:
    async with app.open_async():
        running = app.run_worker_async(
            concurrency=concurrency,
            delete_jobs="always",  # what came of a job is in the ledger, or else in the log
            install_signal_handlers=False,
            update_heartbeat_interval=HEARTBEAT,
            stalled_worker_timeout=STALLED,
        )
        worker = asyncio.create_task(running)
        woken.set()  # do not wait for the first periodic tick
        try:
            while not (stop.is_set() or worker.done()):
                if woken.is_set():
                    woken.clear()
                    with suppress(AlreadyEnqueued):
                        await app.tasks["tick"].defer_async(timestamp=0)
                await asyncio.wait([worker], timeout=0.1)
        finally:
            worker.cancel()  # which lets the jobs in hand finish
            with suppress(asyncio.CancelledError):
                await worker


def _app(ledger: Ledger, every: int) -> App:
    url = ledger.engine.url
    address = {**url.translate_connect_args(username="user", database="dbname"), **url.query}
    options = {"connect_timeout": 10, **address}
    app = App(connector=PsycopgConnector(kwargs=options, min_size=1, max_size=2, timeout=5))

    @app.task(name="job")
    def run(sort: str, team: str, subject: str) -> None:
        jobs.Job(sort, team, subject).run(ledger, datetime.now().astimezone())

    @app.periodic(cron=f"* * * * * */{every}")
    @app.task(name="tick", queueing_lock="tick", priority=1)
    async def tick(timestamp: int) -> None:
        await _retry_stalled(app)
        await _enqueue(app, await asyncio.to_thread(jobs.due, ledger, datetime.now().astimezone()))

    return app


async def _enqueue(app: App, due: list[jobs.Job]) -> None:
    queued = {job.queueing_lock for job in await app.job_manager.list_jobs_async(status="todo")}
    for job in due:
        if (key := json.dumps(job)) not in queued:
            priority = -list(jobs.SORTS).index(job.sort)
            deferrer = app.tasks["job"].configure(queueing_lock=key, priority=priority)
            with suppress(AlreadyEnqueued):  # by another tick, just now
                await deferrer.defer_async(**job._asdict())


async def _retry_stalled(app: App) -> None:
    for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=STALLED):
        # Another tick may have seen to it first; if not, the next one will.
        with suppress(ConnectorException):
            try:
                await app.job_manager.retry_job(job, retry_at=datetime.now(UTC))
            except UniqueViolation:  # the same job is queued again already
                await app.job_manager.finish_job(job, Status.FAILED, delete_job=True)
