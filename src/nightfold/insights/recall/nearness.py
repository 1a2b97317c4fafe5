"""Meaning: bring the cached vectors up to date, and find the texts near a query."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from nightfold.insights.recall.entries import in_context
from nightfold.insights.recall.hits import Hit
from nightfold.insights.recall.insights import Insights, text_of
from nightfold.insights.recall.shelf import Item, Progress, Shelf, number_of, open_shelf
from nightfold.memory.meaning import Model
from nightfold.memory.store import Store

NEAR = 0.38  # the least cosine of a text that is about the query
# A writer takes the time before it gets the lock, so changes this recent are looked at again.
UNSETTLED = timedelta(minutes=2)


@dataclass
class Nearness:
    """One search. It embeds up to `allowance` new texts; with `None`, it checks and embeds all."""

    model: Model
    query: str
    allowance: int | None
    progress: Progress | None = None
    waiting: int = 0

    def of_entries(self, store: Store, entries: Sequence[Hit]) -> dict[Hit, float]:
        texts = [in_context(hit) for hit in entries]
        labels = list(map(number_of, texts))
        with open_shelf(self.model, ascii(store.path)) as shelf:
            shelf.drop(set(shelf.labels).difference(labels))
            self._fill(shelf, dict(zip(labels, map(Item, texts), strict=True)))
            near = self._near(shelf, [0])
        return {hit: near[x] for hit, x in zip(entries, labels, strict=True) if x in near}

    def of_insights(self, insights: Insights, limit: int) -> dict[Hit, float]:
        ledger = insights.ledger
        with open_shelf(self.model, f"{ledger.engine.url} {ledger.team}") as shelf:
            self._catch_up(shelf, insights)
            near = self._near(shelf, list(map(number_of, insights.spaces)))
            cosines = {f"{x:012x}": near[x] for x in nlargest(limit, near, key=near.__getitem__)}
            # The ledger has the last word: an insight may have been folded into another, or erased.
            hits = insights.texts(cosines) if cosines else {}
            shelf.drop([int(gone, 16) for gone in cosines.keys() - hits.keys()])
        return {hit: cosines[insight_id] for insight_id, hit in hits.items()}

    def _catch_up(self, shelf: Shelf, insights: Insights) -> None:
        since = None if self.allowance is None else shelf.complete_until
        settled = datetime.now(UTC) - UNSETTLED
        rows = list(insights.changed(since))
        items = {
            int(row.id, 16): Item(text_of(row.title, row.body), number_of(row.space))
            for row in rows
            if row.is_recallable
        }
        checked = [int(row.id, 16) for row in rows] if since else shelf.labels
        shelf.drop(set(checked) - items.keys())
        if self._fill(shelf, items) and rows:
            until = min(rows[0].updated_at, settled)
            # Moving the mark costs a write to disk, which is not worth a few seconds.
            if since is None or until - since > UNSETTLED / 4:
                shelf.mark_complete(until)

    def _fill(self, shelf: Shelf, items: Mapping[int, Item]) -> bool:
        """Return whether every item now has its vector."""
        lacking = shelf.lacking(items)
        taken = lacking[: self.allowance]
        shelf.add({label: items[label] for label in taken}, self.progress)
        self.waiting += len(lacking) - len(taken)
        if self.allowance is not None:
            self.allowance -= len(taken)
        return len(taken) == len(lacking)

    def _near(self, shelf: Shelf, groups: Sequence[int]) -> dict[int, float]:
        cosines = shelf.nearest(self._vector, groups) if self.query else {}
        return {label: cosine for label, cosine in cosines.items() if cosine >= NEAR}

    @cached_property
    def _vector(self) -> NDArray[np.float32]:
        return self.model.embed([self.query]).ravel()
