"""Promotion, in code: which lessons have earned a place in memory, and what they would change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nightfold.learning.conventions import remembered, source_of
from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.entries import SOURCE, Entry, fingerprint
from nightfold.memory.links import pointer_link
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.genre import Genre, genres
from nightfold.proposals.changes import Change, Citation, Finding, Retire, counted
from nightfold.tidy.context import Context

if TYPE_CHECKING:
    from nightfold.insights.insight import Insight, Sighting

QUOTED = 4  # sightings in a change
NEAREST = 20  # entries that a lesson is compared with


def is_earned(lesson: Insight) -> bool:
    """Two nights and two conversations, in the same two sightings; or a person's word."""
    occasions = {(seen.night, seen.conversation) for seen in lesson.sightings}
    pairs = combinations(occasions, 2)
    return lesson.vouched or any(a[0] != b[0] and a[1] != b[1] for a, b in pairs)


def cited(lesson: Insight) -> list[Citation]:
    """The first sighting of each conversation."""
    first: dict[str, Sighting] = {}
    for seen in lesson.sightings:
        first.setdefault(seen.conversation, seen)
    return [
        Citation(f"{seen.source}:{seen.conversation}, night of {seen.night}", seen.quote)
        for seen in list(first.values())[:QUOTED]
    ]


@dataclass(frozen=True)
class Promotion:
    """The lessons of a store's project, held against what its memory says already."""

    lessons: Sequence[Insight]

    @property
    def evidence(self) -> dict[str, str]:
        quotes: defaultdict[str, list[str]] = defaultdict(list)
        for citation in (citation for lesson in self.lessons for citation in cited(lesson)):
            quotes[citation.source].append(citation.quote)
        return {source: "\n".join(texts) for source, texts in quotes.items()}

    def find(self, snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
        if not self.lessons:
            return
        ours = _Memory(snapshot)
        elsewhere = {name: _Memory(other) for name, other in context.neighbours.items()}
        for lesson in self.lessons:
            saying, against = ours.about(lesson)
            known_in = next((name for name, m in elsewhere.items() if m.about(lesson)[0]), None)
            if saying or known_in:
                yield from _repeated(lesson, snapshot, saying, known_in)
            elif _is_due(lesson, self.lessons):
                yield from _promoted(lesson, snapshot, against, context)

    def insisted_on(self, snapshot: Snapshot) -> frozenset[str]:
        """Return the content ids of what a person had to say again, which should stay loaded."""
        said = [lesson for lesson in self.lessons if _by_person(lesson)]
        memory = _Memory(snapshot) if said else None
        return frozenset(e.content_id for x in said if memory for e in memory.about(x)[0])


class _Memory:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._by_term: defaultdict[str, list[Claim]] = defaultdict(list)
        self._by_source: defaultdict[str | None, list[Entry]] = defaultdict(list)
        for document in snapshot.documents():
            for entry in () if snapshot.layout.is_log(document.path) else document.entries:
                link = pointer_link(entry)
                said = entry.text[link.end :].lstrip(" —–:-") if link else entry.body
                claim = Claim(" ".join(SOURCE.sub("", said).split()), entry=entry)
                self._by_source[source_of(entry)].append(entry)
                for term in claim.terms:
                    self._by_term[term].append(claim)

    def about(self, lesson: Insight) -> tuple[list[Entry], list[Entry]]:
        """Return the entries that say what the lesson does, and those that it contradicts."""
        from nightfold.insights.matching import Wording, repeats
        from nightfold.learning.rewording import is_same_rule

        claim = Claim.of_text(lesson.title)
        near = {other: None for term in sorted(claim.terms) for other in self._by_term[term][:200]}
        saying, against = list(self._by_source[lesson.id]), []
        for other in sorted(near, key=lambda other: -len(other.terms & claim.terms))[:NEAREST]:
            assert other.entry
            relation = compare(claim, Claim.of_text(other.text)).relation
            if (
                relation is Relation.CONTAINED
                or repeats(Wording(claim.text), Wording(other.text))
                or is_same_rule(claim.text, other.text)
            ):
                saying.append(other.entry)
            elif compare(claim, other).relation is Relation.CONFLICT and self._lasts(other.entry):
                against.append(other.entry)
        return list(dict.fromkeys(saying)), against

    def _lasts(self, entry: Entry) -> bool:
        document = self._snapshot.document(entry.path)
        is_state = document is not None and genres(document)[entry] > Genre.HISTORY
        return is_state and self._snapshot.is_writable(entry.path)


def _by_person(lesson: Insight) -> list[Sighting]:
    return [seen for seen in lesson.sightings if seen.speaker == "person"]


def _is_due(lesson: Insight, lessons: Sequence[Insight]) -> bool:
    return lesson.status != "promoted" and is_earned(lesson) and not is_outdated(lesson, lessons)


def is_outdated(lesson: Insight, lessons: Sequence[Insight]) -> bool:
    """Whether the opposite has since been earned, or said even once by the user."""
    if not lesson.sightings:
        return False
    claim, last = Claim.of_text(lesson.title), lesson.sightings[-1].at
    for other in lessons:
        counting = other.sightings if is_earned(other) else _by_person(other)
        can_overrule = is_earned(other) or not lesson.vouched
        if can_overrule and any(seen.at > last for seen in counting):
            rival = Claim.of_text(other.title)
            if claim.terms & rival.terms and compare(claim, rival).relation is Relation.CONFLICT:
                return True
    return False


def _repeated(
    lesson: Insight, snapshot: Snapshot, saying: Sequence[Entry], known_in: str | None
) -> Iterator[Finding]:
    # The sightings that made a promoted lesson are no repeats of it.
    since = lesson.promoted_at
    repeats = [seen for seen in _by_person(lesson) if not since or seen.at > since]
    if repeats and (since or not any(map(source_of, saying))):
        where = saying[0].path if saying else known_in
        message = (
            f"You had to say this on {repeats[-1].night}, although {where} has it: "
            f"“{repeats[-1].quote}” Check that it loads, and that its wording is firm."
        )
        addresses = [snapshot.address(entry) for entry in saying[:1]]
        yield Finding.of("repeated", message, addresses, about=f"{lesson.id}{repeats[-1].night}")


def _promoted(
    lesson: Insight, snapshot: Snapshot, against: Sequence[Entry], context: Context
) -> Iterator[Change]:
    # Memory that was written after the lesson was last heard knows better.
    last = max((seen.night for seen in lesson.sightings), default=context.today)
    days = (context.dating.day(snapshot, entry) for entry in against)
    if any(written and written.day > last for written in days):
        return
    text, adds = remembered(snapshot, lesson.title, lesson.id, lesson.created_at)
    nights = counted(len({seen.night for seen in lesson.sightings}), "night")
    grounds = "promoted by you" if lesson.vouched else f"seen on {nights}"
    reason = f"Learned, since it was {grounds}: “{lesson.title}”"
    if against:
        reason += f" It replaces “{against[0].body}”"
    retirements = [Retire(snapshot.address(entry)) for entry in against]
    change = Change.of(
        "supersede" if against else "add",
        reason,
        [*adds, *retirements],
        safe=False,
        text=text,
        citations=cited(lesson),
    )
    # The id follows the lesson, so that a rejection holds however it is worded next time.
    identity = fingerprint("lesson", lesson.id)[:8]
    is_shared = context.dating.is_tracked(snapshot.layout.index or next(iter(snapshot.paths), ""))
    yield replace(change, id=identity, by_itself=is_shared)
