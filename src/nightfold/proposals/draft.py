"""Work out what a store becomes under any selection of changes. Nothing here touches a disk."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from itertools import count
from operator import attrgetter

import msgspec

from nightfold.memory.entries import Entry, Kind, normalise
from nightfold.memory.links import rebase
from nightfold.memory.markdown import parse
from nightfold.memory.masking import redacted
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import (
    Add,
    Change,
    Edit,
    Move,
    Redact,
    Regenerate,
    Retire,
    RetireFile,
    Rewrite,
    Skipped,
)
from nightfold.proposals.editor import Editor, Passage
from nightfold.proposals.standing import sort_out
from nightfold.proposals.transfer import transfer

_DEFINITION = re.compile(r" {0,3}(\[[^\]]+\]):")


class Draft(msgspec.Struct, frozen=True):
    snapshot: Snapshot
    applied: tuple[Change, ...]  # with those that were in place already
    skipped: tuple[Skipped, ...]


def draft(
    snapshot: Snapshot,
    changes: Sequence[Change],
    today: date,
    *,
    base: Snapshot | None = None,
    only: str | None = None,
) -> Draft:
    """Apply the changes that still hold. `base` is what they were made for, if that differs.

    With `only`, no other file is worked out.
    """
    snapshot = with_redactions(snapshot, changes)
    applied, skipped = sort_out(changes, base or snapshot, snapshot)
    files = _Files(snapshot, today)
    for change in applied:
        for edit in change.edits:
            files.apply(edit, change.reason)
    return Draft(snapshot.with_files(files.render(only)), tuple(applied), tuple(skipped))


def with_redactions(snapshot: Snapshot, changes: Sequence[Change]) -> Snapshot:
    """Redactions come first: the other changes know entries only as they read when masked."""
    secrets: defaultdict[str, set[str]] = defaultdict(set)
    for edit in (edit for change in changes for edit in change.edits):
        if isinstance(edit, Redact) and edit.path in snapshot.files:
            secrets[edit.path].add(edit.secret)
    paths = filter(snapshot.is_writable, secrets)
    return snapshot.with_files({p: redacted(snapshot.files[p], secrets[p]) for p in paths})


class _Files:
    """Gathers edits so that their order does not matter: text first, then state, then place."""

    def __init__(self, snapshot: Snapshot, today: date) -> None:
        self._snapshot = snapshot
        self._today = today
        self._editors: dict[str, Editor] = {}
        self._rewrites: set[Rewrite] = set()
        self._adds: list[Add] = []
        self._moved: dict[Entry, Move] = {}
        self._archived: dict[Entry, tuple[str, Entry | None]] = {}  # reason and successor
        self._regenerated: dict[str, bytes] = {}
        self._archived_files: dict[str, str] = {}  # with the note for each

    def apply(self, edit: Edit, reason: str) -> None:
        find = self._snapshot.find
        match edit:
            case Add():
                self._adds.append(edit)
            case Move():
                self._moved.update(dict.fromkeys(filter(None, map(find, edit.entries)), edit))
            case Retire() if entry := find(edit.entry):
                self._archived[entry] = reason, find(edit.successor) if edit.successor else None
                self._editor(entry.path).remove(entry)
            case Regenerate():
                self._regenerated[edit.path] = edit.text.encode()
            case RetireFile() if edit.path in self._snapshot.files:
                successor = f" Successor: {edit.successor}" if edit.successor else ""
                self._archived_files[edit.path] = self._note(reason + successor, None)
            case Rewrite() if (entry := find(edit.entry)) and edit not in self._rewrites:
                self._rewrites.add(edit)
                editor = self._editor(entry.path)
                editor.rewrite(entry, edit.applied_to(editor.text(entry)))
                self._archived.setdefault(entry, (reason, entry))

    def render(self, only: str | None) -> dict[str, bytes | None]:
        routes: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry, move in self._moved.items():
            is_retired = entry in self._archived and self._archived[entry][1] is not entry
            if not is_retired:
                self._editor(entry.path).remove(entry)
                routes[entry.path, move.to].append(entry)
        for add in self._adds:
            after = self._snapshot.find(add.after) if add.after else None
            self._editor(add.path, add.preamble).add(add.text, after, add.headings)
        if only:
            return {only: self._editor(only).render()}
        for (source, to), entries in routes.items():
            self._move(entries, self._editor(source), to)
        self._archive()
        files: dict[str, bytes | None] = {p: e.render() for p, e in self._editors.items()}
        for path, note in self._archived_files.items():
            whole = Editor(self._editor(path).document)
            whole.append([Passage(Kind.COMMENT, note, spaced=True)])
            files |= {path: None, self._free_archive_path(path, files): whole.render()}
        return files | self._regenerated

    def _free_archive_path(self, path: str, written: Collection[str]) -> str:
        stem, suffix = posixpath.splitext(path)
        names = (f"{stem}-{number}{suffix}" if number > 1 else path for number in count(1))
        paths = (self._snapshot.layout.archive_path(name, self._today) for name in names)
        return next(p for p in paths if p not in written and p not in self._snapshot.files)

    def _move(self, entries: list[Entry], source: Editor, to: str) -> None:
        def text_of(entry: Entry) -> str:
            return rebase(source.text(entry), entry.path, to)

        target = self._editor(to, self._moved[entries[0]].preamble)
        transfer(entries, source.document, target, text_of)
        said = " ".join(entry.text for entry in entries).lower()
        known = target.document.keys
        for block in source.document.blocks:
            label = block.kind is Kind.OTHER and _DEFINITION.match(block.text)
            if label and label[1].lower() in said and normalise(text_of(block)) not in known:
                target.append([Passage(Kind.OTHER, text_of(block), spaced=True)])

    def _archive(self) -> None:
        by_file: defaultdict[str, dict[Entry, str]] = defaultdict(dict)
        for entry, (reason, successor) in self._archived.items():
            by_file[entry.path][entry] = self._note(reason, successor)
        for path, notes in by_file.items():
            target = self._editor(self._snapshot.layout.archive_path(path, self._today))
            source = self._editor(path).document
            # Left bare, old frontmatter would become the archive file's own.
            if (head := source.frontmatter) in notes:
                quoted = f"````yaml\n{head.text}\n````"
                target.append(
                    [Passage(Kind.CODE, quoted, True), Passage(Kind.COMMENT, notes[head])]
                )
            entries = [entry for entry in notes if entry is not head]
            transfer(entries, source, target, attrgetter("text"), notes)

    def _note(self, reason: str, successor: Entry | None) -> str:
        note = f"Retired {self._today}. {reason}"
        if successor and successor.kind is not Kind.FRONTMATTER:
            text = normalise(self._editor_text(successor))
            note += f" Successor, in {successor.path}: {text}"
        return f"<!-- {normalise(note).replace('-->', '-- >')} -->"

    def _editor_text(self, entry: Entry) -> str:
        editor = self._editors.get(entry.path)
        return editor.text(entry) if editor else entry.text

    def _editor(self, path: str, preamble: str = "") -> Editor:
        if path not in self._editors:
            layout, index = self._snapshot.layout, self._snapshot.index
            newline = index.newline if index else "\n"
            document = self._snapshot.document(path)
            document = document or parse(path, preamble.replace("\n", newline).encode())
            is_loaded = path == layout.index or path in layout.other_budgets
            separator = layout.separator if is_loaded else None
            self._editors[path] = Editor(document, separator, newline)
        return self._editors[path]
