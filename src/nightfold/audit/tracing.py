"""Trace each entry of BEFORE into AFTER."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from nightfold.audit.displacement import Pair, displaced
from nightfold.audit.matching import Matching, grouped
from nightfold.audit.pairing import pair_up
from nightfold.audit.statements import Statement
from nightfold.memory.entries import Entry
from nightfold.memory.layouts import Layout


class Trace(msgspec.Struct, frozen=True):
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
    all_pairs = [*whole.pairs, *parts.pairs]
    broken = _without_carried_labels(parts.old, all_pairs)
    fresh = _without_carried_labels(parts.new, [(now, was) for was, now in all_pairs])
    broken |= {was.entry for was, now in parts.pairs if now.entry in fresh}
    fresh |= {now.entry for was, now in parts.pairs if was.entry in broken}

    spare = Matching(list(repeats), [each for each in whole.new if each.entry in fresh])
    spare.match_equal()
    lost = [each for each in whole.old if each.entry in broken]
    edited = {was for was, now in pair_up(spare.old, spare.new).items() if was.spot == now.spot}
    lost += [each for each in spare.old if each in edited or repeats[each].entry in broken]

    pairs = [(was, now) for was, now in all_pairs if was.entry not in broken]
    live = [(was, now) for was, now in pairs if not layout.is_archived(now.entry.path)]
    altered = {was.entry: now.entry for was, now in displaced(live)}
    kept: dict[Entry, list[Entry]] = {}
    for was, now in pairs:
        if was.entry not in altered:
            kept.setdefault(was.entry, []).append(now.entry)
    return Trace(kept, altered, lost, spare.new)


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


def _without_carried_labels(unmatched: Sequence[Statement], pairs: Sequence[Pair]) -> set[Entry]:
    """Return the entries of `unmatched`, but for labels that stand over a pair on both sides.

    A move copies labels, or files its entry under a copy that is there, so their number may change.
    """
    if not unmatched:
        return set()
    carried = {
        (path, labels[: depth + 1])
        for (path, labels), theirs in {(own.place, other.labels) for own, other in pairs}
        for depth, label in enumerate(labels)
        if label in theirs
    }
    return {s.entry for s in unmatched if (s.entry.path, (*s.labels, s.name)) not in carried}
