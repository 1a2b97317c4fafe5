"""Tell the notes of a store from its other files, which need no pointer."""

from __future__ import annotations

import posixpath
import re

from nightfold.memory.entries import Document, Kind
from nightfold.memory.frontmatter import fields
from nightfold.memory.links import is_pointer
from nightfold.memory.snapshot import Snapshot

FEW_SETTINGS = 12  # entries; a longer file is about settings, and does not hold them
HEAD = 3  # blocks in which a file says what it is

_TEMPLATE = r"(?:^|/)[_.]?templates?/|(?:^|[/_. -])(?:template|tmpl)\.\w+$|(?:^|/)_?template[_.-]"
_SET_ASIDE = r"(?:^|/)_?(?:archived?|archives|backups?|trash)/|[._-](?:bak|backup|orig)\.\w+$"
_CONFIGURATION = r"(?:^|/)config/|(?:^|[/.])(?:config|settings)\.\w+$|(?:^|/)skill\.md$"
_CONFLICT = (
    r"sync-conflict|conflicted[ _]copy|[(\[]conflict|_conflict-\d|konflikt[ -]?kopie|冲突副本"
)
_COPY = (
    r"(?: \d+| ?\(\d+\)| (?:- )?copy(?: \d+)?|-(?:desktop|laptop)-\w+|-(?:\w+-)?macbook[\w-]*)"
    r"(?=\.\w+$)"
)
_MACHINE_KEPT = (
    r"(?:^|<!--|\bthis file (?:is|was))\W*(?:auto-?|automatically |machine-)generated\b"
    r"|(?:<!--|\bthis file (?:is|was))\W*generated\b|@generated|\bdo not edit(?: this file| by hand"
    r"| manually|\W*$)|^\W*config(?:uration)? (?:file )?(?:for|read by)\b|此文件.{0,12}自动生成"
)


def is_note(snapshot: Snapshot, path: str) -> bool:
    """Whether the file holds memory that an agent would miss without a pointer to it."""
    layout, document = snapshot.layout, snapshot.document(path)
    if path == layout.index or path in layout.other_budgets or path.lower() == "readme.md":
        return False
    if layout.is_log(path) or layout.is_read_only(path) or _is_copy(snapshot, path):
        return False
    if is_template(path) or re.search(f"{_SET_ASIDE}|{_CONFIGURATION}", path.lower()):
        return False
    return document is not None and _says_something(document) and not _is_machine_kept(document)


def is_template(path: str) -> bool:
    return re.search(_TEMPLATE, path.lower()) is not None


def is_sub_index(document: Document) -> bool:
    """Whether an agent opens the file to find other files."""
    stem = posixpath.splitext(posixpath.basename(document.path))[0].lower()
    if stem == "memory" or re.search(r"(?:^|[_. -])(?:index|readme)$", stem):
        return True
    # Counting marks is far cheaper than finding links, and rules out most files.
    marked = [e for e in document.entries if any(mark in e.text for mark in (".m", "[[", "/)"))]
    half = len(document.entries) / 2
    return len(marked) > half and sum(map(is_pointer, marked)) > half


def _is_copy(snapshot: Snapshot, path: str) -> bool:
    """A sync conflict. `plan 2.md` is one only beside `plan.md`."""
    original = re.sub(_COPY, "", path, flags=re.IGNORECASE)
    is_numbered = original != path and original in snapshot.files
    return is_numbered or re.search(_CONFLICT, path.lower()) is not None


def _says_something(document: Document) -> bool:
    return bool(document.entries) or "description" in fields(document)


def _is_machine_kept(document: Document) -> bool:
    said = fields(document)
    if said.get("type") in ("config", "template") or said.get("generated") == "true":
        return True
    if "description" in said:
        return False  # written to be recalled, whatever it says about generated files
    title = document.title.body.lower() if document.title else ""
    if title.endswith((" config", " settings")) and len(document.entries) <= FEW_SETTINGS:
        return True
    notices = (b for b in document.blocks[:HEAD] if b.kind in (Kind.COMMENT, Kind.PARAGRAPH))
    return any(re.search(_MACHINE_KEPT, block.key[:300].lower()) for block in notices)
