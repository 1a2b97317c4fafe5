"""Recall: full text and meaning together, over a store, its archive and the insights."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from nightfold import settings
from nightfold.errors import BadInput, Unavailable
from nightfold.insights.recall.entries import hits_in, in_context
from nightfold.insights.recall.fulltext import Query, Scorer
from nightfold.insights.recall.hits import Hit, Recollection
from nightfold.insights.recall.insights import Insights
from nightfold.ledger import Ledger, open_ledger
from nightfold.memory import meaning
from nightfold.memory.store import Store, open_store

__all__ = ["Hit", "Recollection", "recall"]

MOST_HITS = 1_000
NEW_TEXTS = 300  # that one call embeds, in about a second
FUSION = 60  # the usual constant of reciprocal rank fusion
PAST = 10  # ranks that a superseded or archived hit gives up
WEAKEST = 0.6  # of the best score of its ranking: a hit far behind that one is padding

Scores = Mapping[Hit, float]


def recall(
    query: str,
    *,
    store: Store | Path | str | None = None,
    owner: str | None = None,
    project: str | None = None,
    ledger: Ledger | None = None,
    limit: int = 10,
    index: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Recollection:
    """Return what is known about `query`: the best `limit` hits, the current ones first.

    `project` is a `Project.key`, by default that of the store. `ledger` defaults to that of the
    settings, if there is one. With `index`, every text that waits for its vector is embedded first,
    and `progress` hears how many are done, of how many.
    """
    if not 1 <= limit <= MOST_HITS:
        raise BadInput(f"The limit cannot be {limit}.", hint=f"Give 1 to {MOST_HITS:,}.")
    opened = open_store(store) if isinstance(store, Path | str) else store
    if opened and not project and (about := opened.project()):
        project = about.key
    entries = hits_in(opened.snapshot()) if opened else []
    with _insights(ledger, owner, project) as insights:
        search = _Search(Query.of(query), opened, entries, insights, depth=2 * limit + 10)
        near, remarks = search.by_meaning(None if index else NEW_TEXTS, progress)
        # Where the model saw every text and none is near, a word in common is likely chance.
        is_strict = not (near or remarks.text_only or remarks.waiting)
        hits = _fused({"text": search.by_text(is_strict), "meaning": near})[:limit]
        hits.sort(key=lambda hit: not hit.current)
        return replace(remarks, hits=search.with_sightings(hits))


@dataclass(frozen=True)
class _Search:
    query: Query
    store: Store | None
    entries: Sequence[Hit]
    insights: Insights | None
    depth: int  # insights that each ranking considers

    def by_text(self, is_strict: bool) -> Scores:
        query = self.query
        shared = {hit: query.shared_with(in_context(hit)) for hit in self.entries}
        holders = Counter(term for terms in shared.values() for term in terms)
        if self.insights and (in_ledger := self.insights.holders(query)):
            holders += in_ledger
            indexed = self.insights.sharing(in_ledger, self.depth)
            for found, hit in self.insights.texts(indexed).items():
                shared[hit] = query.shared_with(hit.text) | (query.terms & indexed[found])
        scorer = Scorer(query, holders, is_strict)
        return {hit: score for hit in shared if (score := scorer.score(hit.text, shared[hit]))}

    def by_meaning(
        self, allowance: int | None, progress: Callable[[int, int], None] | None
    ) -> tuple[Scores, Recollection]:
        text, is_indexing = self.query.text, allowance is None
        if not (self.entries or self.insights) or not (text or is_indexing):
            return {}, Recollection()
        if not (model := meaning.load_model()):
            return {}, Recollection(text_only=meaning.why_no_model())
        unread = "The embedding model does not know the query's words."
        remarks = Recollection(text_only=unread if text and not model.reads(text) else None)
        if remarks.text_only and not is_indexing:
            return {}, remarks
        from nightfold.insights.recall.nearness import Nearness

        nearness = Nearness(model, "" if remarks.text_only else text, allowance, progress)
        try:
            near = nearness.of_insights(self.insights, self.depth) if self.insights else {}
            near |= nearness.of_entries(self.store, self.entries) if self.store else {}
        except Unavailable as error:
            return {}, Recollection(text_only=str(error))
        return near, replace(remarks, waiting=nearness.waiting)

    def with_sightings(self, hits: Sequence[Hit]) -> tuple[Hit, ...]:
        ids = [hit.insight_id for hit in hits if hit.insight_id]
        whole = self.insights.whole(ids) if self.insights and ids else {}
        return tuple(
            replace(hit, sightings=found.sightings)
            if (found := whole.get(hit.insight_id or ""))
            else hit
            for hit in hits
        )


@contextmanager
def _insights(
    ledger: Ledger | None, owner: str | None, project: str | None
) -> Iterator[Insights | None]:
    if not (ledger or settings.has_ledger()):
        yield None
        return
    ledger = ledger or open_ledger()
    with ledger.reading() as connection:
        insights = Insights.of(connection, ledger, owner, project)
        yield insights if insights.spaces else None


def _fused(rankings: Mapping[str, Scores]) -> list[Hit]:
    """Order by reciprocal rank. Scores of different rankings are never compared."""
    totals: defaultdict[Hit, float] = defaultdict(float)
    found_by: defaultdict[Hit, list[str]] = defaultdict(list)
    for name, scores in rankings.items():
        floor = WEAKEST * max((s for hit, s in scores.items() if hit.current), default=0)
        ranked = sorted(scores, key=lambda hit: (-scores[hit], hit.source))
        for rank, hit in enumerate(hit for hit in ranked if scores[hit] >= floor):
            totals[hit] += 1 / (FUSION + rank + PAST * (not hit.current))
            found_by[hit].append(name)
    best = sorted(totals, key=lambda hit: -totals[hit])[:MOST_HITS]
    return [replace(hit, found_by=tuple(found_by[hit])) for hit in best]
