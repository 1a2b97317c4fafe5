"""Show a packet to an agent, take its operations, and turn any operations into a curation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from nightfold.curator import checks
from nightfold.curator.desk import Desk, citable, keep_citable
from nightfold.curator.news import ledger_marks
from nightfold.curator.packet import Packed, Packer, View
from nightfold.curator.shapes import Evidence
from nightfold.errors import BadInput
from nightfold.learning.night import Night
from nightfold.memory.secrets import mask
from nightfold.proposals.changes import counted
from nightfold.proposals.curation import Curation
from nightfold.proposals.proposal import Proposal, Refusal
from nightfold.proposals.state import save

if TYPE_CHECKING:
    from nightfold.curator.checks.signalling import Told
    from nightfold.insights.reconcile import Door

LARGEST_REPLY = 2_000_000  # bytes
_SHAPE = 'Send {"operations": [...]}; `nightfold packet --prompt` describes them.'


def show(night: Night, keyless: Proposal, view: View) -> Packed:
    """Return the next packet, and remember it for `submit`. Looking uses nothing up."""
    desk, packer = Desk.of(night.state), Packer.of(night, keyless, view)
    packed = packer.pack(packer.unjudged(desk.judged_in(night.snapshot)))
    keep_citable(night.state, packed.citable)
    desk.shown = set(packed.marks)
    desk.save(night.state)
    return packed


class Submission:
    """The operations of an agent that has read `packet`."""

    def __init__(self, reply: bytes) -> None:
        if len(reply) > LARGEST_REPLY:
            message = f"The operations are over the limit of {LARGEST_REPLY:,} bytes."
            raise BadInput(message, hint="Submit them in parts.")
        self._reply = reply.decode("utf-8-sig", errors="replace")
        self._operations, self._problem = checks.operations_in(self._reply)
        if self._problem and not self._operations:
            raise BadInput(f"No operation could be read. {mask(self._problem)}", hint=_SHAPE)

    def curate(self, night: Night, keyless: Callable[[], Proposal]) -> Curation:
        curation = judged(self._operations, night, citable(night.state), keyless)
        return replace(curation, notes=[*filter(None, [self._problem]), *curation.notes])

    def file(self, night: Night, proposal: Proposal) -> None:
        folder = night.state.proposal_folder(proposal.id) / "curator"
        save(folder / "submitted.json", checks.masked(self._operations))
        desk = Desk.of(night.state)
        # The rest of a reply that was cut off is still to come.
        desk.settle(night, set() if self._problem else set(desk.shown), proposal)


def judged(
    operations: Sequence[object],
    night: Night,
    evidence: Mapping[str, Evidence],
    keyless: Callable[[], Proposal],
) -> Curation:
    """Check operations, and send the signals among them through the door."""
    verdict = checks.judge(
        operations,
        night.snapshot,
        evidence,
        project_key=night.project_key,
        now=night.now,
        keyless=lambda: keyless().changes,
    )
    if not verdict.signals:
        return curation_of(verdict)
    from nightfold.insights.reconcile import Door

    known = ledger_marks(night)
    notes = list(sent(verdict.signals, Door.open(), night.now))
    desk = Desk.of(night.state)
    desk.judged |= ledger_marks(night) - known  # its own words are no news to a curator
    desk.save(night.state)
    return curation_of(verdict, notes)


def curation_of(verdict: checks.Judged, notes: Sequence[str] = ()) -> Curation:
    return Curation(
        verdict.changes,
        verdict.findings,
        verdict.evidence,
        [Refusal(operation, reason) for operation, reason in verdict.refused],
        [*verdict.notes, *notes],
        has_signalled=bool(verdict.signals),
    )


def sent(signals: Sequence[Told], door: Door, now: datetime) -> Iterator[str]:
    """Send signals through the door, and yield what became of them."""
    filed = set()
    for signal, provenance in signals:
        try:
            decision = door.reconcile(signal, provenance=provenance, now=now)
        except BadInput as error:
            yield f"A signal of the curator's was not kept. {error.message}"
            continue
        if decision.insight_id:
            filed.add(decision.insight_id)
        else:
            yield f"A signal of the curator's was not kept. {decision.reason}"
    if filed:
        yield (
            f"The curator added to {counted(len(filed), 'insight')}; a lesson is proposed once it "
            "is seen on two nights. See `nightfold insights list`."
        )
