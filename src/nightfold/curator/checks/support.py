"""Does new text say only what its sources say?

Having the right words is not enough, since two true facts hold all the words of a false one. So
each clause is laid against the nearest clause of one source, and must agree with it in its values,
in what each value belongs to, and in what is denied.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, takewhile, zip_longest

from nightfold.curator.checks.phrasing import CAUSES, Clause, Term, clauses_of, keys_of, overlaps

OWN_WORDS = 0.4  # the share of a clause's terms that a paraphrase may bring
_SYMMETRIC = frozenset({"and", "or", "is", "are", "="})


@dataclass(frozen=True, eq=False)
class Passage:
    """The text of a source. `setting` is what its headings and file name add."""

    text: str
    setting: str = ""

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses_of(self.text)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(key for clause in self.clauses for key in clause.keys)

    @cached_property
    def known(self) -> frozenset[str]:
        """Its terms, those of its setting, and both halves of each "read/write"."""
        halves = re.findall(r"(?<!\S)([^\W\d]++)/([^\W\d]++)(?![/`])", self.text)
        return self.keys | keys_of(" ".join([self.setting, *map(" ".join, halves)]))

    @cached_property
    def denied(self) -> frozenset[str]:
        """The terms that it mentions only under a negation."""
        affirmed = (t.key for clause in self.clauses for t in clause.terms if not t.denials)
        return self.keys.difference(affirmed)

    @cached_property
    def bound(self) -> list[Term]:
        """The terms that follow a word. Those that open a clause may change places freely."""
        return [term for clause in self.clauses for term in clause.terms if term.after]

    @cached_property
    def asides(self) -> list[tuple[frozenset[str], Clause]]:
        """Each aside, after the terms of what it speaks of."""
        found = []
        head = before = frozenset[str]()
        for clause in self.clauses:
            if clause.is_aside:
                found.append((head | before, clause))  # an aside may have one of its own
            else:
                head = clause.keys
            before = clause.keys
        return found

    def opening_of(self, clause: Clause) -> Clause:
        return next(first for first in self.clauses if first.sentence == clause.sentence)


def unsupported(text: str, passages: Sequence[Passage]) -> str | None:
    """Return why the passages do not bear the text out, or `None` if they do."""
    new = Passage(text)
    if not any(new.keys & passage.keys for passage in passages):
        return "Its text is not about what it cites."
    for passage in passages:
        if swapped := _swapped(new.bound, passage.bound) or _exchanged(new, passage):
            return f"It swaps {swapped[0].written} and {swapped[1].written}."
    if aside := _reassigned(new, passages):
        return f"“{aside}” is said of something else in its source."
    known = frozenset[str]().union(*(passage.known for passage in passages))
    last: _Match | None = None
    for clause in new.clauses:
        matches = [
            _Match(clause, old, passage, new, known, last)
            for passage in passages
            for old in passage.clauses
        ]
        best = max(match.nearness for match in matches)
        nearest = [match for match in matches if match.nearness == best]
        last = next((match for match in nearest if not any(match.faults())), None)
        if last is None:
            return f"“{clause}” {next(nearest[0].faults())}."
    return None


def contradicts(text: str, passage: Passage) -> bool:
    """Whether the passage denies what the text affirms, or the reverse."""
    for clause in clauses_of(text):
        best = max((len(clause.keys & old.keys) for old in passage.clauses), default=0)
        nearest = [old for old in passage.clauses if len(clause.keys & old.keys) == best]
        if best and all(_is_flipped(clause, old) for old in nearest):
            return True
    return False


@dataclass(frozen=True)
class _Match:
    """A new clause beside a clause of one source."""

    new: Clause
    old: Clause
    passage: Passage
    text: Passage  # all of the new text
    known: frozenset[str]  # the terms of every source
    previous: _Match | None

    @property
    def nearness(self) -> tuple[bool, int]:
        keys = self.new.keys
        return keys <= self.passage.known, len(keys & self.old.keys)

    def faults(self) -> Iterator[str]:
        yield from self._inventions()
        if _is_flipped(self.new, self.old) or self._affirms_what_is_denied():
            yield "does not keep the negation as its source has it"
        if swapped := _swapped(self.new.terms, self.old.terms):
            yield f"swaps {swapped[0].written} and {swapped[1].written}"
        for term in self.new.terms:
            if rival := self._displaced_by(term):
                yield f"puts {term.written} where its source has {rival.written}"
        if self.old.hedges and not self._is_hedged():
            yield f"drops its source's “{min(self.old.hedges)}”"
        yield from self._false_joints()

    def _inventions(self) -> Iterator[str]:
        own = [term for term in self.new.terms if term.key not in self.passage.known]
        # "After" is a harmless word, until it stands where the source has "before".
        has_rival = any(t.kind == "choice" and t.key not in self.new.keys for t in self.old.terms)
        values = [term for term in own if term.kind and (has_rival or term.kind != "choice")]
        if values or len(own) > OWN_WORDS * len(self.new.terms):
            words = ", ".join(term.written for term in values or own)
            if all(term.key in self.known for term in values or own):
                yield f"joins what no one source says together ({words})"
            else:
                yield f"says what its sources do not ({words})"

    def _affirms_what_is_denied(self) -> bool:
        borrowed = (self.new.keys - self.old.keys) & self.passage.denied
        return bool(borrowed) and not any(term.denials for term in self.new.terms)

    def _displaced_by(self, term: Term) -> Term | None:
        """Return the source's own term in the place of one that was brought from elsewhere."""
        if term.key in self.old.keys:
            return None
        rivals = self._in_place_of(term)
        if term.key not in self.known:
            # A synonym gains nothing where all else stands as it was, and may be another thing.
            pairs = zip_longest(self.new.words, self.old.words)
            differences = sum(not (a and b and a.stem == b.stem) for a, b in pairs)
            return rivals[0] if rivals and differences == 1 else None
        homes = [clause for clause in self.passage.clauses if term.key in clause.keys]
        # Pairs of CJK characters overlap, so one that goes on from a shared pair is no new word.
        goes_on = term.after in self.old.keys and overlaps(term.after, term.key)
        if homes and (goes_on or not any(home.keys & self.old.keys for home in homes)):
            # A story names its subject once and goes on, so only a like value is a rival.
            rivals = [rival for rival in rivals if term.kind and rival.kind == term.kind]
        elif not homes and term.key in self.passage.known:
            return None  # a heading says it of the whole entry
        return next(iter(rivals), None)

    def _in_place_of(self, term: Term) -> list[Term]:
        shared = self.new.keys & self.old.keys
        place = self.new.terms.index(term)
        left = [t.key for t in self.new.terms[:place] if t.key in shared][-1:]
        start = [t.key for t in self.old.terms].index(left[0]) + 1 if left else 0
        return list(takewhile(lambda t: t.key not in shared, self.old.terms[start:]))

    def _is_hedged(self) -> bool:
        return any(c.hedges for c in self.text.clauses if c.sentence == self.new.sentence)

    def _false_joints(self) -> Iterator[str]:
        """A clause leans on the one before it, which may come from somewhere else."""
        last = self.previous
        if last is None:
            return
        if last.passage is not self.passage:
            if self.new.words[0].written.lower() in CAUSES:
                yield "gives a cause that no one source gives"
        elif last.old is self.old or not last.old.keys & self.old.keys:
            return
        subject = list(takewhile(lambda term: term.key not in self.new.keys, self.old.terms))
        has_own_subject = self.new.terms[0].key not in self.old.keys
        if subject and not (has_own_subject or self._continues(last, subject)):
            yield f"is said of {' '.join(term.written for term in subject)} in its source"

    def _continues(self, last: _Match, subject: Sequence[Term]) -> bool:
        """Whether the new text has named what the source's clause is about."""
        about = {term.key for term in subject}
        if last.passage is not self.passage:
            about |= self.passage.opening_of(self.old).keys - self.old.keys
        return bool(about & (last.new.keys | last.old.keys | self._opening()))

    def _opening(self) -> frozenset[str]:
        return self.text.opening_of(self.new).keys - self.new.keys


def _is_flipped(new: Clause, old: Clause) -> bool:
    shared = new.keys & old.keys
    ours, theirs = (
        {t.key: t.denials for t in reversed(clause.terms) if t.denials and t.key in shared}
        for clause in (new, old)
    )
    if ours and theirs:
        both = ours.keys() & theirs.keys()
        return not both or any(ours[key] != theirs[key] for key in both)
    if ours or theirs:
        return True
    # A negation at the very end stands over no term: "Tabs: never".
    return new.is_negative != old.is_negative and (
        new.is_negative or not any(term.denials for term in old.terms)
    )


def _exchanged(new: Passage, old: Passage) -> tuple[Term, Term] | None:
    """Return two terms that have changed clauses with each other, where all else stayed."""
    kept = {clause.keys for clause in old.clauses}
    replaced: dict[tuple[str, str], Term] = {}
    for clause in (clause for clause in new.clauses if clause.keys not in kept):
        for was in kept:
            come, gone = clause.keys - was, was - clause.keys
            if len(come) == len(gone) == 1 < len(was):
                term = next(term for term in clause.terms if term.key in come)
                if other := replaced.get((min(gone), term.key)):
                    return other, term
                replaced[term.key, min(gone)] = term
    return None


def _reassigned(new: Passage, passages: Sequence[Passage]) -> Clause | None:
    """Return an aside that has left its owner for one that has another: "A (1), B (2)"."""
    pairs = [pair for passage in passages for pair in passage.asides]
    for owner, aside in new.asides:
        owners = [keys for keys, old in pairs if aside.keys <= old.keys]
        nearest = max((len(owner & keys) for keys, _ in pairs), default=0)
        if owners and max(len(owner & keys) for keys in owners) < nearest:
            return aside
    return None


def _swapped(new: Sequence[Term], old: Sequence[Term]) -> tuple[Term, Term] | None:
    """Return two terms that have taken each other's places."""
    was = {(term.after, term.key) for term in old}
    moved = [term for term in new if (term.after, term.key) not in was]
    for a, b in combinations(moved, 2):
        if {(a.after, b.key), (b.after, a.key)} <= was and not {a.after, b.after} & _SYMMETRIC:
            return a, b
    return None
