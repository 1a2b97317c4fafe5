"""What subagents left behind: their hand-offs, and the harness's log of their runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path, PurePosixPath

import msgspec

from nightfold.insights.signals import moment
from nightfold.learning.records.notes import day_of
from nightfold.learning.records.outline import Item, outline
from nightfold.learning.records.prose import lasts, picked
from nightfold.learning.records.record import (
    Occasion,
    Record,
    Remark,
    mark_of,
    modified,
    noon,
    rows,
    unreadable,
    unrecognised,
)
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store

LOG = "../hooks/.log/subagent.jsonl"
LARGEST = 200_000  # bytes of a hand-off that are read
STATED = 0.7  # the score of what a hand-off sets down for later
SUCCESSES = ("success", "succeeded", "complete", "completed", "done", "ok", "pass", "passed")
FAILURES = ("failure", "failed", "fail", "error", "blocked", "aborted", "escalated", "timeout")

# Section -> the keys of the claim, those of its grounds, and how the two are put together.
_INCIDENT = (("description", "summary", "incident"), ("resolution", "fix", "lesson"), "{}: {}")
_SECTIONS = {
    "decisions_made": (("decision",), ("rationale", "reason", "why"), "{}: {}"),
    "rejected_hypotheses": (
        ("hypothesis", "description"),
        ("reason", "why_rejected", "rejected_because", "evidence", "why"),
        "Ruled out: {} ({})",
    ),
    "incidents": _INCIDENT,
    "incidents_referenced": _INCIDENT,
    "blockers_encountered": (("description", "blocker"), ("resolution",), "{}. Resolved by: {}"),
}
_UNRESOLVED = (
    r"(?i)(?:un(?:resolved|known)|none|n/a|tbd|open|pending|not|still|waiting|escalated)\b"
)


class Run(msgspec.Struct, frozen=True):
    """A line of the subagent log."""

    ts: str
    agent_type: str
    session_id: str | None = None
    status: str | None = None
    model: str | None = None
    handoff_path: str | None = None
    files_modified: list[str] | str | None = None
    summary: str | None = None


def runs(store: Store) -> list[Run]:
    """Return the runs in the log of the harness that the store belongs to. Raises `OSError`."""
    return list(rows(store.root / LOG, Run)) if _log_mark(store) else []


def read_handoffs(store: Store, snapshot: Snapshot, seen: Mapping[str, str]) -> Iterator[Record]:
    @cache
    def by_name() -> dict[str, Run]:
        return {PurePosixPath(run.handoff_path or "").name: run for run in runs(store)}

    paths = (
        p for p in snapshot.others if p.startswith("handoffs/") and p.endswith((".yaml", ".yml"))
    )
    for path in sorted(paths):
        if (mark := mark_of(store.root / path)) and seen.get(path) != mark:
            try:
                yield _handoff(store.root, path, mark, by_name().get(PurePosixPath(path).name))
            except OSError as error:
                yield unreadable(path, mark, error)


def read_subagent_log(store: Store, _: Snapshot, seen: Mapping[str, str]) -> Iterator[Record]:
    if not (mark := _log_mark(store)) or seen.get(LOG) == mark:
        return
    try:
        logged = runs(store)
    except OSError as error:
        yield unreadable(LOG, mark, error)
        return
    remarks = [remark for run in logged if not run.handoff_path for remark in _of_run(run)]
    yield Record(LOG, mark, remarks) if logged or mark.startswith("0-") else unrecognised(LOG, mark)


def _log_mark(store: Store) -> str | None:
    return mark_of(store.root / LOG) if store.layout.name == "claude-repo" else None


def _of_run(run: Run) -> Iterator[Remark]:
    """A run that went well is only a status. One that fails on the same files again is more."""
    if not (at := moment(run.ts)):
        return
    occasion = Occasion("subagent", run.session_id or LOG, at)
    if run.summary:
        yield from picked(run.summary, occasion)
    files = run.files_modified or []
    if files and (run.status or "").casefold() in FAILURES:
        names = sorted(files.split(",") if isinstance(files, str) else files)[:3]
        said = f"The {run.agent_type} subagent fails on {', '.join(f'`{n}`' for n in names)}."
        yield occasion.remark(said, f"{run.agent_type}: {run.status}: {', '.join(names)}", STATED)


def _handoff(root: Path, path: str, mark: str, run: Run | None) -> Record:
    with (root / path).open("rb") as file:
        sections = outline(file.read(LARGEST).decode("utf-8-sig", "replace"))
    if sections.keys().isdisjoint(("status", "summary", *_SECTIONS)):
        return unrecognised(path, mark)
    head = {name: items[0].get("", "") for name, items in sections.items() if items}
    stamp = _first(head, ("timestamp", "ts", "created", "date")) or (run and run.ts)
    day = day_of(path)
    at = moment(stamp) or (noon(day) if day else modified(root / path))
    occasion = Occasion("handoff", head.get("session_id") or (run and run.session_id) or path, at)
    found = (_stated(name, item, occasion) for name in _SECTIONS for item in sections.get(name, ()))
    return Record(path, mark, list(filter(None, found)))


def _stated(section: str, item: Item, occasion: Occasion) -> Remark | None:
    """A decision without a rationale and a blocker that still stands teach nothing."""
    claims, reasons, form = _SECTIONS[section]
    claim, grounds = _first(item, ("", *claims)), _first(item, reasons)
    is_blocker = section == "blockers_encountered"
    if not claim or (is_blocker and re.match(_UNRESOLVED, grounds)):
        return None
    if grounds:
        said = form.format(claim.rstrip("."), grounds.rstrip(".")) + "."
    elif is_blocker or section == "decisions_made" or not lasts(claim):
        return None
    else:
        said = f"Ruled out: {claim}" if section == "rejected_hypotheses" else claim
    return occasion.remark(said, f"{claim} {grounds}", STATED) if lasts(said) else None


def _first(item: Item, keys: tuple[str, ...]) -> str:
    return next(filter(None, map(item.get, keys)), "")
