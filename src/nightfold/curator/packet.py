"""The packet: all that a curator gets to see, cut to a limit in bytes."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from nightfold.curator import related, rollup
from nightfold.curator.cutting import LIMIT, Room, clipped, encoded, own_size, size
from nightfold.curator.news import Learned, News, gather
from nightfold.curator.shapes import Evidence, entry_id
from nightfold.learning.night import Night
from nightfold.memory.entries import Entry
from nightfold.memory.secrets import mask
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.proposal import Proposal

Dated = TypeVar("Dated", Evidence, Learned)

LONGEST_EVIDENCE = 1_500  # bytes
BACKGROUND = ("rejected", "profile", "outcomes", "decisions", "rollup")
_WIDEST = 999_999_999  # stands in for a count that is not known yet


@dataclass(frozen=True, slots=True)
class View:
    """What a packet covers. By default, all that no curator has judged."""

    limit: int = LIMIT
    since: datetime | None = None  # evidence and insights from then on, judged or not
    include_archive: bool = False
    include_transcripts: bool = False
    again: bool = False  # what was judged counts as new


class Shown(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    path: str
    line: int
    text: str
    rule: bool
    under: str = ""  # its headings
    unloaded: bool = False  # it is in the index, beyond the budget
    read_only: bool = False
    judged: bool = False  # it is here only because something new is about it
    clipped: bool = False


class Packet(msgspec.Struct, frozen=True, kw_only=True):
    today: date
    index: str | None
    note: str
    entries: Sequence[Shown] = ()
    pairs: Sequence[dict[str, Any]] = ()
    evidence: Sequence[Evidence] = ()  # this and `insights`: the oldest first
    insights: Sequence[Learned] = ()
    rejected: Sequence[object] = ()
    profile: Sequence[object] = ()
    outcomes: Sequence[object] = ()
    decisions: Sequence[object] = ()
    rollup: Sequence[object] = ()  # the lines of the page that `narrate` adds to
    omitted: dict[str, int] = {}  # how many items of each list were dropped
    clipped: int = 0  # how many texts were cut short
    truncated: bool = False
    used_bytes: int = 0

    @property
    def text(self) -> str:
        return encoded(self).decode()


@dataclass(frozen=True, slots=True)
class Packed:
    packet: Packet
    marks: frozenset[str]  # of the news in it, which an answer uses up

    @property
    def citable(self) -> dict[str, Evidence]:
        return {evidence.id: evidence for evidence in self.packet.evidence}


class Packer:
    """Gathers once, and then cuts as many packets as are asked for."""

    def __init__(
        self, snapshot: Snapshot, today: date, keyless: Proposal, view: View, news: News
    ) -> None:
        self._snapshot, self._today, self._view, self._news = snapshot, today, view, news
        self._marks = related.marks(snapshot, include_archive=view.include_archive)
        self._rollup = rollup.current(snapshot, today, keyless.changes)
        doubts = related.doubts_in(keyless, snapshot)
        self._doubts = [doubt for doubt in doubts if all(e in self._marks for e in doubt.entries)]

    @classmethod
    def of(cls, night: Night, keyless: Proposal, view: View) -> Packer:
        state = night.state
        past = filter(None, map(state.proposal, reversed(state.proposal_ids())))
        rejected = list(rejections(past, state.decisions().declined))
        news = gather(night, include_transcripts=view.include_transcripts)
        news = dataclasses.replace(news, rejected=rejected)
        return cls(night.snapshot, night.now.date(), keyless, view, news)

    def unjudged(self, judged: Set[str]) -> set[str]:
        """Return the marks of all that this view has to show."""
        since, news = self._view.since, self._news
        judged = frozenset() if self._view.again else judged
        dated = {e.id: e.at for e in news.evidence} | {x.mark: x.at for x in news.insights}
        days = {m for m, at in dated.items() if (at >= since if since else m not in judged)}
        return days | {mark for mark in self._marks.values() if mark not in judged}

    def packets(self, due: Set[str]) -> Iterator[Packed]:
        """Yield packets until one would hold nothing new."""
        while due and (packed := self.pack(due)).marks:
            yield packed
            due = due - packed.marks

    def pack(self, due: Set[str]) -> Packed:
        """Return the next packet of what is `due`."""
        frame = Packet(today=self._today, index=self._index(), note=self._news.note)
        room = Room(self._view.limit, _widest(frame))
        lists = self._background
        background = {name: room.take(lists[name], at_most=room.whole // 24) for name in lists}
        room.whole = room.left  # all that news can count on, in this packet and the next
        packed = self._with_news(frame, room, due)
        for name, taken in background.items():
            taken += room.take(lists[name][len(taken) :])
        omitted = {name: len(lists[name]) - len(taken) for name, taken in background.items()}
        packet = replace(packed.packet, omitted=packed.packet.omitted | omitted, **background)
        return Packed(_sealed(packet), packed.marks)

    def _with_news(self, frame: Packet, room: Room, due: Set[str]) -> Packed:
        entries = [entry for entry, mark in self._marks.items() if mark in due]
        insights = _newest(x for x in self._news.insights if x.mark in due)
        evidence = _newest({e.id: e for e in self._news.evidence if e.id in due}.values())
        queue = related.with_partners(entries, self._doubts)

        # Entries are sure of half of the room, and get most of what the days leave.
        shown = self._take(room, queue, due, at_most=room.whole // 2)
        learned = room.take(insights)
        is_crowded = sum(size(x) <= room.whole for x in insights) > len(learned)
        cited = room.take(() if is_crowded else (_fit_to_show(e, room) for e in evidence))
        shown |= self._take(room, [e for e in queue if e not in shown], due, room.left * 19 // 20)
        texts = [e.text for e in cited] + [e.body for e in entries if len(shown) == len(queue)]
        shown |= self._take(room, self._context(texts, shown, due), due, room.left // 4)
        pairs = room.take(doubts := self._pairs(shown))

        omitted = {
            "entries": sum(entry not in shown for entry in entries),
            "pairs": len(doubts) - len(pairs),
            "evidence": len(evidence) - len(cited),
            "insights": len(insights) - len(learned),
        }
        packet = replace(
            frame,
            entries=sorted(shown.values(), key=self._place),
            pairs=pairs,
            evidence=cited[::-1],
            insights=learned[::-1],
            omitted=omitted,
        )
        marks = [
            *(self._marks[e] for e in shown),
            *(e.id for e in cited),
            *(x.mark for x in learned),
        ]
        return Packed(packet, frozenset(mark for mark in marks if mark in due))

    def _take(
        self, room: Room, entries: Sequence[Entry], due: Set[str], at_most: int
    ) -> dict[Entry, Shown]:
        longest = room.whole // 3
        items = (self._shown(entry, due, longest) for entry in entries)
        taken = {item.id: item for item in room.take(items, at_most=at_most)}
        return {e: taken[name] for e in entries if (name := self._ids[e]) in taken}

    def _context(
        self, texts: Sequence[str], shown: dict[Entry, Shown], due: Set[str]
    ) -> list[Entry]:
        judged = [e for e, mark in self._marks.items() if mark not in due and e not in shown]
        return list(dict.fromkeys(related.nearest(texts, judged if texts else ())))

    def _shown(self, entry: Entry, due: Set[str], longest: int) -> Shown:
        snapshot, whole = self._snapshot, entry.text.rstrip()
        return Shown(
            id=self._ids[entry],
            path=entry.path,
            line=entry.line,
            text=(text := clipped(whole, longest)),
            rule=is_rule(snapshot, entry),
            under=clipped(" > ".join(p.body for p in entry.parents), 200),
            unloaded=entry.path == snapshot.layout.index and entry.end > self._cut,
            read_only=snapshot.layout.is_archived(entry.path)
            or not snapshot.is_writable(entry.path),
            judged=self._marks[entry] not in due,
            clipped=text != whole,
        )

    def _pairs(self, shown: dict[Entry, Shown]) -> list[dict[str, Any]]:
        whole = (d for d in self._doubts if all(entry in shown for entry in d.entries))
        return [{"kind": d.kind, "entries": [shown[e].id for e in d.entries]} for d in whole]

    def _place(self, shown: Shown) -> tuple[bool, str, int]:
        return shown.path != self._snapshot.layout.index, shown.path, shown.line

    def _index(self) -> str | None:
        index, budget = self._snapshot.index, self._snapshot.layout.budget
        if index is None:
            return None
        usage = budget.usage(index)
        return (
            f"{index.path}: {usage.lines} lines, {usage.size} {budget.unit}; loads up to {budget}"
        )

    @cached_property
    def _cut(self) -> int:
        index = self._snapshot.index
        return self._snapshot.layout.budget.cut(index) if index else 0

    @cached_property
    def _ids(self) -> dict[Entry, str]:
        return {entry: entry_id(self._snapshot.address(entry)) for entry in self._marks}

    @cached_property
    def _background(self) -> dict[str, Sequence[object]]:
        news = self._news
        page = self._rollup.text.split("---", 2)[-1] if self._rollup else ""  # past the frontmatter
        lines = list(filter(None, page.splitlines()))
        lists = (news.rejected, news.profile, news.outcomes, news.decisions, lines)
        return dict(zip(BACKGROUND, lists, strict=True))


def rejections(proposals: Iterable[Proposal], declined: Set[str]) -> Iterator[dict[str, object]]:
    """Describe each judgement that the owner turned down, once."""
    left = set(declined)
    for change in (change for proposal in proposals for change in proposal.changes):
        if change.id in left and not change.safe:
            left.remove(change.id)
            entries = list(map(entry_id, change.entries))
            yield {"op": change.kind, "entries": entries, "reason": clipped(change.reason, 200)}


def _newest(items: Iterable[Dated]) -> list[Dated]:
    return sorted(items, key=attrgetter("at", "id"), reverse=True)


def _fit_to_show(evidence: Evidence, room: Room) -> Evidence:
    """Masked before it is clipped, since half a secret is not recognised."""
    text = mask(evidence.text.encode(errors="replace").decode())
    return replace(evidence, text=clipped(text, min(LONGEST_EVIDENCE, room.whole // 3)))


def _widest(frame: Packet) -> Packet:
    counts = dict.fromkeys(("entries", "pairs", "evidence", "insights", *BACKGROUND), _WIDEST)
    return replace(frame, omitted=counts, clipped=_WIDEST, used_bytes=_WIDEST)


def _sealed(packet: Packet) -> Packet:
    omitted = {name: count for name, count in packet.omitted.items() if count}
    short = sum(e.clipped for e in packet.entries) + sum(
        e.text.endswith("…") for e in packet.evidence
    )
    is_cut = bool(short) or any(name not in BACKGROUND for name in omitted)
    packet = replace(packet, omitted=omitted, clipped=short, truncated=is_cut, used_bytes=0)
    return replace(packet, used_bytes=own_size(len(encoded(packet)) - len("0")))
