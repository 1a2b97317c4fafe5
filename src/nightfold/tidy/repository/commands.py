"""Report package scripts and make targets that memory names and a commit removed."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from nightfold.memory.entries import Entry, Kind
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Finding
from nightfold.tidy.repository.tense import entries_with, is_history, knows_it_is_gone

_MANIFESTS = {"script": ("package.json",), "target": ("Makefile", "makefile", "GNUmakefile")}
_COMMAND = (
    r"\b(?:(?P<runs>(?:npm|pnpm|yarn|bun) run(?:-script)?)|pnpm|yarn|(?P<make>make)(?: -j ?\d*)?)"
    r" (?P<name>\w(?:[\w:.-]*\w)?)(?![\w=/*<{]|[:.-][\w*<{])"
)
_BUILT_IN = r"i|install|add|remove|up|update|upgrade|exec|dlx|run|init|create|audit|why|workspaces?"
_TARGETS = r"(?m)^(?!\.PHONY)([^\s:=#][^:=#\n]*+)::?(?![:=])"

Task = tuple[str, str]  # "script" or "target", and its name


class _Package(msgspec.Struct):
    scripts: dict[str, object] = {}


def find(snapshot: Snapshot, project: Project) -> Iterator[Finding]:
    named = _named(snapshot)
    kinds = {kind for kind, _ in named}
    manifests = [path for kind in sorted(kinds) for path in _MANIFESTS[kind]]
    missing = named.keys() - _defined(project, manifests)
    if not missing:
        return
    # In a workspace, or through an include, any manifest may be the one that is meant.
    missing -= _defined(project, filter(_kind, project.repository.files))
    for commit, path, text in project.repository.past(manifests) if missing else ():
        for task in sorted(missing & _tasks(path, text)):
            missing.remove(task)
            entries = [snapshot.address(e) for e in named[task] if not is_history(snapshot, e)]
            if entries:
                message = (
                    f"{path} has had no {task[0]} `{task[1]}` since {commit.label}. "
                    "Correct or remove the command."
                )
                yield Finding.of("stale", message, entries, about=" ".join(task))


def _named(snapshot: Snapshot) -> dict[Task, dict[Entry, None]]:
    named: defaultdict[Task, dict[Entry, None]] = defaultdict(dict)
    for entry in entries_with(snapshot, b"npm ", b"yarn ", b"bun ", b"make "):
        if not any(sign in entry.text for sign in ("npm ", "yarn ", "bun ", "make ")):
            continue
        for match in re.finditer(_COMMAND, entry.text):
            if _is_command(entry, match) and not knows_it_is_gone(entry, *match.span()):
                named["target" if match["make"] else "script", match["name"]][entry] = None
    return named


def _is_command(entry: Entry, match: re.Match[str]) -> bool:
    """Outside code, "make sure" and "pnpm workspaces" are prose."""
    in_code = entry.kind is Kind.CODE or entry.text.count("`", 0, match.start()) % 2 == 1
    is_task = match["make"] or not re.fullmatch(_BUILT_IN, match["name"])
    return bool(match["runs"] or (in_code and is_task))


def _defined(project: Project, paths: Iterable[str]) -> set[Task]:
    found: set[Task] = set()
    for path in filter(lambda path: (project.root / path).is_file(), paths):
        with contextlib.suppress(OSError):
            found |= _tasks(path, (project.root / path).read_text("utf-8-sig", errors="replace"))
    return found


def _kind(path: str) -> str | None:
    name = "Makefile" if path.endswith(".mk") else posixpath.basename(path)
    return next((kind for kind, names in _MANIFESTS.items() if name in names), None)


def _tasks(path: str, text: str) -> set[Task]:
    if _kind(path) == "target":
        return {("target", name) for rule in re.findall(_TARGETS, text) for name in rule.split()}
    try:
        names = list(msgspec.json.decode(text, type=_Package).scripts)
    except msgspec.DecodeError:  # in mid-edit, its scripts are still there
        names = re.findall(r'"([^"\n]+)"\s*:', text)
    return {("script", name) for name in names}
