"""Find the commands that failed and were then fixed, and make signals of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nightfold.insights.signals import ME, Provenance
from nightfold.learning.instincts.corrections import correction, head
from nightfold.learning.instincts.shell import LONGEST, is_reckless, steps
from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import mask
from nightfold.transcripts.turns import Turn

SOURCE = "instinct"
PATIENCE = 5  # commands after a failure, among which its fix may be
QUOTED = 160  # characters of a command

# What may be written into memory: short, plain, and with no path of one machine.
_PLAIN = r"(?!.*(?:^|[ =:])(?:/|\.\./))[\w .:=/@+,&-]{1,100}"


@dataclass(frozen=True, slots=True)
class Fix:
    wrong: str  # without its arguments, as is `right`
    right: str
    failed: Turn
    worked: Turn


def fixes(turns: Iterable[Turn]) -> Iterator[Fix]:
    """Yield each fix once for a conversation, unless what failed went on to work there.

    Conversations may be interleaved, but each must be in order.
    """
    conversations: defaultdict[str, _Conversation] = defaultdict(_Conversation)
    for turn in turns:
        if turn.speaker == "tool" and len(turn.text) <= LONGEST:
            conversations[turn.conversation].follow(turn)
    for conversation in conversations.values():
        yield from conversation.found.values()


def signal_of(fix: Fix, project_key: str) -> tuple[dict[str, Any], Provenance]:
    """Return a lesson for the door. No word of it comes from a tool's output."""
    failed, worked = (" ".join(mask(t.text).split())[:QUOTED] for t in (fix.failed, fix.worked))
    conversation = fix.worked.conversation
    signal = {
        "signal_id": fingerprint(project_key, conversation, fix.wrong, fix.right),
        "source": SOURCE,
        "actor": ME,
        "scope": "project",
        "project": project_key,
        "created_at": fix.worked.at.isoformat(),
        "raw_context": {
            "kind": "lesson",
            "title": f"Run `{fix.right}`, not `{fix.wrong}`.",
            "trigger": f"about to run `{fix.wrong}`",
            "action": f"run `{fix.right}` instead",
        },
    }
    quote = f"`{failed}` failed, and `{worked}` worked."
    return signal, Provenance(speaker="tool", conversation=conversation, quote=quote)


class _Conversation:
    def __init__(self) -> None:
        self.found: dict[tuple[str, str], Fix] = {}
        self._count = 0
        self._failures: list[tuple[int, Turn]] = []

    def follow(self, turn: Turn) -> None:
        self._count += 1
        self._failures = [(n, t) for n, t in self._failures if self._count - n <= PATIENCE]
        if turn.error is not None:
            self._failures.append((self._count, turn))
        elif self._failures or self.found:
            self._succeed(turn)

    def _succeed(self, turn: Turn) -> None:
        worked = steps(turn.text)
        if not worked:
            return
        self.found = {k: f for k, f in self.found.items() if steps(f.failed.text) != worked}
        for number, failure in reversed(self._failures[:]):
            failed = steps(failure.text)
            if fix := _fix(failure, turn):
                self.found.setdefault((fix.wrong, fix.right), fix)
            if fix or list(map(head, failed)) == list(map(head, worked)):
                self._failures.remove((number, failure))


def _fix(failed: Turn, worked: Turn) -> Fix | None:
    before = steps(failed.text)
    found = correction(before, steps(worked.text), failed.error or "") if before else None
    if not found or is_reckless(worked.text):
        return None
    is_plain = all(re.fullmatch(_PLAIN, text) and mask(text) == text for text in found)
    return Fix(found.wrong, found.right, failed, worked) if is_plain else None
