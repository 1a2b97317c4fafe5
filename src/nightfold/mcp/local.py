"""The backend for this machine's own store and ledger."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nightfold import dream as engine
from nightfold import planning, settings
from nightfold.curator import prompting, run
from nightfold.curator.cutting import LIMIT
from nightfold.curator.packet import View
from nightfold.errors import Refused
from nightfold.fence import Caller
from nightfold.insights import seats
from nightfold.insights.curation import Actor
from nightfold.insights.recall import recall
from nightfold.insights.reconcile import Door
from nightfold.ledger import Ledger, open_ledger
from nightfold.mcp.backend import Answer, NewInsight, note_saved, saved
from nightfold.memory.project import Project
from nightfold.memory.store import Store
from nightfold.opening import opened_store, store_if_any
from nightfold.proposals.proposal import Proposal
from nightfold.team import dreaming

SHOWN = 30  # changes, findings, and places of one; the rest would only fill an agent's context


@dataclass(frozen=True, slots=True)
class LocalBackend:
    """The store is looked for at each call, since an agent may write its first memory later."""

    path: Path | None  # by default, the store of the current project
    seat: str

    def recall(self, query: str, limit: int) -> Answer:
        store = store_if_any(self.path)
        return recall(query, store=store, project=self._project(store), limit=limit).as_json()

    def search_insights(self, query: str, limit: int) -> Answer:
        return recall(query, project=self._project(store_if_any(self.path)), limit=limit).as_json()

    def save_insight(self, insight: NewInsight) -> Answer:
        project = self._project(store_if_any(self.path)) if insight.scope == "project" else ""
        draft, door = insight.draft(project), Door.open()
        caller = Caller(door.ledger.team, self._agent(door.ledger).name)
        return saved(dreaming.save_insight(door, caller, draft, *insight.backing))

    def read_note(self) -> Answer:
        if not settings.has_ledger():
            return {"note": ""}
        ledger = open_ledger()
        return {"note": seats.read_note(ledger, self._agent(ledger).name)}

    def save_note(self, text: str) -> Answer:
        ledger = open_ledger()
        return note_saved(seats.save_note(ledger, self._agent(ledger).name, text))

    def check(self) -> Answer:
        store = opened_store(self.path)
        proposal = planning.check(store).proposal
        errors = sum(finding.severity == "error" for finding in proposal.findings)
        return {"store": str(store.path), "errors": errors, **_outline(proposal)}

    def packet(self, limit: int | None, again: bool) -> Answer:
        with engine.looking(opened_store(self.path)) as (night, keyless):
            packed = run.show(night, keyless, View(limit or LIMIT, again=again))
        return {
            "instructions": prompting.instructions(),
            "has_news": bool(packed.marks),
            "packet": json.loads(packed.packet.text),
        }

    def submit(self, operations: Sequence[object]) -> Answer:
        store = opened_store(self.path)
        curator = run.Submission(json.dumps({"operations": operations}).encode())
        proposal = engine.dream(store, replace_pending=True, curator=curator).proposal
        about = {"store": str(store.path), "proposal": proposal.id, "status": proposal.status}
        return {**about, **_outline(proposal)}

    def _project(self, store: Store | None) -> str:
        return ((store and store.project()) or Project(Path.cwd(), None)).key

    def _agent(self, ledger: Ledger) -> Actor:
        if seats.is_person(ledger, self.seat):
            hint = "Start `nightfold mcp` with the `--seat` of an agent."
            raise Refused(f"The seat {self.seat!r} is a person's.", hint=hint)
        return Actor(seats.folded(self.seat), is_person=False)


def _outline(proposal: Proposal) -> Answer:
    """A curator's own changes come first, and errors before warnings."""
    whole = proposal.as_json()
    ranked = {
        "changes": sorted(whole["changes"], key=lambda change: not change["curated"]),
        "findings": sorted(whole["findings"], key=lambda finding: finding["severity"] != "error"),
    }
    shown = {
        name: [{**item, "entries": item["entries"][:SHOWN]} for item in items[:SHOWN]]
        for name, items in ranked.items()
    }
    omitted = {name: len(items) - len(shown[name]) for name, items in ranked.items()}
    return {**shown, "omitted": omitted, "refused": whole["refused"], "notes": whole["notes"]}
