"""Bring back what the guard found lost."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.links import rebase
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Citation, Edit, Rewrite, counted
from nightfold.proposals.guard import Loss
from nightfold.recovery.grafting import as_new_file, grafts


@dataclass(frozen=True, slots=True)
class Restoration:
    changes: list[Change]
    left: list[Loss]  # those that no change brings back


def restoration(losses: Sequence[Loss], live: Snapshot) -> Restoration:
    """A rule that only stands past the budget gets no change: fitting the index loads it again."""
    steps: list[tuple[list[Loss], Edit]] = []
    missing: defaultdict[Document, dict[Entry, Loss]] = defaultdict(dict)
    for loss in losses:
        entry = loss.difference.entry
        if rewrite := _rewrite(loss, live):
            steps.append(([loss], rewrite))
        elif source := loss.before.document(entry.path):
            missing[source][entry] = loss
    for source, lost in missing.items():
        steps += _additions(source, lost, live)
    covered = {loss.id for some, _ in steps for loss in some}
    changes = {change.id: change for change in (_change(*step) for step in steps)}
    return Restoration([*changes.values()], [x for x in losses if x.id not in covered])


def _rewrite(loss: Loss, live: Snapshot) -> Rewrite | None:
    entry, became = loss.difference.entry, loss.difference.became
    if entry.kind is Kind.FRONTMATTER:
        document = live.document(entry.path)
        head = document.frontmatter if document else None
        if head is None:
            return None
        if became and head in became.parents:
            return Rewrite(live.address(head), became.text, entry.text)
        closing = head.text[head.text.rindex("\n") :]
        return Rewrite(live.address(head), closing, f"\n{entry.text}{closing}")
    if not became or became.key == entry.key or became.kind is Kind.FRONTMATTER:
        return None
    document = live.document(became.path)
    if document is None or live.layout.is_archived(became.path):
        return None
    text = rebase(entry.text, entry.path, became.path)
    return Rewrite(document.address(became), became.text, text)


def _additions(
    source: Document, lost: dict[Entry, Loss], live: Snapshot
) -> Iterator[tuple[list[Loss], Edit]]:
    before = next(iter(lost.values())).before
    target = live.document(source.path) or _renamed(source, before, live)
    path = target.path if target else source.path

    def text_of(entry: Entry) -> str:
        return rebase(entry.text, source.path, path)

    if target is None:
        found = [as_new_file(source, lost, path, text_of)]
    else:
        wanted = {e for e in lost if e.kind is not Kind.FRONTMATTER and e.key not in target.keys}
        found = list(grafts(source, wanted, target, text_of))
    return (([lost[entry] for entry in graft.entries], graft.edit) for graft in found)


def _renamed(source: Document, before: Snapshot, live: Snapshot) -> Document | None:
    """Return the new file that holds most of one that is gone."""
    new = filter(None, (live.document(path) for path in live.paths if path not in before.files))
    return next((d for d in new if 2 * len(d.keys & source.keys) > len(source.keys)), None)


def _change(losses: list[Loss], edit: Edit) -> Change:
    entries = [loss.difference.entry for loss in losses]
    path, day = entries[0].path, f"{losses[0].when:%Y-%m-%d}"
    what = counted(len(entries), "entry")
    return Change.of(
        "add",
        f"Restores {what} of {path}, as recorded on {day}.",
        [edit],
        safe=False,
        text="\n".join(entry.text for entry in entries),
        citations=[Citation(f"record of {day}: {path}", entry.text) for entry in entries],
        brings_back=True,
    )
