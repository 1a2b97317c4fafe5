"""Repoint links whose target moved, and report those whose target is gone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nightfold.memory.entries import Document, Entry
from nightfold.memory.links import (
    RELATIVE_FORMS,
    Link,
    quote_path,
    relative,
)
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Finding, Rewrite
from nightfold.tidy.context import Context
from nightfold.tidy.survey import Survey

NAMED = 3  # dead targets in one message


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    survey = Survey(snapshot, context)
    for document in snapshot.documents():
        for entry in survey.linking(document):
            moved: defaultdict[str, list[Link]] = defaultdict(list)
            dead = []
            for link in survey.broken(entry):
                if snapshot.is_writable(entry.path) and (home := survey.new_home(link, entry)):
                    moved[home].append(link)
                elif survey.is_dead(link, entry):
                    dead.append(link)
            for home, links in moved.items():
                yield _relink(document, entry, links, home)
            if dead:
                yield _dead_links(snapshot, entry, dead)


def _relink(document: Document, entry: Entry, links: Sequence[Link], home: str) -> Change:
    spans = Counter(link.written for link in links)
    edits = dict.fromkeys(_rewrite(document, entry, x, home, spans[x.written]) for x in links)
    reason = f"There is no {links[0].path}; the only file of that name is {home}."
    return Change.of("relink", reason, edits, safe=True, text=_spelling(links[0], entry, home))


def _rewrite(document: Document, entry: Entry, link: Link, home: str, alike: int) -> Rewrite:
    """A rewrite replaces every occurrence, so take in the text around until no other matches."""
    margins = [(0, 0), (1, 0), *((2**n, 2**n) for n in range(len(entry.text).bit_length() + 1))]
    for left, right in margins:
        before = entry.text[max(link.path_start - left, 0) : link.path_start]
        after = entry.text[link.path_end : link.path_end + right]
        old = before + link.written + after
        is_shared = not right and entry.text.count(old) == alike
        if is_shared or entry.text.count(old) == 1:
            break
    return Rewrite(document.address(entry), old, before + _spelling(link, entry, home) + after)


def _spelling(link: Link, entry: Entry, home: str) -> str:
    path = relative(home, entry.path)
    if link.written.startswith("./") and not path.startswith("../"):
        path = "./" + path
    return quote_path(path) if link.form in RELATIVE_FORMS else path


def _dead_links(snapshot: Snapshot, entry: Entry, links: Sequence[Link]) -> Finding:
    paths = list(dict.fromkeys(link.path for link in links))
    named = ", ".join(paths[:NAMED]) + (f" and {len(paths) - NAMED} more" * (len(paths) > NAMED))
    verb = "does" if len(paths) == 1 else "do"
    return Finding.of(
        "dead-link",
        f"{named} {verb} not exist. Restore the file, or correct or remove the link.",
        [snapshot.address(entry)],
        severity="error" if entry.path == snapshot.layout.index else "warning",
    )
