"""INDEX.md, which follows from the pages' titles and summaries alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from nightfold.memory.links import quote_path, rebase
from nightfold.memory.markdown import split_lines
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Add, Change, Regenerate
from nightfold.proposals.draft import draft
from nightfold.tidy.context import Context
from nightfold.wiki import INDEX
from nightfold.wiki.pages import Page, pages_of

_HEAD = "# Index\n\nThe pages of this wiki, as listed by `nightfold wiki index`.\n"


def index_text(snapshot: Snapshot) -> str:
    rows = "".join(map(_row, pages_of(snapshot)))
    return f"{_HEAD}\n{rows}" if rows else _HEAD


def drift(snapshot: Snapshot) -> int | None:
    """Return the first line at which the index is out of date. Line ends do not count."""
    saved = snapshot.files.get(INDEX, b"").decode("utf-8-sig", "replace")
    have, want = (
        [line.rstrip() for line in split_lines(text.rstrip())]
        for text in (saved, index_text(snapshot))
    )
    if have == want:
        return None
    differing = (n for n, (a, b) in enumerate(zip(have, want, strict=False), 1) if a != b)
    return next(differing, max(min(len(have), len(want) + 1), 1))


def reindexed(
    snapshot: Snapshot, context: Context, changes: Sequence[Change] = ()
) -> Iterator[Change]:
    """Yield the index as it must read after `changes`. It needs those that start a page."""
    founding = [change for change in changes if _starts_page(change, snapshot)]
    after = draft(snapshot, founding, context.today).snapshot
    if pages_of(after) and drift(after):
        edit = Regenerate(INDEX, snapshot.fingerprint(INDEX), index_text(after))
        change = Change.of("index", f"{INDEX} lists every page.", [edit], safe=not founding)
        yield replace(change, requires=tuple(needed.id for needed in founding))


def _starts_page(change: Change, snapshot: Snapshot) -> bool:
    return any(isinstance(edit, Add) and edit.path not in snapshot.files for edit in change.edits)


def _row(page: Page) -> str:
    label = re.sub(r"\[([^\[\]]*+)\]\([^()]*+\)", r"\1", page.name)
    label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", label)
    link = f"- [{label}]({quote_path(page.path)})"
    if not page.summary:
        return f"{link}\n"
    summary = re.sub(r"(?m)^> ?", "", page.summary.written)
    return f"{link}: {' '.join(rebase(summary, page.path, INDEX).split())}\n"
