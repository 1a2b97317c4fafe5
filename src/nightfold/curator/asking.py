"""Ask a model, packet after packet, until all is judged or a cap is reached."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from nightfold import settings
from nightfold.curator import checks, prompting
from nightfold.curator.desk import Desk
from nightfold.curator.models import Consultation, estimate_tokens
from nightfold.curator.packet import Packed, Packer, View
from nightfold.curator.run import judged
from nightfold.curator.shapes import Evidence
from nightfold.learning.night import Night
from nightfold.memory.secrets import mask
from nightfold.proposals.changes import counted
from nightfold.proposals.curation import Curation
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.state import save
from nightfold.schedule.nights import night_of

_FAILED = "Every model failed. What needs no model is proposed, and memory is untouched."


@dataclass(frozen=True, slots=True)
class Rehearsal:
    folder: Path
    packets: int
    input_tokens: int  # an estimate, on the high side


class Asking:
    """The curator of one dream. No models means those of the settings."""

    def __init__(self, models: tuple[str, ...], view: View, instructions: str = "") -> None:
        self._models, self._view = models, view
        self._prompt = prompting.instructions(instructions)
        self._sent: list[Packed] = []
        self._answered: set[str] = set()
        self._log: list[dict[str, object]] = []

    def curate(self, night: Night, keyless: Callable[[], Proposal]) -> Curation:
        desk, tonight = Desk.of(night.state), _tonight(night)
        consultation = Consultation(self._models, spent_tonight=desk.spent_on(tonight))
        proposal = keyless()
        packer = Packer.of(night, proposal, self._view)
        due = packer.unjudged(desk.judged_in(night.snapshot))

        def judge(operations: list[object], evidence: dict[str, Evidence]) -> Curation:
            return judged(operations, night, evidence, lambda: proposal)

        try:
            return self.consult(consultation, packer.packets(due), due, judge)
        finally:  # money is gone even if the dream goes no further
            desk = Desk.of(night.state)  # judging may have saved it
            desk.night, desk.spent = tonight, desk.spent_on(tonight) + consultation.spent
            desk.save(night.state)

    def consult(
        self,
        consultation: Consultation,
        packets: Iterable[Packed],
        due: set[str],
        judge: Callable[[list[object], dict[str, Evidence]], Curation],
    ) -> Curation:
        """Ask about each packet, and have the replies judged. Nothing is recorded."""
        operations, notes, failure = self._ask(consultation, packets)
        self._log = checks.masked(consultation.attempts)
        evidence: dict[str, Evidence] = {}
        for packed in self._sent:
            evidence |= packed.citable
        # All replies are judged as one, since the limits on retiring and observing are a dream's.
        curation = judge(operations, evidence)
        return replace(
            curation,
            notes=[*notes, *_left(due - self._answered, due, consultation), *curation.notes],
            attempts=[{k: v for k, v in each.items() if k != "reply"} for each in self._log],
            failure=failure,
        )

    def file(self, night: Night, proposal: Proposal) -> None:
        if self._sent:
            folder = night.state.proposal_folder(proposal.id) / "curator"
            self._write(folder, self._sent)
            save(folder / "attempts.json", self._log)
        Desk.of(night.state).settle(night, self._answered, proposal)

    def rehearse(self, night: Night, keyless: Proposal) -> Rehearsal:
        """Write what a dream would send if every call succeeded, and call nothing."""
        packer = Packer.of(night, keyless, self._view)
        due = packer.unjudged(Desk.of(night.state).judged_in(night.snapshot))
        packets = list(islice(packer.packets(due), settings.load().curator.max_calls))
        folder = night.state.folder / "packets" / "dry-run"
        self._write(folder, packets)
        tokens = sum(estimate_tokens(self._prompt + packed.packet.text) for packed in packets)
        return Rehearsal(folder, len(packets), tokens)

    def _ask(
        self, consultation: Consultation, packets: Iterable[Packed]
    ) -> tuple[list[object], list[str], str | None]:
        """Return the operations, what was wrong with the replies, and any failure."""
        operations: list[object] = []
        problems: list[str] = []
        for packed in packets:
            before = len(consultation.attempts)
            reply = consultation.ask(self._prompt, packed.packet.text)
            if len(consultation.attempts) > before:
                self._sent.append(packed)
            if reply is None:
                return operations, problems, _FAILED if consultation.failed else None
            some, problem = checks.operations_in(reply)
            if problem and not some:
                return operations, problems, f"The model's reply was of no use. {mask(problem)}"
            operations += some
            problems += [mask(problem)] if problem else []
            self._answered |= packed.marks
        return operations, problems, None

    def _write(self, folder: Path, packets: list[Packed]) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "prompt.md").write_bytes(self._prompt.encode(errors="replace"))
        for number, packed in enumerate(packets, start=1):
            (folder / f"packet-{number}.json").write_bytes(packed.packet.text.encode())


def _tonight(night: Night) -> date:
    """Without working hours a night turns at noon, so that midnight does not renew a cap."""
    hours = settings.load().hours
    return night_of(night.now if hours else night.now - timedelta(hours=12), hours)


def _left(left: set[str], due: set[str], consultation: Consultation) -> list[str]:
    if not due:
        return ["Nothing is new since the curator last looked, so no model was called."]
    waiting = f"{len(left):,} of {counted(len(due), 'item')} wait for the next dream"
    if left and consultation.stopped:
        return [f"The curator stopped at {consultation.stopped}; {waiting}."]
    if left and not consultation.attempts:
        return [
            f"No model was called: {counted(len(left), 'item')} would fit no packet. Raise --limit."
        ]
    return [f"The curator did not judge everything; {waiting}."] if left else []
