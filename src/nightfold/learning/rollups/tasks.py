"""The harness's task ledger: `- [x] T-7 | completed: 2026-06-02`, with a `summary:` under it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from nightfold.insights.signals import moment
from nightfold.learning.records.record import mark_of
from nightfold.memory.markdown import parse

LEDGER = "tasks/TASKS.md"
STATES = {"x": "done", "!": "failed", "b": "blocked", "s": "skipped", "~": "started", " ": "opened"}


class Task(NamedTuple):
    day: date  # on which it reached its state
    state: str
    name: str
    summary: str


def tasks_of(root: Path) -> Iterator[Task]:
    if not mark_of(root / LEDGER):
        return
    # Parsed, so that the example in the ledger's own code block is no task.
    source = (root / LEDGER).read_text(encoding="utf-8-sig", errors="replace").encode()
    for entry in parse(LEDGER, source).entries:
        if head := re.match(r"\s*[-*] \[([x!bs~ ])\] +([^|\n]+)\|", entry.text, re.IGNORECASE):
            state = STATES[head[1].lower()]
            summary = re.search(r"(?m)^\s*summary: *(.*)", entry.text)
            if day := _day(entry.text, state):
                yield Task(day, state, head[2].strip(), summary[1] if summary else "")


def _day(text: str, state: str) -> date | None:
    # Formatters turn `last_touched` into `last*touched`.
    stamps = dict(re.findall(r"(completed|touched|created): *(\d{4}-\d\d-\d\d)", text))
    keys = ("created",) if state == "opened" else ("completed", "touched", "created")
    at = moment(next(filter(None, map(stamps.get, keys)), ""))
    return at.date() if at else None
