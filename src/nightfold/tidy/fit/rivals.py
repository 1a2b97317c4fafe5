"""Find entries that give a newer value for something that another entry of the index states."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from nightfold.memory.compare import Claim
from nightfold.memory.compare.clashes import may_outdate
from nightfold.memory.entries import Entry, Kind
from nightfold.memory.time.dates import stated_date

COMMON = 4  # a term in more lasting entries than this names no one subject


def newer_rivals(is_log: Mapping[Entry, bool]) -> Iterator[tuple[Entry, Entry]]:
    """Yield pairs of a newer and an older statement, given every entry in the file's order.

    A suspicion is enough here: the only cost of a wrong pair is a line that stays loaded.
    """
    claims = {e: Claim.of(e) for e in is_log if e.kind is not Kind.ROW and e.end - e.start <= 2}
    named_in: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry, claim in claims.items():
        for term in () if is_log[entry] else claim.terms:
            named_in[term].append(entry)

    def recency(entry: Entry) -> tuple[date, bool]:
        return stated_date(entry) or date.min, claims[entry].announces

    newest: dict[Entry, Entry] = {}
    for entry, claim in claims.items():
        rare = (found for term in claim.terms if len(found := named_in[term]) <= COMMON)
        for other in {other for found in rare for other in found} - {entry}:
            if may_outdate(claim, claims[other]) and recency(entry) > recency(
                newest.get(other, other)
            ):
                newest[other] = entry
    return ((newest[older], older) for older in claims if older in newest)
