"""The guard: a record of the store, against which anyone's later edits are audited.

Whatever a record held that the next one lacks is kept as a lapse, so it stays restorable.
`take_record`, `vanished`, `follow` and `erase` write: call them inside `working_on`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from nightfold.audit import Audit, Difference
from nightfold.audit.branches import Checkout, checkout_of, is_same_at
from nightfold.audit.rewording import lenient_audit
from nightfold.memory.entries import Entry, fingerprint
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals.changes import Finding
from nightfold.proposals.editor import Editor
from nightfold.proposals.merge import merge
from nightfold.proposals.records import Adoption, SavedSnapshot
from nightfold.proposals.state import State, load, save

KEPT_BRANCHES = 8
KEPT_LAPSES = 30
KEPT_BYTES = 8_000_000  # of lapses; the newest is kept whatever its size
LONGEST_QUOTE = 240  # characters


class Record(msgspec.Struct, frozen=True):
    when: datetime
    checkout: Checkout
    saved: SavedSnapshot
    serial: int  # counts up across branches, so no clock decides which record is the latest
    followed: int = 0  # the number of the last adoption that it includes


class _Lapse(msgspec.Struct, frozen=True):
    """What was lost between one record and a later state of the store."""

    serial: int  # this and the next two are the record's
    when: datetime
    branch: str
    until: str  # the digest of the later state
    files: dict[str, bytes | None]  # those that differed, as recorded; `None` if not yet there
    ids: frozenset[str]
    unreported: frozenset[str]  # among `ids`: rules that no dream has named


@dataclass(frozen=True, slots=True)
class Loss:
    difference: Difference  # its `became` is an entry of the live store
    before: Snapshot  # holds the lost entry
    when: datetime  # of the last record that had it

    @property
    def id(self) -> str:
        return self.difference.id


def has_record(store: Store) -> bool:
    return any(State(store).folder.glob("records/*.msgpack"))


def last_record(state: State) -> Record | None:
    """Return the latest record that a switch of git branch has not made beside the point."""
    return _applicable(state, checkout_of(state.store.root))


def take_record(state: State, snapshot: Snapshot, now: datetime) -> Record:
    checkout = checkout_of(state.store.root)
    _note_losses(state, _applicable(state, checkout), snapshot)
    others = _records(state)
    serial = max((record.serial for record in others), default=0) + 1
    followed = max(state.adoption_numbers(), default=0)
    record = Record(now, checkout, SavedSnapshot.of(snapshot), serial, followed)
    save(_path(state, record), record)
    for old in [r for r in others if r.checkout.branch != checkout.branch][KEPT_BRANCHES - 1 :]:
        _path(state, old).unlink()
    return record


def losses(state: State, live: Snapshot) -> Audit:
    """Audit the store against its last record. With no record, nothing is known to be lost."""
    record = last_record(state)
    return lenient_audit(_as_recorded(record, live), live) if record else Audit(())


def restorable(state: State, live: Snapshot) -> list[Loss]:
    """Return what is still missing, of the last record and of earlier ones. Rules come first."""
    record = last_record(state)
    if record is None:
        return []
    found = _since(record, live)
    for lapse in _lapses(state):
        if _bears_on(lapse, record, state):
            found += _outstanding(lapse, lapse.ids, live)
    return sorted(_once_each(found), key=lambda loss: not loss.difference.rule)


def still_missing(state: State, named: Collection[str] = ()) -> list[str]:
    """Return the ids of the rules that can be restored.

    A rule is left out if its finding was dismissed, or is among the ids in `named`.
    """
    if not _lapses_path(state).exists():
        return []
    live = state.store.snapshot()
    told = {*named, *state.decisions().declined}
    rules = (x for x in restorable(state, live) if x.difference.rule)
    gone = (x for x in rules if x.difference.kind != "unloaded")
    return [loss.id for loss in gone if _finding(loss, live).id not in told]


def vanished(state: State, live: Snapshot) -> list[Finding]:
    """Name the rules that were lost since the last dream. No later call names them again."""
    record = last_record(state)
    lapses = _note_losses(state, record, live)
    due = [x for x in lapses if x.unreported and record and _bears_on(x, record, state)]
    if due:
        told = [replace(x, unreported=frozenset()) if x in due else x for x in lapses]
        save(_lapses_path(state), told)
    found = (loss for lapse in due for loss in _outstanding(lapse, lapse.unreported, live))
    return [_finding(loss, live) for loss in _once_each(found)]


def follow(state: State, adoption: Adoption) -> None:
    """Carry Nightfold's own adoption or undo into the record. Doing so twice does no harm."""
    checkout = checkout_of(state.store.root)
    record = _applicable(state, checkout)
    if record is None or record.followed >= adoption.number:
        return
    recorded = record.saved.restore()
    before, after = adoption.before.files, adoption.after.files
    files = {path: after.get(path) for path in adoption.written}
    if not lenient_audit(recorded, recorded.with_files({p: before.get(p) for p in files})).ok:
        # Someone else lost part of these files, and the record has to go on holding it.
        files = {p: merge(before.get(p), after.get(p), recorded.files.get(p)) for p in files}
    saved = SavedSnapshot.of(recorded.with_files(files))
    serial = _records(state)[0].serial + 1
    followed = Record(record.when, checkout, saved, serial, adoption.number)
    save(_path(state, followed), followed)


def erase(
    state: State,
    is_forgotten: Callable[[Entry], bool],
    erased_data: Callable[[Snapshot], dict[str, bytes]] = lambda _: {},
) -> None:
    """Remove these entries from every record and lapse. `erased_data` does so for data files."""
    records = _records(state)
    for record in records:
        recorded = record.saved.restore()
        if changed := _without(recorded, is_forgotten) | erased_data(recorded):
            saved = SavedSnapshot.of(recorded.with_files(changed))
            save(_path(state, record), replace(record, saved=saved))
    if lapses := _lapses(state):
        blank = Snapshot(state.store.layout, {})
        erased = [
            replace(x, files=x.files | _without(blank.with_files(x.files), is_forgotten))
            for x in lapses
        ]
        save(_lapses_path(state), erased)


def _without(snapshot: Snapshot, is_forgotten: Callable[[Entry], bool]) -> dict[str, bytes]:
    changed = {}
    for document in filter(None, map(snapshot.document, snapshot.files)):
        if forgotten := list(filter(is_forgotten, document.blocks)):
            editor = Editor(document)
            for entry in forgotten:
                editor.remove(entry)
            changed[document.path] = editor.render()
    return changed


def _path(state: State, record: Record) -> Path:
    branch = record.checkout.branch
    # The fingerprint parts names that are too long, or that differ only in case.
    name = f"{quote(branch, safe='')[:60]}-{fingerprint(branch)[:6]}" if branch else "store"
    return state.folder / "records" / f"{name}.msgpack"


def _records(state: State) -> list[Record]:
    """Newest first."""
    records = (load(path, Record) for path in state.folder.glob("records/*.msgpack"))
    return sorted(records, key=lambda record: -record.serial)


def _applicable(state: State, now: Checkout) -> Record | None:
    """Another branch's record serves where git has the same store on both, or has none."""
    for record in _records(state):
        if record.checkout.branch == now.branch or is_same_at(state.store, record.checkout, now):
            return record
    return None


def _as_recorded(record: Record, live: Snapshot) -> Snapshot:
    """Both sides get today's layout: a budget that the owner changed is nobody's edit."""
    changed = record.saved.restore().changed_paths(live)
    return live.with_files({path: record.saved.files.get(path) for path in changed})


def _since(record: Record, live: Snapshot) -> list[Loss]:
    return list(_losses(_as_recorded(record, live), live, record.when))


def _losses(before: Snapshot, live: Snapshot, when: datetime) -> Iterator[Loss]:
    if before.files != live.files:
        for difference in lenient_audit(before, live).differences:
            if difference.is_loss:
                yield Loss(difference, before, when)


def _lapses_path(state: State) -> Path:
    return state.folder / "losses.msgpack"


def _lapses(state: State) -> list[_Lapse]:
    """Newest first."""
    path = _lapses_path(state)
    return load(path, list[_Lapse]) if path.exists() else []


def _note_losses(state: State, record: Record | None, live: Snapshot) -> list[_Lapse]:
    """Add what the record has and `live` lacks to the lapses, and return them all."""
    lapses = _lapses(state)
    known = [lapse for lapse in lapses if record and lapse.serial == record.serial]
    if record is None or any(lapse.until == live.digest for lapse in known):
        return lapses
    lost = _since(record, live)
    if not lost:
        return lapses
    before = lost[0].before
    files = {path: before.files.get(path) for path in before.changed_paths(live)}
    ids = frozenset(loss.id for loss in lost)
    rules = frozenset(loss.id for loss in lost if loss.difference.rule)
    unreported = rules.difference(*(lapse.ids for lapse in known))
    branch = record.checkout.branch
    lapse = _Lapse(record.serial, record.when, branch, live.digest, files, ids, unreported)
    lapses = list(_recent([lapse, *lapses]))
    save(_lapses_path(state), lapses)
    return lapses


def _recent(lapses: list[_Lapse]) -> Iterator[_Lapse]:
    size = 0
    for lapse in lapses[:KEPT_LAPSES]:
        yield lapse
        size += sum(len(source or b"") for source in lapse.files.values())
        if size > KEPT_BYTES:
            return


def _bears_on(lapse: _Lapse, record: Record, state: State) -> bool:
    if lapse.branch == record.checkout.branch:
        return True
    checkouts = (r.checkout for r in _records(state) if r.checkout.branch == lapse.branch)
    return all(is_same_at(state.store, checkout, record.checkout) for checkout in checkouts)


def _outstanding(lapse: _Lapse, ids: frozenset[str], live: Snapshot) -> list[Loss]:
    """Audit again, since an entry may have come back, or changed further."""
    found = [x for x in _losses(live.with_files(lapse.files), live, lapse.when) if x.id in ids]
    if not found or lapse.until == live.digest:
        return found
    elsewhere = {key for d in live.documents() if d.path not in lapse.files for key in d.keys}
    return [
        loss
        for loss in found
        if loss.difference.kind == "unloaded" or loss.difference.entry.key not in elsewhere
    ]


def _once_each(found: Iterable[Loss]) -> list[Loss]:
    firsts: dict[str, Loss] = {}
    for loss in found:
        firsts.setdefault(loss.id, loss)
    return list(firsts.values())


def _finding(loss: Loss, live: Snapshot) -> Finding:
    entry, became = loss.difference.entry, loss.difference.became
    what = {"dropped": "has vanished from", "altered": "was altered in"}.get(
        loss.difference.kind, "no longer loads from"
    )
    said = entry.body if len(entry.body) <= LONGEST_QUOTE else entry.body[:LONGEST_QUOTE] + "…"
    message = (
        f"A rule {what} {entry.path} since {loss.when:%Y-%m-%d}: “{said}” "
        f"To bring it back, run `nightfold restore {loss.id}`."
    )
    document = live.document(became.path) if became else None
    entries = (
        [document.address(became)] if became and document and became in document.blocks else []
    )
    return Finding.of("stale", message, entries, about=loss.id)
