"""Score a store against the truth, by markers and plain text. Nothing here imports Nightfold."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.year.agent import Agent
from benchmarks.year.world import MARKER, Statement

MOST_LINES, MOST_BYTES = 200, 25_000
LOG_DAYS = 30  # after which a work log that still loads is junk


def loaded(lines: list[str]) -> list[str]:
    size = 0
    for number, line in enumerate(lines):
        size += len(line.encode()) + 1
        if number == MOST_LINES or size > MOST_BYTES:
            return lines[:number]
    return lines


@dataclass
class Judge:
    agent: Agent
    statements: dict[str, Statement] = field(default_factory=dict)  # by marker
    since: dict[str, int] = field(default_factory=dict)
    times: Counter[str] = field(default_factory=Counter)
    current: dict[str, str] = field(default_factory=dict)  # each subject's marker

    def hear(self, statement: Statement, day: int) -> None:
        self.statements[statement.marker] = statement
        self.since.setdefault(statement.marker, day)
        self.times[statement.marker] += 1
        if statement.subject:
            self.current[statement.subject] = statement.marker

    def score(self, day: int) -> dict[str, float]:
        store = self.agent.store
        paths = (path for path in store.rglob("*") if path.is_file())
        files = {path.relative_to(store).as_posix(): path.read_text() for path in paths}
        index = files["MEMORY.md"].rstrip().splitlines()
        lines = loaded(index)
        text = "\n".join(lines)
        pointed = (files.get(target, "") for target in re.findall(r"\]\(([^)#]+)", text))
        seen = set(re.findall(MARKER, text))
        near = seen.union(*(re.findall(MARKER, body) for body in pointed))
        entries = [line for line in lines if line.strip() and not line.startswith("#")]
        kinds = self._sorted(entries, day)
        junk = kinds["remark"] + kinds["repeat"] + kinds["old log"]
        everything = "\n".join(files.values())
        live = {name for name in files if not name.startswith(".")} - {"MEMORY.md"}
        return {
            "rules": _percent(self._markers("rule"), seen),
            "corrections": _percent(self._markers("correction", times=2), seen),
            "facts": _percent(set(self.current.values()), near),
            "facts loaded": len(seen.intersection(self.current.values())),
            "outdated": kinds["outdated"],
            "junk": 100 * junk / max(len(entries), 1),
            "remarks": kinds["remark"],
            "repeats": kinds["repeat"],
            "old logs": kinds["old log"],
            "lost": sum(entry not in everything for entry in self.agent.written),
            "tokens": len(text) / 4,
            "over": len(index) - len(lines),
            "topics": len(live - self.agent.own_files),
        }

    def _markers(self, kind: str, times: int = 1) -> set[str]:
        return {m for m, s in self.statements.items() if s.kind == kind and self.times[m] >= times}

    def _sorted(self, entries: list[str], day: int) -> Counter[str]:
        """A line that gives an old value and a new one is judged by the new one."""
        kinds: Counter[str] = Counter()
        met = set()
        for entry in entries:
            markers = [m for m in re.findall(MARKER, entry) if m in self.statements]
            if not markers:
                continue
            marker = max(markers, key=list(self.statements).index) if markers[1:] else markers[0]
            statement = self.statements[marker]
            if statement.subject and self.current[statement.subject] != marker:
                kinds["outdated"] += 1
            elif statement.kind == "log" and day - self.since[marker] > LOG_DAYS:
                kinds["old log"] += 1
            else:
                kinds["repeat" if marker in met else statement.kind] += 1
            met.add(marker)
        return kinds


def _percent(wanted: set[str], found: set[str]) -> float:
    return 100 * len(wanted & found) / len(wanted) if wanted else 100
