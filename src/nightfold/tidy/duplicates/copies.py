"""Gather the copies that no merge settles into a few findings, the weightiest first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from nightfold.memory.entries import Entry
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.genre import Genre
from nightfold.proposals.changes import Finding, counted
from nightfold.tidy.lookalikes import Lookalikes, Pair, grouped, label, members, quote

PASTED = 100  # characters; a shorter section may be the same by chance
SHARED = 2  # statements, from which on two files get one finding for all of them
SLIGHT = 4  # terms said twice


def best_findings(snapshot: Snapshot, seen: Lookalikes, pairs: list[Pair]) -> Iterator[Finding]:
    ranked = sorted(_gathered(pairs), key=lambda group: -_weight(seen, group))
    lasting = ([pair for pair in group if _is_lasting(seen, pair)] for group in ranked)
    return (_finding(snapshot, group) for group in lasting if _is_worth_a_look(seen, group))


def pasted_sections(seen: Lookalikes) -> Iterator[list[Entry]]:
    """Yield the entries of each section that one file holds more than once, even a log."""
    for document in seen.documents:
        if len({entry.text for entry in document.entries}) == len(document.entries):
            continue
        copies: defaultdict[tuple[str, ...], list[list[Entry]]] = defaultdict(list)
        for section, run in groupby(document.entries, attrgetter("section")):
            entries = list(run)
            if section and sum(len(entry.text) for entry in entries) >= PASTED:
                copies[(*entries[0].headings, *(entry.key for entry in entries))].append(entries)
        for runs in copies.values():
            if len(runs) > 1:
                yield [entry for entries in runs for entry in entries]


def section_finding(snapshot: Snapshot, entries: list[Entry]) -> Finding:
    times = counted(len({entry.section for entry in entries}), "time")
    message = f"The section “{entries[0].headings[-1]}” stands {times} in {entries[0].path}."
    return Finding.of("duplicate", message, [snapshot.address(entry) for entry in entries])


def _gathered(pairs: list[Pair]) -> list[list[Pair]]:
    """One group for all copies of a statement, or for all that the same files have in common."""
    by_files: defaultdict[frozenset[str], list[list[Pair]]] = defaultdict(list)
    for group in grouped(pairs):
        by_files[frozenset(entry.path for entry in members(group))].append(group)
    gathered = []
    for paths, groups in by_files.items():
        if len(paths) > 1 and len(groups) >= SHARED:
            gathered.append([pair for group in groups for pair in group])
        else:
            gathered += groups
    return gathered


def _is_worth_a_look(seen: Lookalikes, group: list[Pair]) -> bool:
    """A single loose match between long documents or reports costs less than the look."""
    if len(grouped(group)) > 1:
        return True
    for pair in group:
        (shared, share), entries = seen.overlap(pair), (pair.one, pair.other)
        if pair.one.parents == pair.other.parents and pair.one.path == pair.other.path:
            return True
        if any(map(seen.is_history, entries)):
            is_close = shared >= SLIGHT and share >= 0.75 and pair.one.path != pair.other.path
        else:
            is_close = (
                all(map(seen.is_note, entries))
                or _is_relabelled(pair)
                or (shared >= SLIGHT and share >= 0.6)
            )
        if is_close:
            return True
    return False


def _is_relabelled(pair: Pair) -> bool:
    """Whether two files give the same thing under the same label."""
    one, other, _ = pair
    return one.path != other.path and label(one) == label(other) != ""


def _is_lasting(seen: Lookalikes, pair: Pair) -> bool:
    """Records may repeat themselves. Telling them is slow, so it is the last thing asked."""
    one, other, verdict = pair
    if any(seen.genre(e) in (Genre.RECEIPT, Genre.HISTORY, Genre.HELD) for e in (one, other)):
        return False
    return not (verdict.sure and seen.is_history(one) and seen.is_history(other))


def _weight(seen: Lookalikes, group: list[Pair]) -> int:
    """How much is said twice. What loads costs the agent in every conversation."""
    return sum(
        len(seen.claims[one].terms & seen.claims[other].terms)
        * (1 + (one in seen.loaded) + (other in seen.loaded))
        for one, other, _ in group
    )


def _finding(snapshot: Snapshot, group: list[Pair]) -> Finding:
    entries, statements = members(group), len(grouped(group))
    example = quote(min(group[0][:2], key=lambda entry: len(entry.text)))
    if statements > 1:
        paths = " and ".join(Counter(entry.path for entry in entries))
        message = f"{paths} share {statements} statements, such as {example}."
    else:
        message = f"{counted(len(entries), 'entry')} say {example}, or nearly so."
    return Finding.of("duplicate", message, [snapshot.address(entry) for entry in entries])
