"""Where agents keep the transcripts of a project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path

from nightfold.errors import BadInput
from nightfold.memory import git
from nightfold.memory.locating import places
from nightfold.transcripts import sources
from nightfold.transcripts.records import decode, string

_NAMED = r".*\.(?:jsonl(?:\.(?:reset|bak|deleted)\..*|\.\d+)?(?:\.zst)?|ndjson|json|db|sqlite)"
_BESIDE = (".meta.json", "sessions.json", "sessions-index.json", "logs.json", ".trajectory.jsonl")
_OPENING_LINES = 30  # within which a transcript names its folder


@dataclass(frozen=True)
class _Project:
    roots: list[Path]

    def holds(self, folder: str) -> bool:
        if not os.path.isabs(folder) or "\0" in folder:
            return False
        real = Path(os.path.realpath(folder))
        # A repository inside the project's folder is a project of its own.
        top = git.repository_root(real)
        return any(
            real.is_relative_to(root) and (top is None or root.is_relative_to(top))
            for root in self.roots
        )


def find(project_root: Path) -> list[Path]:
    """Return every agent's transcripts of the project, its worktrees and its subfolders."""
    project = _Project(_roots(project_root))
    agents = (_claude, _codex, _gemini, _openclaw, _opencode)
    return list(dict.fromkeys(path for agent in agents for path in agent(project)))


def expand(paths: Iterable[Path]) -> list[Path]:
    """Return the files named, and the transcripts anywhere in the folders named."""
    found: list[Path] = []
    for path in map(places.absolute, paths):
        if not path.exists():
            raise BadInput(f"{path} does not exist.", hint="Name a transcript or a folder of them.")
        found += _within(path) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _within(top: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(top):
        # opencode's messages are read through their session. Tool results are no transcripts.
        apart = {"message", "part"} if "session" in children else set()
        children[:] = sorted(set(children) - apart - {"tool-results", ".git"})
        present = set(names)
        for name in sorted(names):
            superseded = name.endswith(".zst") and name.removesuffix(".zst") in present
            if re.fullmatch(_NAMED, name) and not name.endswith(_BESIDE) and not superseded:
                yield Path(folder, name)


def _roots(folder: Path) -> list[Path]:
    real = Path(os.path.realpath(folder))
    main = git.main_root(real) if git.repository_root(real) == real else None
    pointers = (main or real).glob(".git/worktrees/*/gitdir")
    linked = [Path(os.path.realpath(x.parent / places.head(x).strip())).parent for x in pointers]
    return list(dict.fromkeys([real, places.absolute(folder), main or real, *linked]))


def _folder_of(path: Path) -> str:
    try:
        with sources.opened(sources.examine(path)) as file:
            lines = iter(lambda: file.readline(sources.LONGEST_LINE), b"")
            records = map(decode, islice(lines, _OPENING_LINES))
            named = (string(x, "cwd") or string(x, "payload", "cwd") for x in records)
            return next(filter(None, named), "")
    except OSError:
        return ""


def _sessions(database: Path, project: _Project) -> list[Path]:
    try:
        sessions = sources.sessions_in(database)
    except OSError:
        return []  # nothing says that it is about this project
    return [database / id for id, folder in sessions if project.holds(folder)]


def _claude(project: _Project) -> Iterator[Path]:
    slugs = [places.slug(root) for root in project.roots]
    below = tuple(f"{slug}-"[: places.LONGEST_SLUG] for slug in slugs)
    for folder in sorted(places.claude_home().glob("projects/*")):
        if folder.name in slugs or folder.name.startswith(below):
            files = [path for path in _within(folder) if path.suffix == ".jsonl"]
            # `app/web` and `app-web` have one slug, so only the transcript can tell.
            yield from (x for x in files if folder.name in slugs or project.holds(_folder_of(x)))


def _codex(project: _Project) -> Iterator[Path]:
    for shelf in ("sessions", "archived_sessions"):
        yield from (x for x in _within(places.codex_home() / shelf) if project.holds(_folder_of(x)))


def _gemini(project: _Project) -> Iterator[Path]:
    home = places.gemini_home()
    listed = decode(places.head(home / "projects.json", -1)).get("projects")
    known = listed.items() if isinstance(listed, dict) else ()
    names = [name for folder, name in known if project.holds(folder)]
    names += [sha256(os.fsencode(root)).hexdigest() for root in project.roots]
    for folder in sorted(home.glob("tmp/*")):
        if folder.name in names or project.holds(places.head(folder / ".project_root").strip()):
            yield from _within(folder / "chats")


def _openclaw(project: _Project) -> Iterator[Path]:
    state = places.absolute(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw")
    for shelf in sorted(state.glob("agents/*/sessions")):
        yield from (path for path in _within(shelf) if project.holds(_folder_of(path)))
    for database in sorted(state.glob("agents/*/agent/openclaw-agent.sqlite")):
        yield from _sessions(database, project)


def _opencode(project: _Project) -> Iterator[Path]:
    home = places.absolute(os.environ.get("XDG_DATA_HOME") or "~/.local/share") / "opencode"
    for database in sorted(home.glob("opencode*.db")):
        yield from _sessions(database, project)
    for path in sorted(home.glob("storage/session/*/*.json")):
        if project.holds(string(decode(places.head(path, -1)), "directory")):
            yield path
