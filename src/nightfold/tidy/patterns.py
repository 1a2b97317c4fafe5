"""Move the status of a pattern in `patterns/` when its own record has earned that."""

from __future__ import annotations

import re
from collections.abc import Iterator

import msgspec

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.git import plumbing
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Citation, Rewrite
from nightfold.tidy.context import Context

COMMITS, MODULES, VIOLATIONS = 3, 2, 3

# Folders that hold modules, and those whose files only accompany a change to one.
_CONTAINERS = ("src", "lib", "app", "apps", "packages", "crates", "services", "internal", "pkg")
_COMPANIONS = ("test", "tests", "__tests__", "spec", "doc", "docs")


class _Field(msgspec.Struct, frozen=True):
    entry: Entry
    text: str  # as written, with its key
    value: str


def find(snapshot: Snapshot, context: Context) -> Iterator[Change]:
    paths = (p for p in snapshot.paths if p.startswith("patterns/") and snapshot.is_writable(p))
    for document in filter(None, map(snapshot.document, paths)):
        statuses = _fields(document, "status")
        was = {field.value.strip("\"'`* ").lower() for field in statuses}
        if not was or not was <= {"emerging", "established"}:
            continue
        if violations := _violations(document):
            yield _change(document, statuses, "quarantined", *violations)
        elif "established" not in was and (uses := _uses(document, context.project)):
            yield _change(document, statuses, "established", *uses)


def _fields(document: Document, key: str) -> list[_Field]:
    """Return a field wherever it stands: in the frontmatter, in a bold bullet, or in both."""
    name = key.replace("_", "[_ ]")
    value = r"[ \t]*+(?P<value>\[[^\]]*\]|(?:\n[ \t]*- .*)+|[^#\n]*)"
    forms = {Kind.FRONTMATTER: rf"(?m)^[ \t]*{name}:", Kind.ITEM: rf"\A\W+{name}(?:\*\*:|:\*\*)"}
    blocks = dict.fromkeys(filter(None, (document.frontmatter, *document.entries)))
    matches = (
        (b, re.search(forms[b.kind] + value, b.text, re.I)) for b in blocks if b.kind in forms
    )
    return [_Field(block, match[0].strip(), match["value"]) for block, match in matches if match]


def _violations(document: Document) -> tuple[_Field, str] | None:
    for field in _fields(document, "recurred_anti"):
        count = re.match(r"[\"']?(\d{1,9})", field.value)
        if count and int(count[1]) >= VIOLATIONS:
            return field, f"it was violated {count[1]} times"
    return None


def _uses(document: Document, project: Project | None) -> tuple[_Field, str] | None:
    """Only commits that the repository has count, each of them once."""
    for field in _fields(document, "verified_in_commits"):
        named = re.findall(r"\b[0-9a-f]{7,40}\b", field.value)
        if project is None or len(named) < COMMITS:
            continue
        commits = plumbing.log(project.root, "--raw", "--no-walk", "--ignore-missing", *named)
        paths = (touch.path for commit in commits for touch in commit.touches)
        modules = sorted(set(filter(None, map(_module, paths))))
        if len(commits) >= COMMITS and len(modules) >= MODULES:
            return field, f"{len(commits)} commits use it, in {' and '.join(modules[:MODULES])}"
    return None


def _module(path: str) -> str | None:
    folders = path.split("/")[:-1]
    if not folders or folders[0].startswith(".") or any(f in _COMPANIONS for f in folders):
        return None
    depth = next((n for n, name in enumerate(folders) if name not in _CONTAINERS), len(folders))
    return "/".join(folders[: depth + 1])


def _change(
    document: Document, statuses: list[_Field], status: str, ground: _Field, why: str
) -> Change:
    edits = [
        Rewrite(
            document.address(x.entry), x.text, re.sub("(?i)emerging|established", status, x.text)
        )
        for x in statuses
    ]
    citations = [Citation(document.path, ground.text)]
    reason = f"The pattern in {document.path} is {status}: {why}."
    return Change.of("reword", reason, edits, safe=False, text=edits[0].new, citations=citations)
