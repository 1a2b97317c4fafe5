"""Find entries that give different figures for one thing, or deny what another describes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from nightfold.memory.compare import Claim, Relation, Verdict
from nightfold.memory.compare.readings import ABSENT, readings
from nightfold.memory.entries import Entry
from nightfold.memory.wording.genre import Genre
from nightfold.tidy.lookalikes import Lookalikes, Pair

MOST_MENTIONS = 10  # a topic that more entries speak of is a field of many records
DRIFT = 2  # counts that differ by a greater factor count different things


def mismatches(seen: Lookalikes) -> Iterator[list[Pair]]:
    """Yield a group of pairs for each topic that has two readings."""
    topics: defaultdict[frozenset[str], dict[Entry, str]] = defaultdict(dict)
    for entry, claim in seen.claims.items():
        if entry.path not in seen.logs and (not seen.is_large or entry in seen.loaded):
            for topic, value in (found for part in claim.parts for found in readings(part)):
                topics[topic].setdefault(entry, value)
    for topic, values in topics.items():
        if topic and len(set(values.values())) > 1 and len(values) <= MOST_MENTIONS:
            live = {e: v for e, v in values.items() if _is_current(seen, e)}
            if pairs := list(_pairs(seen, topic, live)):
                yield pairs


def _is_current(seen: Lookalikes, entry: Entry) -> bool:
    return seen.genre(entry) not in (Genre.RECEIPT, Genre.HISTORY) and not seen.is_weighed(entry)


def _pairs(seen: Lookalikes, topic: frozenset[str], values: dict[Entry, str]) -> Iterator[Pair]:
    entries = list(values)
    for number, one in enumerate(entries):
        for other in entries[number + 1 :]:
            ours, theirs = values[one], values[other]
            if ours == theirs or (one.path, one.parents) == (other.path, other.parents):
                continue
            a, b = seen.claims[one], seen.claims[other]
            if "#" in topic and not (
                _has_drifted(ours, theirs) and _count_alike(a, b, ours, theirs)
            ):
                continue
            if ABSENT in (ours, theirs) and _give_one_account(a, b, topic):
                continue
            if "%" in topic and (seen.is_history(one) or seen.is_history(other)):
                continue
            # Each document may have a version of its own, and each component a figure.
            is_apart = one.path != other.path and not {one, other} & seen.loaded
            if is_apart and topic & {"version", "%"}:
                continue
            why = "one says that it is not there" if ABSENT in (ours, theirs) else ""
            yield Pair(
                one, other, Verdict(Relation.CONFLICT, False, why or f"{ours} against {theirs}")
            )


def _count_alike(a: Claim, b: Claim, ours: str, theirs: str) -> bool:
    """Whether neither gives the other's figure too, and they do not count in different places."""
    names = [{term for term in claim.literals if not term[0].isdigit()} for claim in (a, b)]
    is_elsewhere = all(names) and not names[0] & names[1]
    return not (ours in b.terms or theirs in a.terms or is_elsewhere)


def _give_one_account(a: Claim, b: Claim, topic: frozenset[str]) -> bool:
    """Whether both go on to say the same, such as what took the thing's place."""
    ours, theirs = a.terms - topic, b.terms - topic
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _has_drifted(ours: str, theirs: str) -> bool:
    low, high = sorted(int(count.replace(",", "")[:18]) for count in (ours, theirs))
    return low < high <= DRIFT * low
