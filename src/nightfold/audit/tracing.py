"""Trace each entry of BEFORE into AFTER."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nightfold.audit.displacement import Pair, displaced
from nightfold.audit.matching import Matching, grouped
from nightfold.audit.statements import LABELS, Statement
from nightfold.memory.entries import Entry
from nightfold.memory.layouts import Layout


@dataclass(frozen=True)
class Trace:
    kept: dict[Entry, list[Entry]]  # each entry that is whole in AFTER, and where
    altered: dict[Entry, Entry]  # those whose words are all there, and mean something else
    lost: list[Statement]
    added: list[Statement]


def trace(old: Sequence[Statement], new: Sequence[Statement], layout: Layout) -> Trace:
    whole = Matching(old, new)
    whole.match_untouched()
    # A repeat waits, or it would claim the counterpart of a statement that has no other copy.
    repeats = _repeats(whole, layout)
    whole.old = [statement for statement in whole.old if statement not in repeats]
    whole.match_equal()

    parts = Matching(_parts(whole.old), _parts(whole.new))
    parts.match_equal()
    parts.match_recut()
    broken = {part.entry for part in parts.old}
    fresh = {part.entry for part in parts.new}
    broken |= {was.entry for was, now in parts.pairs if now.entry in fresh}
    fresh |= {now.entry for was, now in parts.pairs if was.entry in broken}

    spare = Matching(list(repeats), [each for each in whole.new if each.entry in fresh])
    spare.match_equal()
    pairs = [*whole.pairs, *(pair for pair in parts.pairs if pair[0].entry not in broken)]
    return _conclude(
        pairs,
        lost=[each for each in whole.old if each.entry in broken]
        + [each for each in spare.old if repeats[each].entry in broken],
        added=spare.new,
        layout=layout,
    )


def _conclude(
    pairs: list[Pair], lost: list[Statement], added: list[Statement], layout: Layout
) -> Trace:
    live = [(old, new) for old, new in pairs if not layout.is_archived(new.entry.path)]
    altered = {old.entry: new.entry for old, new in displaced(live)}
    kept: dict[Entry, list[Entry]] = defaultdict(list)
    for old, new in pairs:
        if old.entry not in altered:
            kept[old.entry].append(new.entry)
    carried = _carried_labels(pairs) if lost or added else set()
    return Trace(
        dict(kept),
        altered,
        [statement for statement in lost if statement.entry not in carried],
        [statement for statement in added if statement.entry not in carried],
    )


def _parts(statements: Sequence[Statement]) -> list[Statement]:
    return [part for statement in statements for part in statement.parts()]


def _repeats(matching: Matching, layout: Layout) -> dict[Statement, Statement]:
    """Return each unmatched statement that repeats another in its place, with that other."""
    matched = grouped([old for old, _ in matching.pairs], lambda old: old.place)
    repeats = {}
    for place, olds in grouped(matching.old, lambda old: old.place).items():
        path = olds[0].entry.path
        if layout.is_log(path) or layout.is_archived(path):
            continue
        firsts = {old.wording: old for old in matched.get(place, ())}
        for old in olds:
            if (first := firsts.setdefault(old.wording, old)) is not old:
                repeats[old] = first
    return repeats


def _carried_labels(pairs: Sequence[Pair]) -> set[Entry]:
    """Return the labels, of both sides, that stand over one entry before and after.

    A move copies them, or files the entry under a copy that is there, so their number may change.
    """
    carried: set[Entry] = set()
    for olds, news in {(old.entry.parents, new.entry.parents) for old, new in pairs}:
        shared = {label.body for label in olds} & {label.body for label in news}
        carried.update(p for p in (*olds, *news) if p.kind in LABELS and p.body in shared)
    return carried
