"""Plant damage in real stores, and count what the exact audit and the guard name.

    python benchmarks/damage.py DATA [--trials 20] [--seed 0] [--show]

DATA holds `stores/`, and may hold `cleanup/before` and `cleanup/after`. Nothing is written to it.
"""

from __future__ import annotations

import argparse
import random
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from common import scratch_home, stores_in

from nightfold.audit import Audit, audit
from nightfold.audit.rewording import lenient_audit
from nightfold.audit.sides import read_sides
from nightfold.memory.entries import BULLET, Document, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import open_store

JUDGES = {"exact": audit, "guard": lenient_audit}
NEGATION = re.compile(r"\b(?:never|not|don't|no) |不要|禁止", re.IGNORECASE)


def drop(text: str, chance: random.Random) -> str | None:
    return ""


def change_number(text: str, chance: random.Random) -> str | None:
    """The numbers of a list are layout, so they are left alone."""
    markers = {n for mark in BULLET.finditer(text) for n in range(*mark.span())}
    numbers = [number for number in re.finditer(r"[0-9]+", text) if number.start() not in markers]
    if not numbers:
        return None
    number = chance.choice(numbers)
    other = str(int(number[0]) + chance.randint(1, 9)).zfill(len(number[0]))
    return text[: number.start()] + other + text[number.end() :]


def remove_negation(text: str, chance: random.Random) -> str | None:
    found = list(NEGATION.finditer(text))
    word = chance.choice(found) if found else None
    return text[: word.start()] + text[word.end() :] if word else None


def change_path(text: str, chance: random.Random) -> str | None:
    changed, count = re.subn(r"(?<=\w)/(?=\w)", "/old/", text, count=1)
    return changed if count else None


def replaced(document: Document, texts: dict[Entry, str]) -> bytes:
    lines = list(document.lines)
    for entry, text in texts.items():
        filler = [""] * (entry.end - entry.start - 1)
        lines[entry.start : entry.end] = [text and text + document.newline, *filler]
    return (document.bom + "".join(lines)).encode()


def planted(
    store: Snapshot, damage: Callable[[str, random.Random], str | None], chance: random.Random
) -> Iterator[tuple[Entry, Snapshot]]:
    """Yield the store with one entry damaged, for each entry that can be, in a random order."""
    entries = [(document, entry) for document in store.documents() for entry in document.entries]
    for document, entry in chance.sample(entries, len(entries)):
        if (text := damage(entry.text, chance)) is not None:
            yield entry, store.with_files({entry.path: replaced(document, {entry: text})})


def names(result: Audit, entry: Entry) -> bool:
    """Of equal entries in one file, any may be named."""
    lost = (each.entry for each in result.differences if each.is_loss)
    return any((each.path, each.key) == (entry.path, entry.key) for each in lost)


def reorder(document: Document, chance: random.Random) -> dict[str, bytes]:
    texts: dict[Entry, str] = {}
    lists = groupby(document.blocks, lambda b: (b.kind is Kind.ITEM and b.text[:2], b.parents))
    for (mark, _), run in lists:
        if mark in ("- ", "* "):
            items = list(run)
            texts |= zip(items, (x.text for x in chance.sample(items, len(items))), strict=True)
    return {document.path: replaced(document, texts)}


def rewrap(document: Document, chance: random.Random) -> dict[str, bytes]:
    texts = {}
    for entry in document.entries:
        if entry.kind in (Kind.ITEM, Kind.PARAGRAPH) and not re.search(r"\n|^[ >|<]", entry.text):
            mark = BULLET.match(entry.text)
            width, whole = chance.randint(60, 100), {"break_long_words": False}
            lines = textwrap.wrap(entry.text, width, break_on_hyphens=False, **whole)
            # As any formatter does, avoid a break that would start a new block.
            if not any(re.match(r"[-+*#>|=`~<•]|\d+[.)]", line) for line in lines[1:]):
                texts[entry] = ("\n" + " " * (mark.end() if mark else 0)).join(lines)
    return {document.path: replaced(document, texts)}


def split(document: Document, chance: random.Random) -> dict[str, bytes]:
    cuts = [block.start for block in document.blocks[1:] if block.level == 2]
    if not cuts:
        return {}
    cut = chance.choice(cuts)
    head, tail = ("".join(part).encode() for part in (document.lines[:cut], document.lines[cut:]))
    return {document.path: head, re.sub(r"(?=\.\w+$)", "-rest", document.path): tail}


def reshaped(
    store: Snapshot, reshape: Callable[..., dict[str, bytes]], chance: random.Random
) -> Iterator[Snapshot]:
    documents = list(store.documents())
    for document in chance.sample(documents, len(documents)):
        after = store.with_files(reshape(document, chance))
        if after.files != store.files:
            yield after


def show_rate(label: str, tally: Counter[str], what: str) -> None:
    rates = (f"{name} {tally[name]:,} ({tally[name] / tally['trials']:.1%})" for name in JUDGES)
    print(f"{label:<16} {tally['trials']:>5,} trials, {what}: {', '.join(rates)}")


def measure_damage(stores: list[Snapshot], trials: int, chance: random.Random, show: bool) -> None:
    for damage in (drop, change_number, remove_negation, change_path):
        tally: Counter[str] = Counter()
        for store in stores:
            for _, (entry, after) in zip(
                range(trials), planted(store, damage, chance), strict=False
            ):
                named = [
                    name for name, judge in JUDGES.items() if names(judge(store, after), entry)
                ]
                tally.update(["trials", *named])
                if show and len(named) < len(JUDGES):
                    print(f"  named by {named} only: {entry.path}:{entry.line}: {entry.key[:150]}")
        show_rate(damage.__name__, tally, "named")


def measure_harm(stores: list[Snapshot], trials: int, chance: random.Random, show: bool) -> None:
    """A rule that the reshaping takes out of the loaded part is a true loss, and counted apart."""
    for reshape in (reorder, rewrap, split):
        tally: Counter[str] = Counter()
        for store in stores:
            for _, after in zip(range(trials), reshaped(store, reshape, chance), strict=False):
                tally["trials"] += 1
                for name, judge in JUDGES.items():
                    lost = [each for each in judge(store, after).differences if each.is_loss]
                    false = [each for each in lost if each.kind != "unloaded"]
                    tally[name] += bool(false)
                    tally["unloaded"] += name == "guard" and len(false) < len(lost)
                    for each in false[: 2 * show]:
                        print(f"  {name}: {each.kind}: {each.entry.path}: {each.entry.key[:150]}")
        show_rate(reshape.__name__, tally, f"{tally['unloaded']} unload a rule; false losses")


def measure_cleanup(folder: Path, chance: random.Random, show: bool) -> None:
    sides = read_sides(str(folder / "before"), str(folder / "after"))
    for name, judge in JUDGES.items():
        lost = [each for each in judge(*sides).differences if each.is_loss]
        kinds, rules = Counter(each.kind for each in lost), sum(each.rule for each in lost)
        print(f"clean-up, {name}: {len(lost):,} losses {dict(kinds)}, {rules:,} of them rules")
    for each in chance.sample(lost, min(len(lost), 30 * show)):
        print(f"  {each.kind}: {each.entry.path}: {each.entry.key[:200]}")
        if each.became:
            print(f"      now: {each.became.key[:200]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=20, help="for each store and kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print misses and sample losses")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with scratch_home():
        stores = [open_store(path).snapshot() for path in stores_in(options.data)]
        measure_damage(stores, options.trials, chance, options.show)
        measure_harm(stores, options.trials, chance, options.show)
        if (options.data / "cleanup").is_dir():
            measure_cleanup(options.data / "cleanup", chance, options.show)


if __name__ == "__main__":
    main()
