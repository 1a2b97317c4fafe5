"""Judge labelled pairs through the duplicate and conflict passes.

Usage: pairs.py DATA, where DATA holds `stores/`, `labels/pairs.jsonl`, `labels/hard-pairs.jsonl`
and `paws/dev.tsv`. A pair is flagged if one change or finding names both of its entries.
"""

from __future__ import annotations

import csv
import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from common import scratch_home

from nightfold.memory.layouts import Layout
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import open_store
from nightfold.proposals.changes import Change, Finding
from nightfold.tidy import conflicts, duplicates
from nightfold.tidy.context import Context

Item = Change | Finding


def passes(snapshot: Snapshot) -> list[Item]:
    context = Context(date.today())
    return [*duplicates.find(snapshot, context), *conflicts.find(snapshot, context)]


def outcome(snapshot: Snapshot, items: list[Item], places: Iterable[tuple[str, int]]) -> str:
    """Return the kind of the item that names the entries at all these paths and lines."""
    wanted = set()
    for path, line in places:
        document = snapshot.document(path)
        blocks = document.blocks if document else ()
        wanted.add((path, next((b.line for b in blocks if b.start < line <= b.end), line)))
    naming = (item for item in items if wanted <= {(a.path, a.line) for a in item.entries})
    return next((item.kind for item in naming), "nothing")


def in_one_store(one: str, other: str) -> str:
    source = f"# Memory\n\n- {one}\n- {other}\n".encode()
    snapshot = Snapshot(Layout(name="folder"), {"MEMORY.md": source})
    return outcome(snapshot, passes(snapshot), [("MEMORY.md", 3), ("MEMORY.md", 4)])


def real_outcomes(data: Path, pairs: list[dict[str, Any]]) -> list[tuple[str, str]]:
    judged = {}
    for name in sorted({pair["store"] for pair in pairs}):
        snapshot = open_store(data / "stores" / name).snapshot()
        entries = sum(len(document.entries) for document in snapshot.documents())
        start = time.process_time()
        judged[name] = snapshot, passes(snapshot)
        print(f"{name}: {entries:,} entries, {time.process_time() - start:.3f} s of CPU")
    return [
        (p["label"], outcome(*judged[p["store"]], [(p[k]["path"], p[k]["line"]) for k in "ab"]))
        for p in pairs
    ]


def report(title: str, outcomes: Iterable[tuple[str, str]]) -> None:
    by_label: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, kind in outcomes:
        by_label[label][kind] += 1
    print(title)
    for label, kinds in sorted(by_label.items()):
        print(
            f"  {label} ({kinds.total()}):", ", ".join(f"{n} {k}" for k, n in kinds.most_common())
        )


def rows(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_text().splitlines()))


def main(data: Path) -> None:
    real = real_outcomes(data, rows(data / "labels/pairs.jsonl"))
    report("Real pairs, in their stores", real)
    report("The half that the rules were developed on (odd lines)", real[::2])
    report("The other half (even lines)", real[1::2])
    hard = rows(data / "labels/hard-pairs.jsonl")
    report("Made-up pairs", ((p["label"], in_one_store(p["a"], p["b"])) for p in hard))
    with open(data / "paws/dev.tsv", newline="") as source:
        paws = list(csv.DictReader(source, delimiter="\t", quoting=csv.QUOTE_NONE))
    labels = {"0": "no paraphrase", "1": "paraphrase"}
    report(
        "PAWS", ((labels[p["label"]], in_one_store(p["sentence1"], p["sentence2"])) for p in paws)
    )


if __name__ == "__main__":
    with scratch_home():
        main(Path(sys.argv[1]))
