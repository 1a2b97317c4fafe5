"""How often one sentence of a PAWS pair passes as a rewording of the other."""

from __future__ import annotations

import csv
import sys
from collections import Counter
from pathlib import Path

from nightfold.curator.checks.support import Passage, unsupported


def main(data: Path) -> None:
    tally: Counter[tuple[str, bool]] = Counter()
    with (data / "paws" / "dev.tsv").open(encoding="utf-8") as source:
        for row in csv.DictReader(source, delimiter="\t", quoting=csv.QUOTE_NONE):
            why = unsupported(row["sentence2"], [Passage(row["sentence1"])])
            tally[row["label"], why is None] += 1
    for label, name in (("1", "Same meaning"), ("0", "Another meaning")):
        passed, total = tally[label, True], tally[label, True] + tally[label, False]
        print(f"{name}: {passed:,} of {total:,} pass ({passed / total:.0%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
