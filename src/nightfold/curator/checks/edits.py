"""The operations that alter entries: reword, merge, supersede, archive, and a distilling add."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from nightfold.curator.checks.grounds import Grounds, Quoted, Refusal
from nightfold.curator.checks.phrasing import clauses_of, keys_of
from nightfold.curator.checks.statements import brought, dropped, require_support, statement
from nightfold.curator.checks.support import Passage, contradicts
from nightfold.learning.conventions import remembered
from nightfold.memory.entries import BULLET, SOURCE, Entry, Kind, fingerprint
from nightfold.memory.links import links_in, pointer_link
from nightfold.memory.secrets import REDACTED
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import Force, force, force_of_text, is_rule
from nightfold.proposals.changes import Change, ChangeKind, Edit, Retire, Rewrite
from nightfold.tidy.summaries import clipped

LONGEST_REASON = 300  # characters


def reword(grounds: Grounds, snapshot: Snapshot) -> Change:
    if len(grounds.entries) != 1:
        raise Refusal("A reword takes one entry.")
    return _folded("reword", grounds, snapshot, statement(grounds.operation.text))


def merge(grounds: Grounds, snapshot: Snapshot) -> Change:
    if len(grounds.entries) < 2:
        raise Refusal("A merge takes two entries or more, the survivor first.")
    text = grounds.operation.text
    return _folded("merge", grounds, snapshot, statement(text) if text else None)


def supersede(grounds: Grounds, snapshot: Snapshot) -> Change:
    """Let the first entry replace the others, or let evidence bring a lone entry up to date."""
    text = grounds.operation.text
    if len(grounds.entries) < (1 if text and grounds.cites else 2):
        raise Refusal("A supersede takes the survivor and what it replaces, or a cited text.")
    return _folded("supersede", grounds, snapshot, statement(text) if text else None)


def archive(grounds: Grounds, snapshot: Snapshot) -> Change:
    if not grounds.entries or not grounds.operation.reason.strip():
        raise Refusal("An archive takes entries and a reason.")
    for entry in grounds.entries:
        _require_alterable(entry, snapshot)
        if is_rule(snapshot, entry):
            raise _rule_refusal(entry)
        _require_links(entry, "", snapshot)
    edits = [Retire(snapshot.address(entry)) for entry in grounds.entries]
    return change_of("archive", grounds, snapshot, edits)


def distil(grounds: Grounds, snapshot: Snapshot, now: datetime) -> Change:
    text = statement(grounds.operation.text)
    _require_founded(text, grounds.sources, snapshot)
    if any(entry.body == text for d in snapshot.documents() for entry in d.entries):
        raise Refusal("Memory says that already.")
    _, adds = remembered(snapshot, text, fingerprint(text)[:8], now)
    # The mark names an insight, and none stands behind this entry.
    edits = [replace(add, text=SOURCE.sub("", add.text).rstrip()) for add in adds]
    _require_same_links(text, grounds.sources, adds[0].path)
    return change_of("add", grounds, snapshot, edits, text, brought(text, grounds.sources))


def change_of(
    kind: ChangeKind,
    grounds: Grounds,
    snapshot: Snapshot,
    edits: Sequence[Edit],
    text: str = "",
    remarks: str = "",
) -> Change:
    return Change.of(
        kind,
        f"The curator says: “{said(grounds.operation.reason) or kind}”{remarks}",
        edits,
        safe=False,
        entries=map(snapshot.address, grounds.entries),
        text=text,
        citations=dict.fromkeys(source.citation for source in grounds.sources),
    )


def said(reason: str) -> str:
    """A model's reason is shown and archived, so it is one short line that opens nothing."""
    visible = "".join(c if c.isprintable() and c not in "<>" else " " for c in reason)
    return clipped(" ".join(visible.split()), LONGEST_REASON)


def _folded(kind: ChangeKind, grounds: Grounds, snapshot: Snapshot, text: str | None) -> Change:
    """Leave one entry, which reads `text` if there is one, in the place of them all."""
    survivor, *others = grounds.entries
    text = None if text == survivor.body else text
    if not (text or others):
        raise Refusal("It changes nothing.")
    result, altered = text or survivor.body, grounds.entries if text else others
    for entry in altered:
        _require_alterable(entry, snapshot)
        _require_rule_kept(entry, survivor, result, snapshot)
        _require_links(entry, result, snapshot)
        _require_related(entry, result)
    if not _is_live(survivor, snapshot):
        raise Refusal("The survivor is not in live memory.")
    address = snapshot.address(survivor)
    edits: list[Edit] = [Retire(snapshot.address(entry), address) for entry in others]
    remarks = dropped(result, (entry.body for entry in altered))
    if text:
        # Only an update may draw on evidence: anything else from there is a new lesson.
        sources = [s for s in grounds.sources if kind == "supersede" or isinstance(s.origin, Entry)]
        _require_founded(text, sources, snapshot)
        _require_same_links(text, sources, survivor.path)
        if kind == "supersede":
            _require_no_rider(text, grounds.entries)
        edits.insert(0, Rewrite(address, survivor.text, _in_form_of(survivor, text)))
        remarks += brought(text, sources)
    return change_of(kind, grounds, snapshot, edits, result, remarks)


def _in_form_of(entry: Entry, text: str) -> str:
    if entry.kind is Kind.CODE:
        raise Refusal("A block of code is never reworded.")
    if entry.kind is Kind.ROW and text.count("|") != entry.text.count("|"):
        raise Refusal("A row of a table keeps its columns.")
    bullet = BULLET.match(entry.text)
    return (bullet[0] if bullet else "") + text


def _is_live(entry: Entry, snapshot: Snapshot) -> bool:
    return not (snapshot.layout.is_archived(entry.path) or snapshot.layout.is_generated(entry.path))


def _require_alterable(entry: Entry, snapshot: Snapshot) -> None:
    if not (_is_live(entry, snapshot) and snapshot.is_writable(entry.path)):
        raise Refusal(f"{entry.path} is not Nightfold's to change.")
    if REDACTED in entry.text:
        raise Refusal(f"{entry.path}:{entry.line} holds a secret, which has to be redacted first.")


def _require_related(entry: Entry, text: str) -> None:
    old, new = keys_of(entry.body), keys_of(text)
    if old and 4 * len(old & new) < min(len(old), len(new)) + (not new):
        raise Refusal(f"What would remain is not about {entry.path}:{entry.line}.")


def _require_no_rider(text: str, entries: Sequence[Entry]) -> None:
    """A new lesson must not ride into memory on an update, past the two nights."""
    old = frozenset[str]().union(*(keys_of(entry.body) for entry in entries))
    clauses = clauses_of(text)
    if {c.sentence for c in clauses} != {c.sentence for c in clauses if c.keys & old}:
        raise Refusal("Part of its text updates nothing: a new lesson takes an add.")
    if force_of_text(text) > max(Force.GUIDANCE, *(force_of_text(e.text) for e in entries)):
        raise Refusal("It turns a fact into a rule: a new lesson takes an add.")


def _require_founded(text: str, sources: Sequence[Quoted], snapshot: Snapshot) -> None:
    require_support(text, sources)
    origins = (source.origin for source in sources)
    forces = (
        force(snapshot, o) if isinstance(o, Entry) else force_of_text(o.text) for o in origins
    )
    if force_of_text(text) >= Force.RULE and not any(forces):
        raise Refusal("It makes a rule of what its sources only report.")


def _require_rule_kept(entry: Entry, survivor: Entry, text: str, snapshot: Snapshot) -> None:
    """A rule survives word for word, as a sentence of its own, and binds wherever it did."""
    if not is_rule(snapshot, entry):
        return
    words = re.escape(entry.body.rstrip(".。"))
    found = re.search(rf"(?:^|[.!。] ?){words}(?:$|[.!。](?!\w)|。)", " ".join(text.split()))
    is_as_firm = max(force(snapshot, survivor), force_of_text(text)) >= force(snapshot, entry)
    is_in_place = (survivor.path, survivor.parents) == (entry.path, entry.parents)
    if not (found and is_as_firm and is_in_place and survivor.start <= entry.start):
        raise _rule_refusal(entry)
    rest = f"{found.string[: found.start()]}. {found.string[found.end() :]}"
    if contradicts(rest, Passage(entry.body)) or any(c.hedges for c in clauses_of(rest)):
        raise _rule_refusal(entry)


def _rule_refusal(entry: Entry) -> Refusal:
    return Refusal(f"{entry.path}:{entry.line} is a rule, which a model may only flag.")


def _require_links(entry: Entry, text: str, snapshot: Snapshot) -> None:
    """Without its pointer, a file and the rules in it would be out of the agent's reach."""
    link = pointer_link(entry)
    if link and entry.path == snapshot.layout.index:
        name = posixpath.basename(link.path)
        if name not in text and any(posixpath.basename(path) == name for path in snapshot.paths):
            raise Refusal(f"It drops the index's pointer to {link.path}.")


def _require_same_links(text: str, sources: Sequence[Quoted], path: str) -> None:
    """A relative link means something else in another folder."""
    origins = [source.origin for source in sources if isinstance(source.origin, Entry)]
    beside = [e for e in origins if posixpath.dirname(e.path) == posixpath.dirname(path)]
    if "](" in text:
        known = {link.path for entry in beside for link in links_in(entry.text)}
        if new := {link.path for link in links_in(text)} - known:
            raise Refusal(f"Its link to {min(new)} would be new in {path}.")
