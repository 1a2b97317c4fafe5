"""Whole-process time beside sleepsweet, and as the input grows.

Usage: speed.py DATA SLEEPSWEET, where DATA holds `stores/` and SLEEPSWEET is that command.
"""

from __future__ import annotations

import random
import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from common import NIGHTFOLD, run, scratch_home, stores_in

WORDS = """cache queue worker schema token index parser router ledger batch shard mirror gateway
bucket socket cursor invoice basket coupon tenant locale webhook replica canary manifest""".split()


def beside_the_peer(data: Path, peer: str) -> None:
    seconds: Counter[str] = Counter()
    peak, worst = 0.0, (float("inf"), "")
    for source in stores_in(data):
        with scratch_home() as home:
            slug = re.sub(r"[^A-Za-z0-9]", "-", str(home))
            store = shutil.copytree(source, home / ".claude/projects" / slug / "memory")
            costs = {
                "dream": run([NIGHTFOLD, "dream", store], home),
                "check": run([NIGHTFOLD, "check", store], home),
                "peer": run([peer, "run"], home),
            }
        seconds.update({name: cost.seconds for name, cost in costs.items()})
        peak = max(peak, costs["dream"].megabytes)
        worst = min(worst, (costs["peer"].seconds / costs["dream"].seconds, source.name))
    for name in ("dream", "check"):
        print(f"{name}: {seconds['peer'] / seconds[name]:.1f}x faster than sleepsweet in total")
    print(f"least lead of dream: {worst[0]:.1f}x, on {worst[1]}; peak memory {peak:.0f} MB")


def sentence(rng: random.Random) -> str:
    one, two, three = rng.sample(WORDS, 3)
    number = rng.randrange(100_000)
    forms = [
        f"Renamed the {one} {two} in `{three}_{number}.py`",
        f"The {one} {two} reads {three} number {number}",
        f"{one.title()} {two} limit for {three}{number}: {rng.randrange(500)}",
        f"Never restart the {one} {two} {number} by hand",
    ]
    return rng.choices(forms, [40, 40, 19, 1])[0]


def one_index(store: Path, entries: int) -> None:
    rng = random.Random(entries)
    sections = (
        f"## {2000 + n // 336}-{n // 28 % 12 + 1:02}-{n % 28 + 1:02}: {rng.choice(WORDS)}, done\n"
        + "".join(f"- {sentence(rng)}\n" for _ in range(10))
        for n in range(entries // 10)
    )
    (store / "MEMORY.md").write_text("\n".join(sections))


def many_files(store: Path, entries: int) -> None:
    rng = random.Random(entries)
    names = [f"{rng.choice(WORDS)}-{n}.md" for n in range(entries // 10)]
    for name in names:
        (store / name).write_text("".join(f"- {sentence(rng)}\n" for _ in range(10)))
    (store / "MEMORY.md").write_text("".join(f"- [{n[:-3]}]({n}) — notes\n" for n in names))


def growth(make: Callable[[Path, int], None]) -> None:
    seconds = []
    for entries in (3_000, 30_000):
        with scratch_home() as home:
            (store := home / "memory").mkdir()
            make(store, entries)
            steps = ("check", "dream", "show", "adopt", "undo")
            seconds.append({step: run([NIGHTFOLD, step, store], home).seconds for step in steps})
    ratios = ", ".join(f"{step} {seconds[1][step] / seconds[0][step]:.1f}x" for step in seconds[0])
    print(f"{make.__name__}, 30,000 entries against 3,000: {ratios}")


if __name__ == "__main__":
    beside_the_peer(Path(sys.argv[1]), sys.argv[2])
    growth(one_index)
    growth(many_files)
