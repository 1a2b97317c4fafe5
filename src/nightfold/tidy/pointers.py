"""Write new pointers as the owner of an index would: in its style and its language."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

import msgspec

from nightfold.memory.entries import Entry, Kind
from nightfold.memory.links import Form, Link, pointer_link, quote_path, relative
from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.language import Language, language_of
from nightfold.memory.wording.phrases import phrase

__all__ = ["SUB_INDEX", "PointerStyle", "phrase"]

T = TypeVar("T")
Label = Literal["title", "name", "stem"]

SUB_INDEX = 150  # pointers in one sub-index, so that an agent reads it whole
SAMPLE = 200  # pointers; more teach nothing new
_SEPARATOR = re.compile(r"[*_]*+([ ]?(?:[—–:：→]++|-+>?(?=[ ]))[ ]?)")
_MARKUP = re.compile(r"(?<!`)(`{1,3}+)[^`]++\1(?!`)|[\\\[\]<`*]")


class PointerStyle(msgspec.Struct, frozen=True):
    """The defaults give `- [Title](file.md) — cue`."""

    index: str = "MEMORY.md"
    language: Language = Language.EN
    bullet: str = "- "
    form: Form = Form.INLINE
    label: Label = "title"
    separator: str = " — "
    prefix: str = ""  # what the index writes before a path, such as `./` or `memory/`

    @classmethod
    def of(cls, snapshot: Snapshot, among: Sequence[Entry] = ()) -> PointerStyle:
        """Take each habit from most of the index's pointers, or of those `among` some entries."""
        index, plain = snapshot.index, cls()
        entries = among or (index.entries if index else ())
        pointers = _pointers(snapshot, entries)
        marks = (entry.text.lstrip()[:1] + " " for entry in entries if entry.kind is Kind.ITEM)
        bullet = _usual((mark for mark in marks if mark[0] in "-*+•"), plain.bullet)
        form = _usual((link.form for _, link, _ in pointers), plain.form)
        alike = [pointer for pointer in pointers if pointer[1].form is form]
        separators = (_SEPARATOR.match(entry.text, link.end) for entry, link, _ in alike)
        return cls(
            index=snapshot.layout.index or plain.index,
            language=language_of("\n".join(entry.text for entry in entries)),
            bullet="" if snapshot.layout.separator else bullet,
            form=form,
            label=_usual((_label(link) for _, link, _ in alike), plain.label),
            separator=_usual((match[1] for match in separators if match), plain.separator),
            prefix=_usual((prefix for _, _, prefix in alike), plain.prefix),
        )

    def line(self, title: str, path: str, cue: str, *, source: str | None = None) -> str:
        """Return a pointer to `path`, as written in the file `source` (by default the index)."""
        parts = [self.link(title, path, source=source), as_text(cue)]
        return self.bullet + self.separator.join(filter(None, parts))

    def link(self, title: str, path: str, *, source: str | None = None) -> str:
        """Return the link alone. A path that the usual form cannot hold gets a Markdown link."""
        target = relative(path, source or self.index)
        if source in (None, self.index):
            target = self.prefix + target
        if self.form is Form.WIKI and re.fullmatch(r"\w[\w ./-]*[^\W\d]\d*\.md", target):
            return f"[[{target.removesuffix('.md')}]]"
        if self.form in (Form.CODE, Form.BARE) and re.fullmatch(r"[\w./~-]+", target):
            return f"`{target}`" if self.form is Form.CODE else target
        name = posixpath.basename(path)
        label = {"title": title, "name": name, "stem": posixpath.splitext(name)[0]}[self.label]
        return f"[{as_text(label or name)}]({quote_path(target)})"


def as_text(words: str) -> str:
    """Return `words` on one line, escaped so that they open no link, tag or emphasis."""
    return _MARKUP.sub(lambda m: m[0] if m[1] else "\\" + m[0], " ".join(words.split()))


def _pointers(snapshot: Snapshot, entries: Iterable[Entry]) -> list[tuple[Entry, Link, str]]:
    """Return the pointers that lead to one file of the store, each with its path's prefix."""
    resolver = Resolver(snapshot)
    found = []
    for entry in entries:
        link = pointer_link(entry)
        # An import would load the whole file, which is what a pointer is there to avoid.
        if link and link.form is not Form.IMPORT:
            targets = resolver.resolve(link, entry.path)
            if len(targets) == 1:
                prefix, path, rest = link.path.rpartition(relative(targets[0], entry.path))
                found.append((entry, link, prefix if path and not rest else ""))
        if len(found) == SAMPLE:
            break
    return found


def _label(link: Link) -> Label:
    label, name = posixpath.basename(link.label.strip("`*")), posixpath.basename(link.path)
    if label == name:
        return "name"
    return "stem" if label == posixpath.splitext(name)[0] else "title"


def _usual(values: Iterable[T], default: T) -> T:
    return next((value for value, _ in Counter(values).most_common(1)), default)
