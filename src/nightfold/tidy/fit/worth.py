"""Put an index's entries in the order in which they should leave it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from enum import IntEnum

import msgspec
from msgspec.structs import replace

from nightfold.memory.entries import Document, Entry
from nightfold.memory.links import pointer_link
from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dates import stated_date
from nightfold.memory.wording.genre import Genre, explains, genres, is_bare_report
from nightfold.memory.wording.rules import Force, force
from nightfold.memory.wording.tense import is_checked_off, timeless
from nightfold.tidy.fit.rivals import newer_rivals


class Worth(IntEnum):
    """Would the agent make a mistake without it, before thinking to look it up?"""

    RECEIPT = 0
    FINISHED = 1
    HISTORY = 2
    REMARK = 3  # a timeless statement in a log, among others like it
    DETAIL = 4
    POINTER = 5
    ASIDE = 6  # guidance given in passing in a log, or a timeless statement among its reports
    LASTING = 7
    LESSON = 8
    GUIDANCE = 9
    TAUGHT = 10  # guidance that a lesson gives
    UNLOADED_RULE = 11
    LOADED_RULE = 12  # only a person may move it
    FIXED = 13


class Thought(msgspec.Struct, frozen=True, eq=False):
    """Entries that stay or go together, such as a prohibition, its reason and its remedy."""

    entries: tuple[Entry, ...]
    worth: Worth
    genre: Genre
    is_listing: bool  # a pointer in a section made of pointers
    rank: tuple[float, ...] = ()


def ranked(
    snapshot: Snapshot, index: Document, *, fixed: Collection[Entry], gone: Collection[Entry]
) -> list[Thought]:
    """Return the thoughts that may move, least valuable first."""
    entries = [entry for entry in index.entries if entry not in gone]
    resolver = Resolver(snapshot)
    pointers = {
        entry
        for entry in entries
        if (link := pointer_link(entry))
        # A log names many files that it does not mean anyone to open.
        and (genres(index)[entry] > Genre.HISTORY or resolver.resolve(link, index.path))
    }
    prose = Counter(entry.section for entry in entries if entry not in pointers)
    listed = Counter(entry.section for entry in pointers)
    cut = snapshot.layout.budget.cut(index)
    stands_out = timeless(e for e in entries if genres(index)[e] <= Genre.HISTORY)

    def worth(entry: Entry) -> Worth:
        genre = genres(index)[entry]
        above = [parent for parent in entry.parents if parent is not index.title]
        firmness = max(force(snapshot, block) for block in (entry, *above))
        if genre <= Genre.FINISHED and firmness < Force.PINNED and is_bare_report(entry):
            firmness = force(snapshot, entry)
        if entry in fixed or genre is Genre.HELD or firmness is Force.PINNED:
            return Worth.FIXED
        if firmness is Force.RULE:
            return Worth.LOADED_RULE if entry.start < cut else Worth.UNLOADED_RULE
        if firmness is Force.GUIDANCE and genre is Genre.FINISHED and not is_checked_off(entry):
            return Worth.ASIDE
        if stands_out.get(entry) and genre is not Genre.RECEIPT:
            return Worth.ASIDE
        if firmness is Force.GUIDANCE and genre > Genre.HISTORY:
            return Worth.TAUGHT if genre is Genre.LESSON else Worth.GUIDANCE
        if entry in pointers:
            return max(Worth[genre.name], Worth.POINTER)
        is_remark = genre is Genre.FINISHED and entry in stands_out
        return Worth.REMARK if is_remark else Worth[genre.name]

    thoughts = [
        Thought(
            group,
            max(map(worth, group)),
            max(genres(index)[entry] for entry in group),
            group[0] in pointers and listed[group[0].section] > prose[group[0].section],
        )
        for group in _kept_whole(entries)
    ]
    thoughts = _after_their_rivals(_with_ranks(snapshot, thoughts))
    movable = (thought for thought in thoughts if thought.rank[0] < Worth.FIXED)
    return sorted(movable, key=lambda thought: thought.rank)


def _kept_whole(entries: Sequence[Entry]) -> Iterator[tuple[Entry, ...]]:
    group: list[Entry] = []
    for entry in entries:
        if group and not explains(entry, group[-1]):
            yield tuple(group)
            group = []
        group.append(entry)
    if group:
        yield tuple(group)


def _with_ranks(snapshot: Snapshot, thoughts: Sequence[Thought]) -> list[Thought]:
    """Of equal worth, the oldest work goes first, or the bulkiest section, each from its end."""
    bulk: Counter[tuple[Worth, Entry | None]] = Counter()
    for thought in thoughts:
        bulk[thought.worth, thought.entries[0].section] += sum(len(e.key) for e in thought.entries)

    def rank(number: int, thought: Thought) -> tuple[float, ...]:
        first = thought.entries[0]
        section = first.section.start if first.section else -1
        if thought.worth >= Worth.UNLOADED_RULE or thought.is_listing:
            return thought.worth, 0, 0, -number
        if thought.genre <= Genre.HISTORY:
            return thought.worth, (stated_date(first) or date.min).toordinal(), section, number
        return thought.worth, -bulk[thought.worth, first.section], section, -number

    return [replace(thought, rank=rank(n, thought)) for n, thought in enumerate(thoughts)]


def _after_their_rivals(thoughts: list[Thought]) -> list[Thought]:
    """Moving a newer value while the old one loads would teach the agent something false."""
    position = {entry: n for n, thought in enumerate(thoughts) for entry in thought.entries}
    is_log = {e: thought.genre <= Genre.HISTORY for thought in thoughts for e in thought.entries}
    for newer, older in newer_rivals(is_log):
        ours, theirs = thoughts[position[newer]], thoughts[position[older]]
        if ours is not theirs and ours.rank < theirs.rank:
            thoughts[position[newer]] = replace(ours, rank=(*theirs.rank, 1))
    return thoughts
