"""The operations that become signals: a lesson from evidence, and an observation."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from nightfold.curator.checks.edits import said
from nightfold.curator.checks.grounds import Grounds, Quoted, Refusal
from nightfold.curator.checks.phrasing import clauses_of, keys_of
from nightfold.curator.checks.statements import require_support, statement
from nightfold.curator.checks.support import contradicts
from nightfold.curator.shapes import Evidence
from nightfold.insights.signals import DREAMING, ME, Provenance
from nightfold.memory.entries import fingerprint

OBSERVATIONS = ("profile_learning", "workflow_learning", "insight_candidate", "producer_problem")
SCORE = 0.8

Told = tuple[dict[str, Any], Provenance]


def lesson(grounds: Grounds, project_key: str) -> list[Told]:
    """Return one sighting for each turn or record that says the lesson."""
    text = statement(grounds.operation.text)
    cites = [cite for cite in grounds.cites if isinstance(cite.origin, Evidence)]
    require_support(text, cites)
    sightings: dict[str, Told] = {}
    for cite in cites:
        seen = cite.origin
        assert isinstance(seen, Evidence)
        if not _says(cite, text):
            raise Refusal(f"Its quote from {seen.id} does not say this, so it is no sighting.")
        signal = _signal(grounds, project_key, seen.at) | {
            "signal_id": fingerprint(seen.id, text, project_key),
            "source": seen.source,
            "raw_context": {"kind": "lesson", "title": text, "score": SCORE},
        }
        sightings[seen.id] = signal, Provenance(seen.speaker, seen.conversation, cite.quote)
    return list(sightings.values())


def observation(grounds: Grounds, project_key: str, now: datetime) -> Told:
    """An observation is the model's own thought, so only its values have to be in its sources."""
    operation, sources = grounds.operation, grounds.sources
    text = statement(operation.text)
    kind = "_".join(operation.kind.lower().replace("-", " ").split()) or "insight_candidate"
    if kind not in OBSERVATIONS:
        raise Refusal(f"An observation's kind is one of {', '.join(OBSERVATIONS)}.")
    known = {key for source in sources for key in source.passage.known}
    if not known & keys_of(text):
        raise Refusal("An observation cites what it is about.")
    for term in (term for clause in clauses_of(text) for term in clause.terms):
        if term.kind in ("number", "name") and term.key not in known:
            raise Refusal(f"Its sources do not have {term.written}.")
    context = {"kind": kind, "title": text, "summary": said(operation.reason), "score": SCORE}
    signal = _signal(grounds, project_key, now) | {
        "signal_id": fingerprint(DREAMING, text, project_key),
        "source": DREAMING,
        "source_refs": [source.citation.source for source in sources],
        "raw_context": context,
    }
    return signal, Provenance("agent", DREAMING, sources[0].quote)


def _says(cite: Quoted, text: str) -> bool:
    """Else any second turn, quoted at random, would earn a lesson its second night."""
    terms = [term for clause in clauses_of(text) for term in clause.terms]
    keys = {term.key for term in terms}
    has_numbers = all(term.key in cite.passage.keys for term in terms if term.kind == "number")
    is_about = 2 * len(keys & cite.passage.keys) >= len(keys) and bool(keys & keys_of(cite.quote))
    return is_about and has_numbers and not contradicts(text, cite.passage)


def _signal(grounds: Grounds, project_key: str, at: datetime) -> dict[str, Any]:
    operation = grounds.operation
    if operation.claim not in ("", "defect", "other"):
        raise Refusal('Its claim is "defect" or "other".')
    return {
        "actor": ME,
        "scope": "project",
        "project": project_key,
        "created_at": at.isoformat(),
        "topic": said(operation.topic),
        "falsifier": said(operation.falsifier),
        "claim": operation.claim or "other",
    }
