"""Find the pairs that are worth comparing, in time that is linear in the number of claims."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from nightfold.memory.compare.claims import Claim

OVERLAP = 0.5  # of the shorter claim's terms
PARTNERS = 6  # the most that one claim puts forward
SHORT = 5  # terms; one odd word weighs so much here that the overlap is rounded down
MANY = 4000  # claims; among more than this, a telling term is rarer and fewer are tried


def candidates(claims: Sequence[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Yield pairs that share rare terms, each once and in the order of `claims`.

    Claims with the very same terms are each paired with the first and the one before them.
    """
    alike: defaultdict[frozenset[str], list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.terms:
            alike[claim.terms].append(claim)
    groups = list(alike.values())
    for group in groups:
        yield from ((group[0], claim) for claim in group[1:])
        yield from pairwise(group[1:])
    for one, other in sorted(_overlapping(list(alike))):
        yield groups[one][0], groups[other][0]


def _overlapping(sets: Sequence[frozenset[str]]) -> set[tuple[int, int]]:
    probes, reach, overlap = (2, 4, 0.7) if len(sets) > MANY else (4, 12, OVERLAP)
    postings: defaultdict[str, list[int]] = defaultdict(list)
    for number, terms in enumerate(sets):
        for term in terms:
            postings[term].append(number)
    # Ties go by the term, so that the result does not depend on the order of a set.
    shared = sorted((len(found), term) for term, found in postings.items() if len(found) > 1)
    rank = {term: n for n, (_, term) in enumerate(shared)}
    lists = [postings[term] for _, term in shared]
    pairs = set()
    for number, terms in enumerate(sets):
        near: set[int] = set()
        for rare in sorted([rank[term] for term in terms if term in rank])[:probes]:
            at = bisect_left(lists[rare], number) if len(lists[rare]) > 2 * reach else reach
            near.update(lists[rare][max(at - reach, 0) : at + reach])
        near.discard(number)
        size = len(terms)
        least = int(overlap * size) if size <= SHORT else overlap * size
        close = [
            (-common / (size + len(sets[other])), other)
            for other in near
            if (common := len(terms & sets[other])) >= least
        ]
        for _, other in sorted(close)[:PARTNERS]:
            pairs.add((min(number, other), max(number, other)))
    return pairs
