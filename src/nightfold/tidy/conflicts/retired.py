"""Report live entries that still repeat, or rely on, a rule that was retired."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.compare.clashes import has_alternatives, own_terms, weighty
from nightfold.memory.entries import STATEMENTS, Entry, Kind
from nightfold.memory.links import links_in
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import Force, force_of_text
from nightfold.proposals.changes import Finding
from nightfold.tidy.lookalikes import Lookalikes, quote

MOST_MENTIONS = 50  # entries that are looked at for one term
_NOTE = r"<!-- Retired (\S+)\. .*?(?: Successor, in .+?: (.*))? -->"


class _Retired(NamedTuple):
    entry: Entry
    day: str
    claim: Claim
    successor: Claim | None
    dropped: set[str]  # the terms that the successor gives up


def findings(snapshot: Snapshot, seen: Lookalikes) -> Iterator[Finding]:
    rules = {rule.entry.key: rule for rule in _retired(snapshot)}
    wanted = frozenset().union(*(rule.claim.terms for rule in rules.values()))
    mentions: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry, claim in seen.claims.items() if rules else ():
        for term in claim.terms & wanted:
            mentions[term].append(entry)
    for rule in rules.values():
        terms = sorted(rule.claim.terms)
        near = dict.fromkeys(e for term in terms for e in mentions[term][:MOST_MENTIONS])
        stale = [e for e in near if _follows(seen.claims[e], rule) and not seen.is_history(e)]
        if stale:
            yield Finding.of(
                "stale",
                f"{quote(stale[0])} still follows {quote(rule.entry)}, retired on {rule.day}.",
                [snapshot.address(entry) for entry in stale],
                about=rule.entry.content_id,
            )


def _retired(snapshot: Snapshot) -> Iterator[_Retired]:
    """Yield what no longer holds. A merged repeat or a reworded original lives on."""
    archived = sorted(filter(snapshot.layout.is_archived, snapshot.files))
    for document in filter(None, map(snapshot.document, archived)):
        for entry, after in pairwise([*document.blocks, None]):
            if entry is None or entry.kind not in STATEMENTS or entry.kind is Kind.CODE:
                continue
            text, _, _ = entry.body.partition("<!-- Retired ")
            is_noted = after is not None and after.kind is Kind.COMMENT
            note = re.search(_NOTE, entry.key + (after.key if after and is_noted else ""))
            if note is None:
                continue
            claim, successor = Claim.of_text(text), Claim.of_text(note[2]) if note[2] else None
            if successor is None:
                has_ended = force_of_text(text) >= Force.RULE
            else:
                is_contradicted = compare(claim, successor).relation is Relation.CONFLICT
                has_ended = is_contradicted and not links_in(text)
            if has_ended:
                dropped = own_terms(claim, successor) | successor.denied if successor else set()
                yield _Retired(entry, note[1], claim, successor, dropped - claim.denied)


def _follows(live: Claim, rule: _Retired) -> bool:
    """The archive only grows, so the cheap signs come before any comparison."""
    if live.announces or not (_repeats(live, rule.claim) or _relies_on(live, rule)):
        return False
    return not (rule.successor and compare(live, rule.successor).agrees)


def _repeats(live: Claim, old: Claim) -> bool:
    if 2 * len(live.terms & old.terms) < len(old.terms) or own_terms(old, live) & old.literals:
        return False
    return compare(live, old).relation in (Relation.SAME, Relation.CONTAINS)


def _relies_on(live: Claim, rule: _Retired) -> bool:
    old, new = rule.claim, rule.successor
    if new is None or not (dropped := (rule.dropped & live.terms) - live.denied):
        return False
    if weighty(own_terms(new, old)) & live.terms:
        return False
    is_on_topic = bool(weighty(set(old.terms & new.terms & live.terms)) - dropped)
    # A tool's name is enough where it is run as a command; a number needs its subject too.
    return any(
        (is_on_topic and (term in old.literals or has_alternatives(term)))
        or (has_alternatives(term) and f"`{term} " in live.text)
        for term in dropped
    )
