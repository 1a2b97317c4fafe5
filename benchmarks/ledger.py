"""Time `reconcile`, `surface` and `recall` on a small ledger and on a large one.

    python benchmarks/ledger.py [--small 1000] [--large 100000]

Each should take at most 3 times as long on the large one; the exit status is 1 if one does not.
The ledgers are SQLite files, filled by bulk insert of rows shaped as the door makes them. All
insights are one owner's, and their words are invented and drawn by Zipf's law. Their cached vectors
are random, since embedding them would take minutes, so meaning is searched in full but finds
nothing. Queries are embedded by the real model. Calls alternate between the two ledgers, so that a
busy machine slows both alike.
"""

from __future__ import annotations

import argparse
import gc
import itertools
import json
import os
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from common import NIGHTFOLD, run, scratch_home
from huggingface_hub import try_to_load_from_cache
from sqlalchemy import select

from nightfold import settings
from nightfold.insights.matching import Wording
from nightfold.insights.recall import recall
from nightfold.insights.recall.insights import Insights
from nightfold.insights.recall.nearness import Nearness
from nightfold.insights.reconcile import reconcile_signal
from nightfold.insights.surfacing import surface_candidates
from nightfold.ledger import fields_of, open_ledger, tables
from nightfold.memory import meaning
from nightfold.memory.entries import fingerprint

TARGET = 3.0
OWNER = "ana"
SYLLABLES = [first + second for first in "bdfklmnprtv" for second in "aiou"]
WORDS = random.Random(0).sample([*map("".join, itertools.product(SYLLABLES, repeat=3))], 50_000)
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


class RandomVectors:
    """Fills the cache in the name of the real model."""

    def __init__(self, model: meaning.Model) -> None:
        self.key, self.width = model.key, model.embed(["width"]).shape[1]
        self.generator = np.random.default_rng(0)

    def embed(self, texts: Sequence[str]) -> Any:
        vectors = self.generator.standard_normal((len(texts), self.width), dtype=np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def reads(self, text: str) -> bool:
        return True


class Bench:
    """One home, with its ledger, and the calls that are timed on it."""

    def __init__(self, home: Path, size: int, model_folder: Path) -> None:
        self.home, self.random, self.titles = home, random.Random(size), []
        self.enter()
        settings.home().mkdir(parents=True)
        config = f"embedding_model = {json.dumps(str(model_folder))}\n"
        (settings.home() / "config.toml").write_text(config)
        gc.disable()  # filling makes millions of objects and no cycles
        self.fill(size)
        self.fill_vectors()
        gc.enable()

    def enter(self) -> None:
        os.environ["NIGHTFOLD_HOME"] = str(self.home / "nightfold")

    def words(self, count: int) -> str:
        return " ".join(self.random.choices(WORDS, cum_weights=ZIPF, k=count))

    def signal(self) -> dict[str, Any]:
        context = {"title": self.words(6), "summary": self.words(8), "score": 0.8}
        name = str(self.random.getrandbits(64))
        return {"signal_id": name, "source": "email", "actor": OWNER, "raw_context": context}

    def query(self) -> str:
        return " ".join(self.random.sample(self.random.choice(self.titles).split(), 3))

    def fill(self, size: int) -> None:
        """Send one signal through the door, and copy its rows with other words."""
        reconcile_signal(self.signal())
        copied = (tables.insights, tables.sightings, tables.decisions)
        with open_ledger().writing() as connection:
            connection.exec_driver_sql("PRAGMA cache_size = -500000")
            first = [fields_of(connection.execute(select(t)).mappings().one()) for t in copied]
            rows = [self.rows_like(*first, age=n) for n in range(1, size)]
            rows.sort(key=lambda row: row[0]["id"])  # so that indexes by id grow at their end
            for table, its_rows in zip(copied, zip(*rows, strict=True), strict=True):
                connection.execute(table.insert(), its_rows)
            postings = [
                (row["space"], term, row["id"])
                for row, _, _ in rows
                for term in Wording(row["title"], row["body"]).terms
            ]
            connection.exec_driver_sql("INSERT INTO postings VALUES (?, ?, ?)", postings)
            counts = Counter((space, term) for space, term, _ in postings)
            connection.exec_driver_sql(
                "INSERT INTO terms VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET insights = insights + excluded.insights",
                [(*key, count) for key, count in counts.items()],
            )
        self.titles = [row["title"] for row, _, _ in rows]
        open_ledger().engine.dispose()  # and with it, the large page cache

    def rows_like(self, insight: dict, sighting: dict, decision: dict, *, age: int) -> tuple:
        title, body, score = self.words(6), self.words(8), self.random.uniform(0.45, 1)
        key, at = fingerprint(str(age)), datetime.now(UTC) - timedelta(minutes=5 * age)
        context = {"title": title, "summary": body, "score": score}
        signal = insight["signal"] | {"signal_id": key, "created_at": at.isoformat()}
        signal["raw_context"] = signal["raw_context"] | context
        own = {"id": key[:12], "title": title, "body": body, "score": score, "signal": signal}
        link = {"id": key, "insight_id": key[:12]}
        wording = msgspec.to_builtins(Wording(title, body))
        return (
            insight | own | {"created_at": at, "updated_at": at},
            sighting | link | {"at": at, "night": at.date(), "quote": body, "wording": wording},
            decision | link | {"signal_id": key, "decided_at": at},
        )

    def fill_vectors(self) -> None:
        ledger, model = open_ledger(), meaning.load_model()
        assert model, meaning.why_no_model()
        with ledger.reading() as connection:
            insights = Insights.of(connection, ledger, OWNER, None)
            Nearness(RandomVectors(model), "", allowance=None).of_insights(insights, 1)

    def recall(self) -> None:
        found = recall(self.query(), owner=OWNER)
        assert found.hits, "a query is drawn from an insight, so it finds one"
        assert (found.text_only, found.waiting) == (None, 0), found

    def surface(self) -> None:
        assert len(surface_candidates(OWNER)) == 3

    def reconcile(self) -> None:
        assert reconcile_signal(self.signal()).insight_id

    def recall_command(self) -> None:
        run([NIGHTFOLD, "recall", self.query(), "--owner", OWNER], self.home)

    def surface_command(self) -> None:
        run([NIGHTFOLD, "insights", "surface", "--owner", OWNER], self.home)

    def reconcile_command(self) -> None:
        (line := self.home / "signal.jsonl").write_text(json.dumps(self.signal()))
        run([NIGHTFOLD, "signal"], self.home, stdin=line)


def medians(call: Callable[[Bench], None], benches: Sequence[Bench], calls: int) -> list[float]:
    """Return the median milliseconds on each bench. The first call only warms it up."""
    times: list[list[float]] = [[] for _ in benches]
    for _ in range(calls + 1):
        for bench, taken in zip(benches, times, strict=True):
            bench.enter()
            start = time.perf_counter()
            call(bench)
            taken.append(1_000 * (time.perf_counter() - start))
    return [statistics.median(taken[1:]) for taken in times]


def model_folder() -> Path:
    name = settings.Settings().embedding_model
    with scratch_home():  # the default model, whatever the settings say
        if not meaning.load_model():
            raise SystemExit(meaning.why_no_model())
    return Path(try_to_load_from_cache(name, "tokenizer.json")).parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--small", type=int, default=1_000)
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--commands", type=int, default=3, help="timed runs of each command")
    options, folder = parser.parse_args(), model_folder()
    calls = {
        "recall, library": (Bench.recall, 60),
        "surface, library": (Bench.surface, 30),
        "reconcile, library": (Bench.reconcile, 60),
        "recall, command": (Bench.recall_command, options.commands),
        "surface, command": (Bench.surface_command, options.commands),
        "reconcile, command": (Bench.reconcile_command, options.commands),
    }
    ratios = []
    with scratch_home() as home:
        sizes = {"small": options.small, "large": options.large}
        benches = [Bench(home / name, size, folder) for name, size in sizes.items()]
        print(f"| Call | {options.small:,} | {options.large:,} | Ratio |\n|---|---|---|---|")
        for name, (call, count) in calls.items():
            small, large = medians(call, benches, count)
            ratios.append(large / small)
            print(f"| {name} | {small:,.1f} ms | {large:,.1f} ms | {ratios[-1]:.2f} |", flush=True)
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
