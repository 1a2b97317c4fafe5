"""Find stores whose project folder is gone, and the project that each most likely became."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nightfold.errors import BadInput
from nightfold.memory import git
from nightfold.memory.locating import places
from nightfold.memory.store import Store

CONVINCING = 2.0  # of `_likeness`
MOST_PATHS = 60  # of those that a store mentions, this many are looked for


@dataclass(frozen=True, slots=True)
class Stranded:
    store: Store
    former: Path | None  # the project's old folder, where something still spells it out
    project: Path | None  # `None` if no live project is convincing, or two are equally so
    heir: Path | None  # where the same agent keeps that project's memory; it may not exist yet


def stranded_among(stores: Iterable[Store]) -> list[Stranded]:
    orphans = [store for store in stores if places.is_stranded(store.reached_by or store.path)]
    projects = places.known_projects() if orphans else []
    return [_matched(store, projects) for store in orphans]


def _matched(store: Store, projects: Sequence[Path]) -> Stranded:
    place = store.reached_by or store.path
    former, mentioned = places.former_project(place), _mentioned(store)
    slug = places.slug(former) if former else place.parent.name
    scores = {project: _likeness(slug, former, mentioned, project) for project in projects}
    best = max([CONVINCING, *scores.values()])
    winners = [project for project, score in scores.items() if score == best]
    if len(winners) != 1:
        return Stranded(store, former, None, None)
    return Stranded(store, former, winners[0], places.counterpart(place, winners[0]))


def _likeness(slug: str, former: Path | None, mentioned: Sequence[str], project: Path) -> float:
    """A worktree decides. Else a name or the paths suffice, unless the paths speak against it."""
    own = places.slug(project)
    if _was_worktree(slug, former, project):
        return 10 + len(project.parts)  # of nested repositories, the innermost
    if former.name == project.name if former else slug.endswith("-" + places.slug(project.name)):
        score = 2.0
    else:
        score = float(slug.startswith(own + "-") or own.startswith(slug + "-"))
    found = sum(os.path.exists(project / path) for path in mentioned)
    if found >= 2 or score:
        score += 4 * found / max(len(mentioned), 2)
    return score - (len(mentioned) >= 3 and not found)


def _was_worktree(slug: str, former: Path | None, project: Path) -> bool:
    if git.repository_root(project) != project:
        return False
    # Git remembers a worktree that was deleted by hand, until it is pruned.
    pointers = (places.head(file).strip() for file in project.glob(".git/worktrees/*/gitdir"))
    if any(places.slug(Path(pointer).parent) == slug for pointer in pointers):
        return True
    beneath = re.escape(places.slug(project)) + r"-+(?:[a-z]+-)?worktrees?-"
    return bool(former and former.is_relative_to(project)) or bool(re.match(beneath, slug))


def _mentioned(store: Store) -> list[str]:
    """Return the relative paths of code that the store names. A bare file name tells too little."""
    try:
        sources = store.snapshot().files.values()
    except BadInput:
        return []
    path = re.compile(rb"(?<![\w./~:-])(?:[\w-]++/)++[\w-]++(?:\.[a-z]{1,6})++\b")
    found = dict.fromkeys(name.decode() for source in sources for name in path.findall(source))
    return [name for name in found if not name.endswith(".md")][:MOST_PATHS]
