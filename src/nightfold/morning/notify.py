"""Send the digest each morning, and word of a failed dream, to the targets in the settings."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from nightfold import settings
from nightfold.display import printable
from nightfold.errors import BadInput, NightfoldError, Unavailable, extra_hint
from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import mask
from nightfold.morning.digest import Digest, digest
from nightfold.morning.wording import escaped, markdown, title, ways_to_decide
from nightfold.proposals.records import Event
from nightfold.proposals.state import State, load, save
from nightfold.schedule.hours import shifts_around

DAYTIME = settings.Hours(days=("daily",), start="09:00", end="21:00")  # without working hours
PATIENCE = 30  # seconds, for one target and for another tick's turn


class Outbox(msgspec.Struct):
    """What each target has been told. Targets go by a fingerprint of their URL."""

    digests: dict[str, datetime] = {}  # when the last was sent
    failures: dict[str, datetime] = {}  # by target and store: when the run of failures began
    problems: list[str] = []  # of the last tick

    @classmethod
    def read(cls) -> Outbox:
        return load(_path(), cls) if _path().exists() else cls()


@dataclass(frozen=True, slots=True, repr=False)
class _Target:
    name: str  # its place in the settings, which is all that a message may say of it
    url: str

    @property
    def key(self) -> str:
        return fingerprint(self.url)


def after_tick(now: datetime) -> list[str]:
    """Send what is due, and return why anything was not sent. The next tick tries that again."""
    chosen = settings.load()
    if not (chosen.notify.digest or chosen.notify.failures):
        return []
    import filelock

    try:
        with filelock.FileLock(settings.home() / "outbox.lock", timeout=PATIENCE):
            outbox = Outbox.read()
            problems = [*_tell_failures(chosen, outbox), *_tell_digest(chosen, outbox, now)]
            if problems != outbox.problems:
                outbox.problems = problems
                save(_path(), outbox)
            return problems
    except filelock.Timeout:
        return []  # another tick is still sending
    except (NightfoldError, OSError) as error:
        return [f"Nothing more was sent: {error}"]


def send_digest(page: Digest, urls: tuple[str, ...]) -> list[str]:
    """Send a page now. Return one problem for each target that did not take it."""
    problems = []
    for target in _targets("digest", urls):
        try:
            _send_page(target, page)
        except NightfoldError as error:
            problems.append(error.message)
    return problems


def _tell_digest(chosen: settings.Settings, outbox: Outbox, now: datetime) -> Iterator[str]:
    shifts = shifts_around(now, chosen.hours or DAYTIME)
    morning = next((shift.start for shift in shifts if shift.start <= now < shift.end), None)
    for target in _targets("digest", chosen.notify.digest):
        last = outbox.digests.get(target.key)
        if morning is None or (last and last >= morning):
            continue
        page = digest(since=last, now=now)
        try:
            _send_page(target, page)
        except NightfoldError as error:
            yield str(error)
        else:
            outbox.digests[target.key] = now
            save(_path(), outbox)


def _tell_failures(chosen: settings.Settings, outbox: Outbox) -> Iterator[str]:
    for state in State.known() if chosen.notify.failures else ():
        try:
            failure = _first_failure(state)
        except (NightfoldError, OSError) as error:
            yield str(error)
            continue
        for target in _targets("failures", chosen.notify.failures):
            key = f"{target.key} {state.folder.name}"
            if failure is None or outbox.failures.get(key) == failure.when:
                continue
            try:
                _send(target, "A dream failed", _account(state, failure), kind="failure")
            except NightfoldError as error:
                yield str(error)
            else:
                outbox.failures[key] = failure.when
                save(_path(), outbox)


def _first_failure(state: State) -> Event | None:
    """Return the first of the failures that no dream has made good since."""
    history, first = state.history(), None
    # A dream whose curator failed leaves a proposal all the same, and is recorded as both.
    flawed = {event.id for event in history if event.kind == "failed"}
    for event in history:
        if event.kind == "failed":
            first = first or event
        elif event.kind == "dream" and event.id not in flawed:
            first = None
    if not first and (began := state.was_cut_short()):
        return Event(began, "failed", "", "It was stopped before its end.")
    return first


def _account(state: State, failure: Event) -> list[str]:
    store, when = str(state.store.path), f"{failure.when.astimezone():%Y-%m-%d at %H:%M}"
    command = printable(shlex.join(["nightfold", "status", store]))
    return [escaped(f"{store}, on {when}: {failure.summary}"), "", f"    {command}"]


def _targets(topic: str, urls: tuple[str, ...]) -> list[_Target]:
    return [_Target(f"Target {n} of `notify.{topic}`", url) for n, url in enumerate(urls, 1)]


def _send_page(target: _Target, page: Digest) -> None:
    _, _, *lines = *markdown(page), *ways_to_decide(page)  # the heading travels as the title
    _send(target, title(page), lines)


def _send(target: _Target, heading: str, lines: list[str], *, kind: str = "info") -> None:
    try:
        import apprise
    except ImportError as error:
        raise BadInput("Notifications need Apprise.", hint=extra_hint("notify")) from error

    sender = apprise.Apprise()
    if not sender.add(target.url):
        raise BadInput(f"{target.name} is no Apprise URL.", hint="Correct it in the settings.")
    body, heading = mask("\n".join(lines)), f"Nightfold: {heading}"
    if not sender.notify(body, heading, kind, body_format="markdown", timeout=PATIENCE):
        raise Unavailable(f"{target.name} took no message.", hint="The next tick tries again.")


def _path() -> Path:
    return settings.home() / "outbox.json"
