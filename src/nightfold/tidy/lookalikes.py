"""Compare the entries of a snapshot once, for all the passes that need the verdicts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

from nightfold.memory.compare import Claim, Relation, Verdict, candidates, compare
from nightfold.memory.compare.progress import renaming, still_uses, upgraded
from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.genre import Genre, explains, genres
from nightfold.tidy.roles import is_template

LONGEST = 700  # characters; a longer entry is an essay, and is only matched word for word
LARGE = 4000  # entries; in a larger store, the cheap signs decide what is compared
SHORTEST_IN_LARGE = 50  # characters, outside the index
MOST_NEWS = 20  # renamings and upgrades: each needs a search of all claims
MOST_COMPARED = 1200  # pairs; the likeliest come first
MOST_ODD = 3  # terms of the shorter claim that the longer lacks, however few they share
NOTE = 20  # entries in a short file
QUOTED = 70  # characters of an entry in a message

_WEIGHED = (
    r"(?i)\b(?:alternatives?|options?|pros|cons|positive|negative|considered|rejected|examples?"
    r"|anti-?patterns?|red flags|before|after|proposed|proposals?|recommend\w+|competit\w+)\b"
)
_RECORD = r"(?i)(?:^|/)(?:adrs?/|decisions/|adr-?\d)"
_SET_ASIDE = r"(?i)(?:^|/)_?(?:archived?|archives|backups?|trash)/"


class Pair(NamedTuple):
    one: Entry
    other: Entry
    verdict: Verdict


class Lookalikes:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.documents = [
            document
            for document in snapshot.documents()
            if not is_template(document.path) and not re.search(_SET_ASIDE, document.path)
        ]
        self.logs = {d.path for d in self.documents if snapshot.layout.is_log(d.path)}
        self.repeated: set[Entry] = set()  # have an exact repeat under their own heading
        self.is_large = sum(len(document.entries) for document in self.documents) > LARGE
        self.claims = {entry: Claim.of(entry) for entry in self._worth_reading()}
        self._bound: dict[str, set[Entry]] = {}

    @cached_property
    def pairs(self) -> list[Pair]:
        """The pairs that agree or conflict."""
        found = [
            (a.entry, b.entry)
            for a, b in candidates(list(self.claims.values()))
            if a.entry
            and b.entry
            and not {a.entry.path, b.entry.path} <= self.logs
            and _are_close(a, b)
            and self._could_matter(a.entry, b.entry)
        ]
        found.sort(key=self._promise, reverse=True)
        chosen = {frozenset(two): two for two in (*self._overtaken(), *found[:MOST_COMPARED])}
        judged = (Pair(a, b, compare(self.claims[a], self.claims[b])) for a, b in chosen.values())
        return [pair for pair in judged if pair.verdict.relation is not Relation.DIFFERENT]

    @cached_property
    def loaded(self) -> set[Entry]:
        """What the agent sees in every conversation."""
        budgeted = self._snapshot.budgeted()
        return {e for d, budget in budgeted for e in set(d.entries) - set(budget.unloaded(d))}

    @cached_property
    def labels(self) -> Counter[str]:
        """How many entries open with each label."""
        return Counter(label(entry) for document in self.documents for entry in document.entries)

    def is_history(self, entry: Entry) -> bool:
        return entry.path in self.logs or self.genre(entry) <= Genre.HISTORY

    def is_weighed(self, entry: Entry) -> bool:
        """Whether the entry is an option, an example or an argument, and no present fact."""
        if re.search(_RECORD, entry.path):
            return True
        above = (parent.body for parent in entry.parents[-2:] if parent.level != 1)
        return any(re.search(_WEIGHED, text) for text in above)

    def is_note(self, entry: Entry) -> bool:
        """Whether it stands in the index or a short file. A long document restates by design."""
        return (
            entry.path == self._snapshot.layout.index or len(self._document(entry).entries) <= NOTE
        )

    def overlap(self, pair: Pair) -> tuple[int, float]:
        """Return how many terms the two share, and what part of the longer one that is.

        Where one is a nested list, its closest item counts if that is the better match.
        """
        a, b = self.claims[pair.one], self.claims[pair.other]
        ways = [(a, b), *((a, part) for part in b.parts), *((part, b) for part in a.parts)]
        share = max(len(x.terms & y.terms) / max(len(x.terms), len(y.terms)) for x, y in ways)
        return len(a.terms & b.terms), share

    def genre(self, entry: Entry) -> Genre:
        return genres(self._document(entry))[entry]

    def can_leave(self, entry: Entry) -> bool:
        """Whether the entry can be retired without breaking what stands around it."""
        if entry.path not in self._bound:
            neighbours = pairwise(self._document(entry).entries)
            self._bound[entry.path] = {e for two in neighbours if explains(*two[::-1]) for e in two}
        is_step = entry.kind is Kind.ITEM and entry.key[0].isdigit()
        if is_step or entry in self._bound[entry.path] or entry in self.repeated:
            return False
        if self.is_history(entry) or self.genre(entry) is Genre.HELD:
            return False
        return self._snapshot.is_writable(entry.path) and not entry.key.endswith((":", "："))

    def _document(self, entry: Entry) -> Document:
        document = self._snapshot.document(entry.path)
        assert document, "the entry comes from another snapshot"
        return document

    def _could_matter(self, one: Entry, other: Entry) -> bool:
        """Between long documents only a close match is ever reported, so no other is judged."""
        ours, theirs = self.claims[one].terms, self.claims[other].terms
        if ours <= theirs or theirs <= ours or self.is_note(one) or self.is_note(other):
            return True
        is_nested = "\n" in one.text.strip() or "\n" in other.text.strip()
        least = 0.7 if one.path == other.path else 0.5
        return is_nested or len(ours & theirs) >= least * max(len(ours), len(theirs))

    def _overtaken(self) -> Iterator[tuple[Entry, Entry]]:
        """Pair each renaming or upgrade with what names its subject, and may share nothing else."""
        news = [e for e, claim in self.claims.items() if renaming(claim) or upgraded(claim)]
        for entry in news[:MOST_NEWS]:
            names, platforms = renaming(self.claims[entry]), upgraded(self.claims[entry])
            uses = (
                other
                for other, claim in self.claims.items()
                if (still_uses(claim, *names) if names else platforms & claim.terms)
                and other is not entry
                and other.path not in self.logs
            )
            yield from ((entry, use) for use in islice(uses, MOST_NEWS))

    def _promise(self, pair: tuple[Entry, Entry]) -> tuple[bool, float]:
        ours, theirs = (self.claims[entry].terms for entry in pair)
        in_index = self._snapshot.layout.index in (pair[0].path, pair[1].path)
        return in_index, len(ours & theirs) / (len(ours | theirs) + 2)

    def _worth_reading(self) -> Iterator[Entry]:
        for document in self.documents:
            is_minor = self.is_large and document.path != self._snapshot.layout.index
            if is_minor and document.path in self.logs:
                continue
            shortest, longest = (SHORTEST_IN_LARGE, LONGEST // 3) if is_minor else (0, LONGEST)
            first: dict[tuple[object, ...], Entry] = {}
            for entry in document.entries:
                if (
                    entry.kind is Kind.CODE
                    or _is_formula(entry)
                    or (is_minor and entry.kind is Kind.ROW)
                ):
                    continue
                if shortest <= len(entry.text) <= longest:
                    if (known := first.setdefault((entry.parents, entry.key), entry)) is entry:
                        yield entry
                    else:
                        self.repeated.add(known)


def _are_close(a: Claim, b: Claim) -> bool:
    shorter, longer = sorted((len(a.terms), len(b.terms)))
    shared = len(a.terms & b.terms)
    if longer <= 8 or (shared == shorter and (shared >= 4 or bool(a.anchors & b.anchors))):
        return True
    if shorter - shared > MOST_ODD and shared < 0.75 * shorter:
        return False
    return shared >= 0.5 * longer or (shared >= 0.6 * shorter and longer <= 5 * shared)


def _is_formula(entry: Entry) -> bool:
    return "\\" in entry.text and re.search(r"\\[a-z]+[{_]|\\[\[\]]$", entry.text) is not None


_made: WeakKeyDictionary[Snapshot, Lookalikes] = WeakKeyDictionary()


def lookalikes(snapshot: Snapshot) -> Lookalikes:
    if snapshot not in _made:
        _made[snapshot] = Lookalikes(proxy(snapshot))  # a strong reference would keep both forever
    return _made[snapshot]


def label(entry: Entry) -> str:
    """Return what stands before an early colon, such as "rating", or nothing."""
    head, colon, _ = entry.text[:40].replace("：", ":").partition(":")
    return head.strip("-*+ ").lower() if colon else ""


def quote(entry: Entry) -> str:
    text = entry.body.replace("**", "")
    return f"“{text if len(text) <= QUOTED else text[: QUOTED - 1].rstrip() + '…'}”"


def grouped(pairs: list[Pair]) -> list[list[Pair]]:
    """Gather the pairs that are joined by a shared entry."""
    leader: dict[Entry, Entry] = {}

    def root(entry: Entry) -> Entry:
        while (above := leader.setdefault(entry, entry)) is not entry:
            leader[entry] = leader[above]
            entry = above
        return entry

    for one, other, _ in pairs:
        leader[root(other)] = root(one)
    groups: dict[Entry, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(root(pair.one), []).append(pair)
    return list(groups.values())


def members(pairs: list[Pair]) -> list[Entry]:
    found = {entry for pair in pairs for entry in (pair.one, pair.other)}
    return sorted(found, key=lambda entry: (entry.path, entry.start))
