"""Dream, adopt, dream again and undo on real stores, at their own budget and at half their size.

Usage: real_stores.py DATA, where DATA holds `stores/` and `labels/rules.jsonl`.
"""

from __future__ import annotations

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from common import files_of, scratch_home, stores_in

from nightfold.dream import dream
from nightfold.memory.budget import Budget
from nightfold.memory.store import Store, open_store
from nightfold.proposals import adopt, undo


def lines_of(files: dict[str, bytes]) -> set[bytes]:
    return {line.strip() for source in files.values() for line in source.splitlines()} - {b"---"}


def trial(store: Store, rules: list[str]) -> Iterator[tuple[str, bool]]:
    before = files_of(store.root)
    proposal = dream(store).proposal
    yield "dream only reads", files_of(store.root) == before
    yield "the gate withholds nothing", not proposal.withheld
    adoption = adopt(store)
    yield "every line is still there", lines_of(before) <= lines_of(files_of(store.root))
    if index := store.snapshot().index:
        budget = store.layout.budget
        yield "the index fits", budget.fits(index)
        if any(change.kind == "move" for change in adoption.changes):
            yield "a fitted index uses over half", budget.share(budget.usage(index)) > 0.5
        loaded = "".join(index.lines[: budget.cut(index)])
        yield from (("a labelled rule loads", rule in loaded) for rule in rules)
    yield "a second dream has no safe change", not dream(store).proposal.approved
    if adoption.written:
        undo(store)
    yield "undo restores every byte", files_of(store.root) == before


def main(data: Path, *, halved: bool) -> None:
    labels = list(map(json.loads, (data / "labels/rules.jsonl").read_text().splitlines()))
    tried: Counter[str] = Counter()
    missed: dict[str, list[str]] = {}
    for source in stores_in(data):
        with scratch_home() as home:
            store = open_store(shutil.copytree(source, home / "store"))
            if halved:
                if not (index := store.snapshot().index):
                    continue
                half = Budget(max(len(index.lines) // 2, 1), len(index.render()) // 2)
                store = open_store(store.path, budget=half)
            for name, held in trial(
                store, [x["text"] for x in labels if x["store"] == source.name]
            ):
                tried[name] += 1
                missed.setdefault(name, []).extend([] if held else [source.name])
    print("At half the index's size" if halved else "At the layout's budget")
    for name, count in tried.items():
        print(f"  {name}: {count - len(missed[name])} of {count}", *missed[name])


if __name__ == "__main__":
    main(Path(sys.argv[1]), halved=False)
    main(Path(sys.argv[1]), halved=True)
