"""Where one subject has two values, supersede the older on evidence of order, or else report it."""

from __future__ import annotations

from collections.abc import Iterator

from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.compare.progress import renaming
from nightfold.memory.entries import Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dating import Order
from nightfold.memory.wording.genre import Genre
from nightfold.memory.wording.rules import Force, force
from nightfold.proposals.changes import Change, Citation, Finding, Retire
from nightfold.tidy.conflicts import disagreements, figures, retired
from nightfold.tidy.context import Context
from nightfold.tidy.lookalikes import (
    Lookalikes,
    Pair,
    grouped,
    label,
    lookalikes,
    members,
    quote,
)

MOST_FINDINGS = 25
MOST_ORDERED = 200  # conflicts for which evidence is sought: it may take a call to git
MOST_VALUES = 4  # more look-alikes than this are a list of different things
FORM_FIELD = 4  # entries with one label, from which on each is a field of its own record


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    seen = lookalikes(snapshot)
    pairs = [pair for pair in seen.pairs if pair.verdict.relation is Relation.CONFLICT]
    groups = [group for group in grouped(pairs) if not _is_series(group)]
    findings = []
    known: set[Entry] = set()
    for group in groups[:MOST_ORDERED]:
        real = [pair for pair in group if _is_real(snapshot, context, seen, pair)]
        known.update(members(real))
        change = _supersede(snapshot, context, seen, real)
        if change:
            yield change
        gone = set(map(snapshot.find, change.entries[1:])) if change else set()
        if left := [pair for pair in real if not gone & {pair.one, pair.other}]:
            findings.append(_finding(snapshot, seen, left))
    for group in figures.mismatches(seen):
        if not known & set(members(group)):
            findings.append(_finding(snapshot, seen, group))
    yield from findings[:MOST_FINDINGS]
    yield from disagreements.findings(snapshot, context.neighbours, seen)
    yield from retired.findings(snapshot, seen)


def _is_series(group: list[Pair]) -> bool:
    entries = members(group)
    return len({entry.body for entry in entries}) > MOST_VALUES


def _is_real(snapshot: Snapshot, context: Context, seen: Lookalikes, pair: Pair) -> bool:
    """Whether both entries claim to hold now, and of the same thing."""
    one, other, verdict = pair
    if one.path == other.path and one.parents == other.parents:
        if one.kind is Kind.ROW or one.key[0].isdigit():
            return False  # the rows of a table and the steps of a procedure differ by design
    elif not verdict.sure and not _have_one_subject(seen, one, other):
        return False
    if seen.is_weighed(one) or seen.is_weighed(other):
        return False
    if not verdict.sure and one.parents == other.parents and not seen.is_note(one):
        return False
    logged = [entry for entry in (one, other) if seen.is_history(entry)]
    if len(logged) != 1:
        return not logged
    # What was so on one day contradicts nothing, unless it is the later word.
    if seen.genre(logged[0]) is Genre.RECEIPT:
        return False
    order = context.dating.order(snapshot, one, other)
    if order:
        return order.newer is logged[0]
    return verdict.sure or seen.claims[logged[0]].announces


def _have_one_subject(seen: Lookalikes, one: Entry, other: Entry) -> bool:
    """Whether look-alikes from two places speak of one thing, and not each of its own."""
    if any(label(entry) and seen.labels[label(entry)] >= FORM_FIELD for entry in (one, other)):
        return False
    if any(seen.is_note(entry) or renaming(seen.claims[entry]) for entry in (one, other)):
        return True
    bare = compare(Claim.of_text(one.body), Claim.of_text(other.body))
    return bare.sure and len(seen.claims[one].terms & seen.claims[other].terms) >= 3


def _supersede(
    snapshot: Snapshot, context: Context, seen: Lookalikes, group: list[Pair]
) -> Change | None:
    """Return one change for the group: its newest entry replaces all that it safely can."""
    orders = [
        (order, verdict.sure)
        for one, other, verdict in group
        if (order := context.dating.order(snapshot, one, other))
    ]
    outdated = {order.older for order, _ in orders}
    usable = [
        order
        for order, is_sure in orders
        if is_sure and order.newer not in outdated and _can_replace(snapshot, seen, order)
    ]
    if not usable:
        return None
    survivor = usable[0].newer
    replaced = [order for order in usable if order.newer is survivor]
    first = snapshot.address(survivor)
    proofs = dict.fromkeys(proof for order in replaced for proof in order.proofs)
    going = " and ".join(quote(order.older) for order in replaced)
    return Change.of(
        "supersede",
        f"The newer {quote(survivor)} replaces {going}.",
        [Retire(snapshot.address(order.older), first) for order in replaced],
        safe=False,
        entries=[first, *(snapshot.address(order.older) for order in replaced)],
        citations=[Citation(*proof) for proof in proofs],
    )


def _can_replace(snapshot: Snapshot, seen: Lookalikes, order: Order) -> bool:
    """The agent must not be left with neither value, and a pin is the owner's to take off."""
    newer, older, _ = order
    is_unloading = older in seen.loaded and newer not in seen.loaded and newer.path != older.path
    return seen.can_leave(older) and not is_unloading and force(snapshot, older) < Force.PINNED


def _finding(snapshot: Snapshot, seen: Lookalikes, group: list[Pair]) -> Finding:
    one, other, verdict = group[0]
    entries = members(group)
    return Finding.of(
        "conflict",
        f"{quote(one)} and {quote(other)} disagree: {verdict.why}.",
        [snapshot.address(entry) for entry in entries],
        is_choice=all(map(seen.can_leave, entries)),
    )
