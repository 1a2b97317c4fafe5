"""Pick lessons from labelled turns, before the two-night rule.

Usage: lessons.py DATA, where DATA holds `labels/turns.jsonl`: real turns, model-labelled as
lesson, task or unsure. A turn is picked if any of its sentences is. Unsure turns are counted apart.

The cues were written with the turns of six repositories in view, so the "seen" row flatters them.
The three in `HELD_OUT` were set aside first and their text was never read, though their totals were
seen between rounds of adding cues. Theirs is the figure that says how the picker does
elsewhere. With so few lessons, one turn moves it a long way.
"""

from __future__ import annotations

import json
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

from nightfold.learning.picking import lessons_in

HELD_OUT = {"specstoryai/getspecstory", "iDorgham/DocGen", "7MPra/ytdlpSpout"}


def report(name: str, turns: list[dict[str, str]]) -> None:
    picked = [turn for turn in turns if lessons_in(turn["text"])]
    total, found = (Counter(turn["label"] for turn in each) for each in (turns, picked))
    sampled, junk = (
        sum(turn["label"] == "task" and turn["sample"] == "random" for turn in each)
        for each in (turns, picked)
    )
    right, judged = found["lesson"], found["lesson"] + found["task"]
    print(
        f"{name:9} precision {right / max(judged, 1):.2f} ({right}/{judged})"
        f"  recall {right / total['lesson']:.2f} ({right}/{total['lesson']})"
        f"  random tasks picked {junk / sampled:.1%} ({junk}/{sampled})"
        f"  unsure picked {found['unsure']}/{total['unsure']}"
    )


def microseconds(text: str) -> float:
    start = time.process_time()
    lessons_in(text)
    return (time.process_time() - start) * 1e6


def main(data: Path) -> None:
    with open(data / "labels" / "turns.jsonl", encoding="utf-8") as lines:
        turns = [json.loads(line) for line in lines]
    report("seen", [turn for turn in turns if turn["repo"] not in HELD_OUT])
    report("held out", [turn for turn in turns if turn["repo"] in HELD_OUT])
    report("all", turns)
    short = [turn["text"] for turn in turns if len(turn["text"]) <= 200]
    print(f"a turn of up to 200 characters: {median(map(microseconds, short)):.0f} µs (median)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
