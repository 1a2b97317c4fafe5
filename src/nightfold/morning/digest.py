"""The morning's page: what was learned, what waits for a person, and what went wrong."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from nightfold import settings
from nightfold.errors import NightfoldError
from nightfold.memory.secrets import mask
from nightfold.proposals.changes import tally
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.state import State
from nightfold.schedule.due import expiry
from nightfold.schedule.hours import shifts_around

if TYPE_CHECKING:
    from nightfold.insights.news import Condition
    from nightfold.insights.reconcile import Door
    from nightfold.ledger import Ledger

SHOWN = 20  # insights in a section
TOP = 3

Section = Literal["problems", "learned", "promoted", "waiting", "conflicts", "top", "lanes", "asks"]
HEADINGS: dict[Section, str] = {
    "problems": "Failed or stalled",
    "learned": "Learned",
    "promoted": "Promoted",
    "waiting": "Waiting for review",
    "conflicts": "Conflicts",
    "top": "Top insights",
    "lanes": "Lanes waiting",
    "asks": "Unanswered asks",
}
_OF_A_TEAM = ("lanes", "asks")


class Item(msgspec.Struct, frozen=True):
    kind: Literal[
        "insight", "proposal", "conflict", "failed", "stalled", "unreadable", "lane", "ask"
    ]
    title: str
    id: str = ""
    store: str = ""
    command: str = ""  # what to run next


class Digest(msgspec.Struct, frozen=True):
    created: datetime
    since: datetime
    owner: str | None
    sections: dict[Section, list[Item]]  # empty ones too, in the order of `HEADINGS`
    more: dict[Section, int]  # how many items a section left out

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return {**fields.pop("sections"), **fields}


def digest(
    owner: str | None = None,
    since: datetime | None = None,
    *,
    door: Door | None = None,
    now: datetime | None = None,
) -> Digest:
    """Return the page for `owner`, by default for everyone. It makes no ledger and no cooldown.

    `since` bounds the news. What still waits for a person is shown however old it is.
    """
    now = now or datetime.now().astimezone()
    since = since or last_morning(now, settings.load().hours)
    page = Digest(now, since, owner, {s: [] for s in HEADINGS if s not in _OF_A_TEAM}, {})
    for section, item in _of_stores(since, now):
        page.sections[section].append(item)
    if door or settings.has_ledger():
        try:
            _add_insights(page, door)
        except NightfoldError as error:
            page.sections["problems"].append(Item("unreadable", str(error)))
    return page


def of_insights(door: Door, owner: str, since: datetime | None, now: datetime) -> Digest:
    """Return the page without this machine's stores, for a reader who is elsewhere."""
    since = since or last_morning(now, door.hours)
    page = Digest(now, since, owner, {s: [] for s in HEADINGS if s not in _OF_A_TEAM}, {})
    _add_insights(page, door)
    return page


def last_morning(now: datetime, hours: settings.Hours | None) -> datetime:
    """Monday's page covers Friday and the weekend."""
    if hours is None:
        return now - timedelta(days=1)
    return max(shift.start for shift in shifts_around(now, hours) if shift.end <= now)


def _of_stores(since: datetime, now: datetime) -> Iterator[tuple[Section, Item]]:
    """A part that cannot be read is named on the page, and the rest is still shown."""
    try:
        states = State.known()
    except (NightfoldError, OSError) as error:
        yield "problems", Item("unreadable", str(error))
        return
    for state in states:
        try:
            yield from (("problems", item) for item in _failures(state, since))
            if state.store.path.exists() and (proposal := state.proposal()):
                yield from _of_proposal(state, proposal, now)
        except (NightfoldError, OSError) as error:
            yield "problems", Item("unreadable", str(error), store=str(state.store.path))


def _failures(state: State, since: datetime) -> Iterator[Item]:
    """A failure that no later dream has made good stays on the page while its store exists."""
    dreams = [event for event in state.history() if event.kind in ("dream", "failed")]
    standing = dreams[-1:] if state.store.path.exists() else []
    failed = [e for e in dreams if e.kind == "failed" and (e.when >= since or e in standing)]
    if failed:
        last = failed[-1]
        count = "A dream failed" if len(failed) == 1 else f"{len(failed)} dreams failed, the last"
        yield _about(state, "failed", f"{count} on {_when(last.when)}: {last.summary}", "history")
    if state.store.path.exists() and (began := state.was_cut_short()):
        title = f"The dream that began on {_when(began)} was stopped before its end."
        yield _about(state, "stalled", title, "dream")


def _of_proposal(state: State, proposal: Proposal, now: datetime) -> Iterator[tuple[Section, Item]]:
    if proposal.status == "pending":
        title = f"A proposal with {tally(proposal.open_changes)}"
        yield "waiting", _about(state, "proposal", title, "review", proposal.id)
        if now > expiry(proposal.created, settings.load().schedule):
            since = _when(proposal.created)
            title = f"A proposal has been pending since {since}; no dream has replaced it."
            yield "problems", _about(state, "stalled", title, "review", proposal.id)
    decided = proposal.accepted | proposal.rejected
    for finding in proposal.findings:
        if finding.kind == "conflict" and finding.id not in decided:
            places = ", ".join(f"{entry.path}:{entry.line}" for entry in finding.entries)
            title = mask(f"{finding.message} ({places})")
            yield "conflicts", _about(state, "conflict", title, "review", finding.id)


def _about(
    state: State,
    kind: Literal["proposal", "conflict", "failed", "stalled"],
    title: str,
    command: str,
    item_id: str = "",
) -> Item:
    store = str(state.store.path)
    return Item(kind, title, item_id, store, shlex.join(["nightfold", command, store]))


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d at %H:%M}"


def _add_insights(page: Digest, door: Door | None) -> None:
    from nightfold.insights import news, surfacing
    from nightfold.insights.reconcile import Door

    door = door or Door.open()
    top = surfacing.best(door, page.owner, TOP, page.created)
    page.sections["top"] += (Item("insight", insight.title, insight.id) for insight in top)
    conditions: dict[Section, Condition] = {
        "learned": news.learned(page.since),
        "promoted": news.promoted(page.since),
        "waiting": news.WAITING,
        "conflicts": news.DISPUTED,
    }
    add_news(page, door.ledger, conditions)


def add_news(page: Digest, ledger: Ledger, conditions: dict[Section, Condition]) -> None:
    """Add to each section the latest insights that meet its condition."""
    from nightfold.insights import news

    for section, condition in conditions.items():
        found, total = news.latest(ledger, page.owner, condition, SHOWN)
        for insight in found:
            title = " — ".join(filter(None, (insight.title, insight.annotation)))
            page.sections[section].append(Item("insight", title, insight.id))
        if total > len(found):
            page.more[section] = total - len(found)
