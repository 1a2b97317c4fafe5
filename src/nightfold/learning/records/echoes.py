"""An agent that repeats its memory has learned nothing."""

from __future__ import annotations

import re
from functools import cached_property

from nightfold.learning.records.record import Remark
from nightfold.memory.entries import SOURCE
from nightfold.memory.snapshot import Snapshot

RUN = 5  # words in a row that are looked up together
SHARED = 0.6  # of a remark's runs

_CITES_MEMORY = (
    r"(?i)\b(?:per|from|in|according to|checked|read|re-?read|loaded) (?:my |the |our )?"
    r"(?:memory\b(?! [a-z])|`?(?:MEMORY|CLAUDE|AGENTS|GEMINI|USER|SOUL)\.md)"
    r"|\b(?:memory|(?:MEMORY|CLAUDE|AGENTS)\.md`?) (?:says|states|notes)\b|根据记忆"
)


class Echoes:
    """The remarks that cite or copy live memory, or anything that Nightfold wrote."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __contains__(self, remark: Remark) -> bool:
        if SOURCE.search(remark.quote) or re.search(_CITES_MEMORY, remark.quote):
            return True
        words = _words(remark.statement)
        runs = [words[start : start + RUN] for start in range(max(len(words) - RUN, 0) + 1)]
        return sum(f" {' '.join(run)} " in self._memory for run in runs) >= SHARED * len(runs)

    @cached_property
    def _memory(self) -> str:
        snapshot = self._snapshot
        paths = (path for path in snapshot.paths if not snapshot.layout.is_log(path))
        text = b"\n".join(snapshot.files[path] for path in paths).decode(errors="replace")
        return f" {' '.join(_words(text))} "


def _words(text: str) -> list[str]:
    """In scripts without spaces, each character is a word."""
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.casefold())
