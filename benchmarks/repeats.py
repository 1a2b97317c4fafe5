"""Count the labelled pairs that the door would take for one insight.

Usage: repeats.py DATA, where DATA holds `labels/hard-pairs.jsonl` and `paws/dev.tsv`.
"""

from __future__ import annotations

import csv
import sys
from pathlib import Path

from pairs import report, rows

from nightfold.insights.matching import Wording, repeats


def outcome(one: str, other: str) -> str:
    return "joined" if repeats(Wording(one), Wording(other)) else "apart"


def main(data: Path) -> None:
    hard = rows(data / "labels/hard-pairs.jsonl")
    report("Made-up pairs", ((p["label"], outcome(p["a"], p["b"])) for p in hard))
    with open(data / "paws/dev.tsv", newline="") as source:
        paws = list(csv.DictReader(source, delimiter="\t", quoting=csv.QUOTE_NONE))
    labels = {"0": "no paraphrase", "1": "paraphrase"}
    report("PAWS", ((labels[p["label"]], outcome(p["sentence1"], p["sentence2"])) for p in paws))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
