"""Merge entries that say the same where nothing is lost, and report the copies that remain."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import chain, islice

from nightfold.memory.compare import Relation
from nightfold.memory.entries import Entry, Kind
from nightfold.memory.links import is_pointer, links_in
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dates import has_date
from nightfold.memory.wording.rules import force
from nightfold.proposals.changes import Change, Finding, Retire, RetireFile, subjects
from nightfold.tidy.context import Context
from nightfold.tidy.duplicates import copies, twins
from nightfold.tidy.lookalikes import Lookalikes, Pair, label, lookalikes, members, quote

MOST_FINDINGS = 40
FORM_FIELD = 3  # entries with one label, from which on each is a field of its own record
HEAD = 10  # lines in which a file gives its date and author

_CITING = (
    r"(?i)\W*(?:sources?|references?|related\b.*|see also|links|metadata|authors?|date|status"
    r"|(?:last )?updated|最后更新|最終更新)\W*"
)


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    seen = lookalikes(snapshot)
    disputed = set(members([p for p in seen.pairs if p.verdict.relation is Relation.CONFLICT]))
    settled: set[Entry] = set()
    for change in twins.merges(snapshot, seen, {entry.path for entry in disputed}):
        settled.update(_involved(snapshot, change))
        yield change
    pasted = list(copies.pasted_sections(seen))
    settled.update(entry for entries in pasted for entry in entries)
    pairs = [p for p in seen.pairs if p.verdict.agrees and not settled & {p.one, p.other}]
    pairs = [pair for pair in pairs if _is_redundant(snapshot, seen, pair)]
    for survivor, retired in _merges(snapshot, seen, pairs, disputed).items():
        settled.update(retired)
        yield _merge(snapshot, survivor, retired)
    left = [pair for pair in pairs if not settled & {pair.one, pair.other}]
    sections = (copies.section_finding(snapshot, entries) for entries in pasted)
    yield from islice(chain(sections, copies.best_findings(snapshot, seen, left)), MOST_FINDINGS)


def _involved(snapshot: Snapshot, change: Change) -> Iterator[Entry]:
    for edit in change.edits:
        yield from filter(None, map(snapshot.find, subjects(edit)))
        if isinstance(edit, Retire) and edit.successor:
            yield from filter(None, [snapshot.find(edit.successor)])
        if isinstance(edit, RetireFile):
            for document in filter(None, map(snapshot.document, (edit.path, edit.successor or ""))):
                yield from document.entries


def _is_redundant(snapshot: Snapshot, seen: Lookalikes, pair: Pair) -> bool:
    """Whether the store would be better with the thing said once."""
    one, other, verdict = pair
    if {one.path, other.path} & seen.logs:
        return False
    if _is_citation(one) or _is_citation(other):
        return verdict.sure and one.path == other.path and one.headings == other.headings
    if one.parents == other.parents and one.path == other.path:
        return _is_said_twice_in_a_list(seen, pair)
    if _fill_in_one_form(seen, one, other):
        return False
    if not verdict.sure and not _is_telling(seen, pair):
        return False
    return not (_summarises(snapshot, one, other) or _summarises(snapshot, other, one))


def _fill_in_one_form(seen: Lookalikes, one: Entry, other: Entry) -> bool:
    """Whether each belongs to its own record: a score, or a line in "Case 1" and in "Case 2"."""
    if seen.labels[label(one)] >= FORM_FIELD and re.match(
        r"[^:]{1,40}:\W*\d+(?:/\d+|%)?(?: [(-]|$)", one.body
    ):
        return True
    ours, theirs = (
        re.match(r"\W*([^\W\d]+) (\d+)\b", "".join(e.headings[-1:])) for e in (one, other)
    )
    if not (ours and theirs and one.path == other.path):
        return False
    return ours[1] == theirs[1] and ours[2] != theirs[2]


def _is_said_twice_in_a_list(seen: Lookalikes, pair: Pair) -> bool:
    """Whoever wrote two steps, rows or labels side by side meant both."""
    one, other, verdict = pair
    if one.kind is Kind.ROW or one.key[0].isdigit():
        return False
    ours, theirs = (label(entry) or entry.body.rpartition("→")[0] for entry in (one, other))
    has_two_labels = ours and theirs and ours != theirs
    is_close = seen.overlap(pair)[1] >= 0.3 or _share_an_anchor(seen, pair)
    is_plain = seen.is_note(one) and not has_two_labels and is_close
    return (verdict.sure or is_plain) and not (seen.is_history(one) or seen.is_history(other))


def _is_telling(seen: Lookalikes, pair: Pair) -> bool:
    """Whether an unsure match is close enough, for where it stands, to be worth a look."""
    one, other, _ = pair
    shared, share = seen.overlap(pair)
    if any(is_pointer(e) or seen.is_weighed(e) for e in (one, other)):
        return False
    is_field = any(label(e) and seen.labels[label(e)] >= FORM_FIELD for e in (one, other))
    if is_field and (one.path == other.path or (shared < 5 and not _share_an_anchor(seen, pair))):
        return False
    if seen.is_note(one) and seen.is_note(other):
        return share >= 0.4
    if one.path == other.path:
        # An overview and its details differ in form, and repeat each other by design.
        ours, theirs = ((e.kind, len(seen.claims[e].parts) > 1) for e in (one, other))
        return ours == theirs and shared >= 6 and share >= 0.8
    return share >= 0.5


def _share_an_anchor(seen: Lookalikes, pair: Pair) -> bool:
    return bool(seen.claims[pair.one].anchors & seen.claims[pair.other].anchors)


def _is_citation(entry: Entry) -> bool:
    """Whether it says where the file came from or when, as every file may for itself."""
    if (
        entry.start < HEAD
        and label(entry)
        and not label(entry)[0].isdigit()
        and not entry.text.startswith("-")
        and has_date(entry.text[:60])
    ):
        return True
    return any(re.fullmatch(_CITING, name) for name in (label(entry), *entry.headings[-1:]))


def _summarises(snapshot: Snapshot, line: Entry, detail: Entry) -> bool:
    """An index line is meant to repeat the gist of the file that it, or its heading, names."""
    name = posixpath.splitext(posixpath.basename(detail.path))[0]
    is_above = line.path != detail.path
    return is_above and any(name in block.text for block in (line, *line.parents))


def _merges(
    snapshot: Snapshot, seen: Lookalikes, pairs: list[Pair], disputed: set[Entry]
) -> dict[Entry, list[Entry]]:
    """Return what each survivor replaces. No survivor is retired, so there are no chains."""
    merges: dict[Entry, list[Entry]] = {}
    successors: dict[Entry, Entry] = {}
    sure = [p for p in pairs if p.verdict.sure and not disputed & {p.one, p.other}]
    for one, other, verdict in sorted(sure, key=lambda p: p.verdict.relation is Relation.SAME):
        ways = {Relation.CONTAINS: [(one, other)], Relation.CONTAINED: [(other, one)]}
        for fuller, retired in ways.get(verdict.relation, [(one, other), (other, one)]):
            survivor = successors.get(fuller, fuller)
            is_free = (
                retired not in successors and retired not in merges and retired is not survivor
            )
            if is_free and _can_replace(snapshot, seen, survivor, retired):
                merges.setdefault(survivor, []).append(retired)
                successors[retired] = survivor
    return merges


def _can_replace(snapshot: Snapshot, seen: Lookalikes, survivor: Entry, retired: Entry) -> bool:
    if retired in seen.loaded and survivor not in seen.loaded:
        return False
    if survivor.path != retired.path:
        document = snapshot.document(retired.path)
        is_all = document is not None and len(document.entries) == 1
        # Another topic file may never be opened, and a link may lead elsewhere from there.
        if survivor not in seen.loaded or is_all or links_in(retired.text):
            return False
    if not seen.can_leave(retired) or seen.is_history(survivor):
        return False
    return force(snapshot, survivor) >= force(snapshot, retired)


def _merge(snapshot: Snapshot, survivor: Entry, retired: list[Entry]) -> Change:
    first = snapshot.address(survivor)
    return Change.of(
        "merge",
        f"{quote(survivor)} says all that {'this does' if len(retired) == 1 else 'these do'}.",
        [Retire(snapshot.address(entry), first) for entry in retired],
        safe=False,
        entries=map(snapshot.address, [survivor, *retired]),
    )
