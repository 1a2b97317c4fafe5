"""Who wrote a line of a page, and when, as far as git knows."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from nightfold.memory.git import plumbing
from nightfold.schedule.nights import night_of
from nightfold.settings import Hours
from nightfold.wiki.pages import Line

_BLAME = r"(?m)\A(?!0{40})\w+ .*\nauthor (.*)\nauthor-mail <([^@>]*).*\nauthor-time (\d+)$"


@dataclass(frozen=True)
class Witnesses:
    root: Path
    hours: Hours | None

    def is_second_sighting(self, line: Line, author: str, nights: set[date]) -> bool:
        """Whether someone else stated the line, on another night. Uncommitted text is nobody's."""
        where = ("-L", f"{line.number},+1", "--", line.entry.path)
        blame = plumbing.ask(self.root, "blame", "--porcelain", "--no-textconv", "-w", *where)
        found = re.match(_BLAME, blame.decode(errors="replace"))
        if not found or self._name(author) in ("", found[1].casefold(), found[2].casefold()):
            return False
        night = line.day or night_of(datetime.fromtimestamp(int(found[3]), UTC), self.hours)
        return bool(nights - {night})

    def _name(self, author: str) -> str:
        """An insight with no author is that of the person at this machine."""
        if author == "unknown":
            author = plumbing.ask(self.root, "config", "user.name").decode(errors="replace")
        return author.strip().casefold()
