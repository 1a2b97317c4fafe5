"""Where agents keep their stores on this machine, and which project each is about."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from glob import escape, glob
from pathlib import Path
from typing import Any

import msgspec

from nightfold.memory import git

LONGEST_SLUG = 200

# Stores that a project holds, the likeliest to be meant first.
_IN_PROJECT = (
    ".claude/memory",
    ".agents/memory",
    "memory-bank",
    ".serena/memories",
    ".claude/agent-memory/*",
    ".claude/agent-memory-local/*",
)
_INSTRUCTIONS = (
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
    ".clinerules",
    ".claude/rules",
    ".cursor/rules",
    ".windsurf/rules",
)
_DECISIONS = ("doc*/adr", "doc*/adrs", "doc*/decisions", "doc*/architecture/adr", "adr")


def claude_home() -> Path:
    return _from_environment("CLAUDE_CONFIG_DIR", "~/.claude")


def codex_home() -> Path:
    return _from_environment("CODEX_HOME", "~/.codex")


def gemini_home() -> Path:
    return _from_environment("GEMINI_CLI_HOME", "~") / ".gemini"


def hermes_home() -> Path:
    return _from_environment("HERMES_HOME", "~/.hermes")


def openclaw_workspaces() -> list[Path]:
    state = _from_environment("OPENCLAW_STATE_DIR", "~/.openclaw")
    # The file is JSON5, and each agent in it may have a workspace.
    named = re.findall(r"""\bworkspace["']?\s*:\s*["'](.+?)["']""", head(state / "openclaw.json"))
    default = _from_environment("OPENCLAW_WORKSPACE_DIR", str(state / "workspace"))
    return [default, *map(absolute, named), *_matching(state, "workspace-*")]


def homes() -> dict[str, list[Path]]:
    """Return the folders that each `{name}` in layouts.toml stands for."""
    here = absolute(".")
    return {
        "claude": [claude_home()],
        "codex": [codex_home()],
        "hermes": [hermes_home()],
        "openclaw": openclaw_workspaces(),
        "relocated": _relocated(here, git.repository_root(here) or here),
    }


def slug(project: Path | str) -> str:
    """Return the name of Claude Code's folder for a project."""
    name = _dashed(str(project))
    if len(name) <= LONGEST_SLUG:
        return name
    checksum = 0
    for (unit,) in struct.iter_unpack("<H", str(project).encode("utf-16-le", "surrogatepass")):
        checksum = (31 * checksum + unit) % 2**32
    checksum, digits = min(checksum, 2**32 - checksum), ""  # its size as a signed number
    while checksum or not digits:
        checksum, digit = divmod(checksum, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:LONGEST_SLUG]}-{digits}"


def of_project(folder: Path) -> Iterator[Path]:
    """Yield where the stores of the project at or above `folder` may be, the likeliest first."""
    folder = Path(os.path.realpath(folder))
    lineage = [folder, *folder.parents]
    # Outside a repository nothing marks the top, but the home folder is no project's.
    top = git.repository_root(folder)
    below_home = [
        above for above in lineage[:-1] if not absolute("~").resolve().is_relative_to(above)
    ]
    roots = lineage[: lineage.index(top) + 1] if top else below_home or [folder]
    main = git.main_root(folder)

    yield from _relocated(*roots, main or folder)[:1]
    if os.environ.get("CLAUDE_CONFIG_DIR") and (
        name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    ):
        yield claude_home() / "projects" / name / "memory"
    for root in [main] if main else roots:
        yield claude_home() / "projects" / slug(root) / "memory"
    gemini = _gemini_projects()
    for root in dict.fromkeys([*roots, main or folder]):
        yield from _matching(root, *_IN_PROJECT)
        if root in gemini:
            yield gemini[root]
        yield from (index.parent for index in _matching(root, "MEMORY.md", "memory/MEMORY.md"))
    yield from _matching(top or folder, *_DECISIONS)


def instructions(project: Path) -> list[Path]:
    """Return the files and folders in which people tell agents how to work on a project."""
    return _matching(project, *_INSTRUCTIONS)


def on_machine() -> Iterator[Path]:
    """Yield where stores may be: under each agent's home, and in the projects that they know."""
    claude = _matching(claude_home(), "projects/*")
    yield from (folder / "memory" for folder in claude)
    yield from _matching(claude_home(), "agent-memory/*", "memory")
    yield from _matching(gemini_home(), "tmp/*/memory")
    yield from _matching(hermes_home(), "memories", "profiles/*/memories")
    yield codex_home() / "memories"
    yield from openclaw_workspaces()
    for project in _projects():
        yield from of_project(project)


def beside_transcripts(project: Path | None = None) -> list[Path]:
    """Return where Claude Code would keep the memory of this project, or of each that it ran in."""
    folders = _matching(claude_home(), f"projects/{slug(project) if project else '*'}")
    return list(filter(has_transcripts, (folder / "memory" for folder in folders)))


def has_transcripts(store: Path) -> bool:
    return _is_claudes(store) and bool(_matching(store.parent, "*.jsonl"))


def is_remembered_at(project: Path, store: Path) -> bool:
    """Whether Claude Code loads the project's memory from `store`: not a worktree's, nor moved."""
    return os.path.realpath(next(of_project(project))) == os.path.realpath(store)


def known_projects() -> list[Path]:
    """Return the current project and those that agents have worked on, if they still exist."""
    roots = (git.main_root(path) or path.resolve() for path in filter(os.path.isdir, _projects()))
    home = absolute("~").resolve()
    return [root for root in dict.fromkeys(roots) if not home.is_relative_to(root)]


def project_of(store: Path) -> Path | None:
    """Return the project that a store under an agent's home is about, if it still exists."""
    if _is_claudes(store):
        return _claude_project(store.parent)
    for project, folder in _gemini_projects().items():
        if os.path.realpath(folder) == os.path.realpath(store) and os.path.isdir(project):
            return project
    return None


def former_project(store: Path) -> Path | None:
    """Return the folder that an agent last knew a store's project by, whether or not it exists."""
    if _is_claudes(store):
        folders = list(_working_folders(store.parent))
        named = (x for cwd in folders for x in (cwd, *cwd.parents) if slug(x) == store.parent.name)
        return next(named, folders[0] if folders else None)
    real = os.path.realpath(store)
    listed = [path for path, at in _gemini_projects().items() if os.path.realpath(at) == real]
    marked = head(store.parent / ".project_root").strip()
    return listed[0] if listed else Path(marked) if marked else None


def is_stranded(store: Path) -> bool:
    """Whether the store is filed under a project folder that no longer exists."""
    if not is_under_agent_home(store):
        return False
    if former := former_project(store):
        return not os.path.isdir(former)
    is_slug = _is_claudes(store) and re.match(r"-|[A-Za-z]--", store.parent.name)
    return bool(is_slug) and not _folders_named(store.parent.name)


def is_under_agent_home(store: Path) -> bool:
    """Whether it is where Claude Code or Gemini CLI keeps the memory of one project."""
    shelves = (claude_home() / "projects", gemini_home() / "tmp")
    return store.name == "memory" and store.parent.parent.resolve() in map(Path.resolve, shelves)


def counterpart(store: Path, project: Path) -> Path | None:
    """Return where the agent that wrote `store` keeps the memory of `project`."""
    if _is_claudes(store):
        return claude_home() / "projects" / slug(project) / "memory"
    return _gemini_projects().get(project)


def absolute(path: Path | str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def head(path: Path, characters: int = 65_536) -> str:
    """Return the start of a text file, or nothing if it cannot be read."""
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        return ""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(characters)
    except OSError:
        return ""


def _from_environment(variable: str, default: str) -> Path:
    return absolute(os.environ.get(variable) or default)


def _matching(folder: Path, *patterns: str) -> list[Path]:
    return [Path(x) for p in patterns for x in sorted(glob(os.path.join(escape(str(folder)), p)))]


def _field(text: str, key: str) -> Any:
    """Another program's file may be in any state: what cannot be read counts as unset."""
    try:
        return msgspec.json.decode(text, type=dict[str, Any]).get(key)
    except msgspec.DecodeError:
        return None


def _relocated(*roots: Path) -> list[Path]:
    """Return each `autoMemoryDirectory` that is set, the one that wins first."""
    names = ("settings.local.json", "settings.json")
    files = [root / ".claude" / name for root in dict.fromkeys(roots) for name in names]
    files.append(claude_home() / "settings.json")
    values = [_field(head(file, -1), "autoMemoryDirectory") for file in files]
    paths = [Path(os.path.expanduser(value)) for value in values if isinstance(value, str)]
    return [path for path in paths if path.is_absolute()]


def _gemini_projects() -> dict[Path, Path]:
    projects = _field(head(gemini_home() / "projects.json", -1), "projects")
    if not isinstance(projects, dict):
        return {}
    return {Path(path): gemini_home() / f"tmp/{name}/memory" for path, name in projects.items()}


def _dashed(text: str) -> str:
    """JavaScript replaces UTF-16 units, so a character beyond that range gives two dashes."""
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", text)


def _claude_project(folder: Path) -> Path | None:
    """A slug cannot be reversed, so ask the transcripts beside it, then the file system."""
    if cwd := next(filter(os.path.isdir, _working_folders(folder)), None):
        return git.main_root(cwd) or cwd
    found = _folders_named(folder.name)
    return found[0] if len(found) == 1 else None


def _projects() -> list[Path]:
    claude = map(_claude_project, _matching(claude_home(), "projects/*"))
    return list(dict.fromkeys(filter(None, [absolute("."), *claude, *_gemini_projects()])))


def _is_claudes(store: Path) -> bool:
    return store.name == "memory" and store.parent.parent.name == "projects"


def _working_folders(folder: Path) -> Iterator[Path]:
    for transcript in _matching(folder, "*.jsonl")[:3]:
        for line in head(transcript).split("\n"):
            if isinstance(cwd := _field(line, "cwd"), str) and cwd:
                yield Path(cwd)


def _folders_named(wanted: str) -> list[Path]:
    return list(_spelled(Path(f"{wanted[:1]}:\\" if os.name == "nt" else "/"), wanted))


def _spelled(folder: Path, wanted: str) -> Iterator[Path]:
    """Yield the folders at or below `folder` whose slug is `wanted`."""
    if slug(folder) == wanted and os.path.isdir(folder):
        yield folder
    elif wanted.startswith(_dashed(os.path.join(folder, ""))):
        try:
            names = os.listdir(folder)
        except OSError:
            return
        for name in names:
            yield from _spelled(folder / name, wanted)
