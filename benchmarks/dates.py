"""How many relative dates a dream rewrites, and how many of those are right.

Usage: python benchmarks/dates.py DATA [--show]

DATA/dates holds DateParser.json and DatePeriodParser.json, the English cases of Microsoft's
Recognizers-Text, labelled by its contributors. Each becomes an entry under a heading with its day.
"""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from nightfold.memory.layouts import Layout
from nightfold.memory.snapshot import Snapshot
from nightfold.planning import propose
from nightfold.tidy import dates
from nightfold.tidy.context import Context

# Which cases count is decided by these words alone, and not by what Nightfold can read.
POINTS_FROM_NOW = (
    r"\b(?:today|tomorrow|tmrw|yesterday|now|ago|hence|this|next|last|past|previous|current"
    r"|coming|upcoming)\b"
)
HAS_ITS_OWN_ANCHOR = r"\blast \w+ of (?!this|next|last)"  # "the last week of July"
# These are labelled with a day, and written as the week, month or year that holds it.
COUNTED = r"(?:week|month|year)s? (?:ago|from now)"
STAMP = r"(week of |weekend of )?(?:Q([1-4]) )?\b(\d{4})(?:-(\d\d)(?:-(\d\d))?)?\b"


def rewritten(sentence: str, day: str) -> str | None:
    source = f"# Notes\n\n## {day}\n\n- {sentence.strip()}\n".encode()
    snapshot, now = Snapshot(Layout(name="folder"), {"notes.md": source}), datetime(2030, 1, 1)
    changes = propose(snapshot, Context(now.date()), now, passes=[dates.find]).changes
    return changes[0].text if changes else None


def timex(week: str, quarter: str, year: str, month: str, day: str) -> str:
    """Spell one of our dates as the labels do."""
    if week and day:
        iso = date(int(year), int(month), int(day)).isocalendar()
        return f"{iso.year}-W{iso.week:02}" + "-WE" * ("weekend" in week)
    if quarter:
        first = date(int(year), 3 * int(quarter) - 2, 1)
        return f"({first},{(first + timedelta(92)).replace(day=1)},P3M)"
    return "-".join(filter(None, (year, month, day)))


def is_right(before: str, after: str, label: dict[str, Any]) -> bool:
    """Each new date has to be the labelled one, or an end of the labelled range."""
    new = [s for s in re.findall(STAMP, after) if s not in re.findall(STAMP, before)]
    accepted = {label["Timex"], label.get("FutureResolution", {}).get("date")}
    if label["Timex"].startswith("("):
        accepted |= set(label["Timex"].strip("()").split(",")[:2])
    if re.search(r"(?:first|second|third|fourth) week of \d", after):  # the week stays in words
        accepted.add(label["Timex"].partition("-W")[0])
    if len(label["Timex"]) == len("2026-03-04") and re.search(COUNTED, before):
        day = date.fromisoformat(label["Timex"]).isocalendar()
        accepted |= {f"{day.year}-W{day.week:02}", label["Timex"][:7], label["Timex"][:4]}
    return bool(new) and all(timex(*stamp) in accepted for stamp in new)


def main(data: Path, *, show: bool) -> None:
    tally: Counter[str] = Counter()
    for name in ("DateParser.json", "DatePeriodParser.json"):
        for case in json.loads((data / "dates" / name).read_text(encoding="utf-8-sig")):
            if not case["Results"] or "Context" not in case:
                continue
            result, sentence = case["Results"][0], case["Input"]
            phrase = result["Text"].lower()
            counts = re.search(POINTS_FROM_NOW, phrase) and not re.search(
                HAS_ITS_OWN_ANCHOR, phrase
            )
            after = rewritten(sentence, case["Context"]["ReferenceDateTime"][:10])
            verdict = "left"
            if after:
                verdict = "right" if is_right(sentence, after, result["Value"]) else "wrong"
            tally[verdict if counts else f"other {verdict}"] += 1
            tally["coarser"] += verdict == "right" and bool(re.search(COUNTED, sentence))
            if show and (counts or after):
                print(verdict, sentence, after or "", result["Value"]["Timex"], sep=" | ")
    done = tally["right"] + tally["wrong"]
    total, others = done + tally["left"], tally["other right"] + tally["other wrong"]
    print(f"Relative cases rewritten: {done} of {total} ({done / total:.1%})")
    print(f"Right: {tally['right']} of {done} ({tally['right'] / max(done, 1):.1%})")
    print(f"  of which as the period that holds a labelled day: {tally['coarser']}")
    print(f"Other cases rewritten: {others} of {others + tally['other left']}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), show="--show" in sys.argv)
