"""Which entries belong in one packet."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from nightfold.memory.compare import Claim
from nightfold.memory.entries import Entry
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.proposal import Proposal

COMMON = 40  # entries; a term that more of them have tells nothing
NEAREST = 2  # entries for each text
LARGEST_DOUBT = 6  # entries


@dataclass(frozen=True, slots=True)
class Doubt:
    """Entries that code found alike or at odds, and left to judgement."""

    kind: str
    entries: tuple[Entry, ...]


def doubts_in(proposal: Proposal, snapshot: Snapshot) -> list[Doubt]:
    found = [(f.kind, f.entries) for f in proposal.findings if f.kind in ("duplicate", "conflict")]
    doubts = (Doubt(kind, tuple(filter(None, map(snapshot.find, at)))) for kind, at in found)
    return [doubt for doubt in doubts if 1 < len(doubt.entries) <= LARGEST_DOUBT]


def marks(snapshot: Snapshot, *, include_archive: bool = False) -> dict[Entry, str]:
    """Name each entry in a way that lasts through a move. The index comes first, logs last."""
    layout = snapshot.layout
    documents = sorted(
        snapshot.documents(), key=lambda d: (d.path != layout.index, layout.is_log(d.path))
    )
    if include_archive:
        archived = sorted(filter(layout.is_archived, snapshot.files))
        documents += filter(None, map(snapshot.document, archived))
    copies: Counter[str] = Counter()
    named = {}
    for entry in (entry for document in documents for entry in document.entries):
        named[entry] = f"{entry.content_id}:{copies[entry.content_id]}"
        copies[entry.content_id] += 1
    return named


def with_partners(entries: Iterable[Entry], doubts: Sequence[Doubt]) -> list[Entry]:
    """Return the entries in their order, each followed by those that it may repeat or deny."""
    partners: defaultdict[Entry, list[Entry]] = defaultdict(list)
    for doubt in doubts:
        for entry in doubt.entries:
            partners[entry] += doubt.entries
    return list(dict.fromkeys(each for entry in entries for each in (entry, *partners[entry])))


def nearest(texts: Iterable[str], among: Iterable[Entry]) -> Iterator[Entry]:
    """Yield for each text the entries that share most of its uncommon terms, if two or more."""
    having: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in among:
        for term in Claim.of_text(entry.body).terms:
            having[term].append(entry)
    for text in texts if having else ():
        terms = sorted(term for term in Claim.of_text(text).terms if len(having[term]) <= COMMON)
        shared = Counter(entry for term in terms for entry in having[term])
        yield from (entry for entry, count in shared.most_common(NEAREST) if count > 1)
