"""The five ways to keep a store. Each has a night, and a morning that follows the late edits."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from benchmarks.year.agent import Agent
from benchmarks.year.judge import loaded
from benchmarks.year.world import Day
from nightfold.dream import dream
from nightfold.memory.store import open_store
from nightfold.proposals import adopt

NAMES = ("nothing", "evict", "sleepsweet", "safe", "everything")


@dataclass
class Nothing:
    agent: Agent

    def night(self, day: Day, transcript: Path) -> dict[str, float]:
        """Return what there is to review."""
        return {}

    def morning(self, day: Day) -> None:
        pass


class Evict(Nothing):
    def morning(self, day: Day) -> None:
        lines = self.agent.index.read_text().splitlines()
        while len(loaded(lines)) < len(lines):
            lines.remove(min((line for line in lines if line.startswith("- ")), key=self._day))
        self.agent.index.write_text("\n".join(lines) + "\n")

    def _day(self, line: str) -> int:
        """A pointer is as old as the entry in its file."""
        name = line.partition("](")[2].partition(")")[0]
        text = (self.agent.store / name).read_text().splitlines()[-1] if name else line[2:]
        return self.agent.written[text]


@dataclass
class Sleepsweet(Nothing):
    command: Path
    every: int

    def morning(self, day: Day) -> None:
        if day.number % self.every:
            return
        done = subprocess.run(
            [self.command, "run", "--yes"],
            cwd=self.agent.project,
            env={"HOME": str(self.agent.home), "PATH": os.defpath},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode > 1 or "Traceback" in done.stderr:
            raise RuntimeError(f"sleepsweet failed:\n{done.stderr}")


@dataclass
class Nightfold(Nothing):
    everything: bool
    shown: set[str] = field(default_factory=set)
    has_changes: bool = False

    def night(self, day: Day, transcript: Path) -> dict[str, float]:
        store, now = open_store(self.agent.store), day.morning + timedelta(hours=17)
        # A scheduled dream that adopts safe changes replaces yesterday's proposal, too.
        proposal = dream(store, transcripts=[transcript], replace_pending=True, now=now).proposal
        self.has_changes = bool(proposal.open_changes if self.everything else proposal.approved)
        waiting = {change.id for change in proposal.open_changes if not change.safe}
        new = waiting - self.shown
        self.shown |= waiting
        return {"review": len(waiting), "new": len(new), "findings": len(proposal.findings)}

    def morning(self, day: Day) -> None:
        if self.has_changes:
            now = day.morning + timedelta(hours=22)
            adopt(open_store(self.agent.store), everything=self.everything, now=now)
