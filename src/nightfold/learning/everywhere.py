"""Lessons that hold in several projects, and so belong in the user's global memory."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cache
from itertools import combinations
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nightfold.learning.instincts.fixes import SOURCE
from nightfold.learning.instincts.strength import confidence, lessons, stands
from nightfold.memory import git
from nightfold.memory.git import plumbing
from nightfold.memory.locating import places
from nightfold.memory.store import Store

if TYPE_CHECKING:
    from nightfold.insights.insight import Insight
    from nightfold.ledger import Ledger

SURE = 0.8


def global_lessons(ledger: Ledger, today: date) -> list[Insight]:
    """Return what stands at 0.8 in two distinct projects, each with the sightings of them all."""
    sure = [x for x in lessons(ledger, scope="project") if stands(x)]
    names = cache(lambda project: set(_names(project)))
    return [
        _joined(group)
        for group in _alike([x for x in sure if confidence(x, today) >= SURE])
        if any(names(a.project).isdisjoint(names(b.project)) for a, b in combinations(group, 2))
    ]


def is_global(store: Store) -> bool:
    """Whether an agent reads the store in every project."""
    claude, codex = places.claude_home(), places.codex_home()
    homes = (
        claude / "CLAUDE.md",
        claude / "memory",
        codex / "AGENTS.md",
        codex / "AGENTS.override.md",
        codex / "memories",
        places.gemini_home() / "GEMINI.md",
        places.hermes_home() / "memories",
        *places.openclaw_workspaces()[:1],
    )
    return os.path.realpath(store.path) in map(os.path.realpath, homes)


def _names(root: Path | str) -> list[str]:
    """A shallow clone lacks the first commit, so it meets a full one only by their remote."""
    folder = Path(root)
    if not (folder.is_absolute() or isinstance(root, Path)) or not git.repository_root(folder):
        return [str(root)]

    def ask(*arguments: str) -> str:
        return os.fsdecode(plumbing.ask(folder, *arguments)).strip()

    is_whole = ask("rev-parse", "--is-shallow-repository") == "false"
    first = ask("rev-list", "--max-parents=0", "--first-parent", "HEAD") if is_whole else ""
    remote = _address(ask("config", "--get", "remote.origin.url"))
    return list(filter(None, (first, remote, str(git.main_root(folder)))))


def _address(url: str) -> str:
    """Spell a remote alike over SSH and HTTPS, and without credentials."""
    bare = re.sub(r"^(?:[\w+]+://)?(?:[^/]*@)?", "", url).rstrip("/").removesuffix(".git")
    return bare if bare.startswith("/") else re.sub(r":(?:\d+/)?", "/", bare, count=1).lower()


def _alike(sure: Sequence[Insight]) -> list[list[Insight]]:
    """Group one owner's lessons by what they say. Commands must agree to the letter."""
    from nightfold.insights.matching import Wording, repeats

    groups: dict[str, list[Insight]] = {}
    by_term: defaultdict[tuple[str, str], list[Insight]] = defaultdict(list)
    for lesson in sure:
        wording = Wording(lesson.title)
        terms = [lesson.title] if lesson.source == SOURCE else wording.terms
        near = {x.id: x for term in terms for x in by_term[lesson.owner, term][:50]}
        first = next((x for x in near.values() if repeats(wording, Wording(x.title))), lesson)
        groups.setdefault(first.id, []).append(lesson)
        for term in terms if first is lesson else ():
            by_term[lesson.owner, term].append(lesson)
    return list(groups.values())


def _joined(group: Sequence[Insight]) -> Insight:
    """It keeps the oldest one's id, so that `why` finds it, and is new to the global store."""
    sightings = sorted((seen for x in group for seen in x.sightings), key=attrgetter("at"))
    return replace(
        group[0],
        scope="user",
        project="",
        status="reconciled",
        promoted_at=None,
        vouched=any(lesson.vouched for lesson in group),
        sightings=tuple(sightings),
    )
