"""Fit the index to its budget by moving the least that it can best do without."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from nightfold.memory.budget import Usage
from nightfold.memory.entries import Document, Entry
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Add, Change, Finding, Move, Retire, subjects
from nightfold.proposals.draft import draft
from nightfold.proposals.standing import with_dependents
from nightfold.tidy.context import Context
from nightfold.tidy.fit.moves import Mover
from nightfold.tidy.fit.overflow import overflows
from nightfold.tidy.fit.worth import Thought, Worth, ranked

GOAL = 0.9  # of the budget, which leaves room for tomorrow
FLOOR = 0.75  # below this, a move took more than it had to


def fit(
    snapshot: Snapshot, changes: Sequence[Change], context: Context
) -> tuple[list[Change], list[Finding]]:
    """Return `changes` after the moves that the index needs, and what overflows."""
    index, layout = snapshot.index, snapshot.layout
    safe = [change for change in changes if change.safe]
    if index is None or not snapshot.is_writable(index.path):
        return list(changes), list(overflows(snapshot, index))
    tidied = _index_after(snapshot, safe, context)
    if layout.budget.fits(tidied) or not (layout.may_move and context.may_move):
        return _with_room(snapshot, changes, context), list(overflows(snapshot, tidied))

    search = _Search(snapshot, index, safe, context)
    leaving = search.choose()
    moves = search.mover.moves(leaving)
    room = [move for move in moves if move.safe]
    fitted = _index_after(snapshot, [*room, *safe], context)
    if not layout.budget.fits(fitted) and any(_adds_to(index, change) for change in safe):
        return fit(snapshot, _left_to_a_person(changes, index), context)
    findings = list(overflows(snapshot, fitted))
    if rules := [thought for thought in leaving if thought.worth >= Worth.UNLOADED_RULE]:
        findings.append(_too_many_rules(index, rules))
    return _with_room(snapshot, [*moves, *_given_room(changes, room, index)], context), findings


def _with_room(snapshot: Snapshot, changes: Sequence[Change], context: Context) -> list[Change]:
    """Add the further moves that only the additions under review need. They go with those."""
    index, layout = snapshot.index, snapshot.layout
    additions = [c for c in changes if index and not c.safe and _adds_to(index, c)]
    if not (index and additions and layout.may_move and context.may_move):
        return list(changes)
    settled = [change for change in changes if change.safe]
    if layout.budget.fits(_index_after(snapshot, [*settled, *additions], context)):
        return list(changes)
    search = _Search(snapshot, index, [*settled, *additions], context)
    further = [thought for thought in search.choose() if thought.worth < Worth.UNLOADED_RULE]
    moves = [replace(move, safe=False) for move in search.mover.moves(further)]
    needs = tuple(move.id for move in moves)
    given = (replace(c, requires=c.requires + needs) if c in additions else c for c in changes)
    return [*moves, *given]


class _Search:
    """Each candidate is measured on the index as it would really be written."""

    def __init__(
        self, snapshot: Snapshot, index: Document, safe: list[Change], context: Context
    ) -> None:
        self._snapshot = snapshot
        self._budget = snapshot.layout.budget
        self._safe = safe
        self._context = context
        self._index = index
        self.mover = Mover(snapshot, index, safe)

    def choose(self) -> list[Thought]:
        edits = [edit for change in self._safe for edit in change.edits]
        taken = (subjects(edit) for edit in edits if isinstance(edit, Retire | Move))
        gone = {self._snapshot.find(address) for addresses in taken for address in addresses}
        kept = {entry for entry in self._index.entries if entry.content_id in self._context.kept}
        fixed = {*kept, *self.mover.pointers.values()}
        thoughts = ranked(self._snapshot, self._index, fixed=fixed, gone=set(filter(None, gone)))
        plain = [thought for thought in thoughts if thought.rank[0] < Worth.UNLOADED_RULE]
        fullness = self._fullness(plain)
        if fullness <= GOAL:
            return self._fewest(plain, GOAL)
        if fullness <= 1:  # rules come before room to grow
            return self._fewest(plain, fullness)
        if self._fullness(thoughts) <= 1:
            return self._fewest(thoughts, 1)
        allowed = [thought for thought in thoughts if thought.worth < Worth.LOADED_RULE]
        # If nothing binding would stay, the budget is too small even for a pointer.
        staying = len(self._index.entries) - len(gone) - sum(len(t.entries) for t in allowed)
        is_crowded = staying > len(self.mover.pointers)
        return allowed if is_crowded and self._fullness(allowed) < self._fullness([]) else []

    def _fewest(self, thoughts: list[Thought], goal: float) -> list[Thought]:
        """Return the shortest run from the start that reaches `goal`, rounded to a section."""
        count = self._enough(thoughts, [], goal)
        large: list[Thought] = []
        while count and len(large) < 3 and self._fullness([*thoughts[:count], *large]) < FLOOR:
            # The last one is so large that some of those before it can stay after all.
            large.append(thoughts[count - 1])
            thoughts = thoughts[: count - 1]
            count = self._enough(thoughts, large, goal)
        end = count
        while 0 < end < len(thoughts) and _go_together(thoughts[end - 1], thoughts[end]):
            end += 1
        if end > count and FLOOR <= self._fullness([*thoughts[:end], *large]) <= goal:
            count = end
        return [*thoughts[:count], *large]

    def _enough(self, thoughts: list[Thought], besides: list[Thought], goal: float) -> int:
        def is_enough(count: int) -> bool:
            return self._fullness([*thoughts[:count], *besides]) <= goal

        # What could not stay even with nothing else is not worth measuring.
        lines = accumulate(len(thought.entries) for thought in reversed(thoughts))
        sizes = accumulate(len(thought.entries[0].key) for thought in reversed(thoughts))
        least = sum(self._budget.share(Usage(*used)) > 1 for used in zip(lines, sizes, strict=True))
        return bisect_left(range(len(thoughts)), True, lo=least, key=is_enough)

    def _fullness(self, leaving: Sequence[Thought]) -> float:
        changes = [*self.mover.moves(leaving), *self._safe]
        index, budget = _index_after(self._snapshot, changes, self._context), self._budget
        return budget.share(budget.usage(index, portable=budget.fits(index)))


def _go_together(one: Thought, other: Thought) -> bool:
    section = one.entries[0].section
    same_place = section is not None and section is other.entries[0].section
    return same_place and one.rank[:2] == other.rank[:2] and one.worth < Worth.UNLOADED_RULE


def _index_after(snapshot: Snapshot, changes: Sequence[Change], context: Context) -> Document:
    index = draft(snapshot, changes, context.today, only=snapshot.layout.index).snapshot.index
    assert index is not None
    return index


def _adds_to(index: Document, change: Change) -> bool:
    return any(isinstance(edit, Add) and edit.path == index.path for edit in change.edits)


def _left_to_a_person(changes: Sequence[Change], index: Document) -> list[Change]:
    """Where no move can make room, a new line costs an old one, and that takes judgement."""
    costly = with_dependents({c.id: "" for c in changes if _adds_to(index, c)}, changes)
    return [replace(change, safe=False) if change.id in costly else change for change in changes]


def _given_room(
    changes: Sequence[Change], moves: list[Change], index: Document
) -> Iterator[Change]:
    topics = {edit.to for move in moves for edit in move.edits if isinstance(edit, Move)}
    for change in changes:
        if change.kind == "index" and any(cited.source in topics for cited in change.citations):
            continue  # the move brings its own pointer
        needs = [move.id for move in moves] if _adds_to(index, change) else []
        yield replace(change, requires=(*change.requires, *needs))


def _too_many_rules(index: Document, rules: Sequence[Thought]) -> Finding:
    entries: list[Entry] = sorted(
        (e for rule in rules for e in rule.entries), key=lambda e: e.start
    )
    message = (
        f"The rules alone overflow {index.path}, so {len(entries):,} go behind the first pointer. "
        "A rule that loads today moves only if you accept that. Merge or retire some rules."
    )
    return Finding.of("overflow", message, list(map(index.address, entries)), about="rules")
