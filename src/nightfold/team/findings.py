"""What an act teaches: a trap, a number or a lasting claim. An act is one sighting, ever."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from sqlalchemy import select

from nightfold.insights.gist import gist
from nightfold.insights.insight import Decision
from nightfold.insights.noise import why_noise
from nightfold.insights.reconcile import Door
from nightfold.insights.saving import LONGEST_TAG, SCORE
from nightfold.insights.signals import Provenance, Signal, read_signal
from nightfold.ledger import tables
from nightfold.memory.compare import Relation, compare
from nightfold.team.members import hours_of

if TYPE_CHECKING:
    from nightfold.team.lanes import Act

Claim = Literal["defect", "other"]

ACT = "act"  # the source
READ = 2_000  # characters of an act

_SENTENCE_END = r"(?<=[.!?])\s+|(?<=[。！？])|\n"
_FALSIFIER = r"\bfalsif(?:y|ier): *([^\n]+)"
_TRAP = (
    r"\b(?:broke|breaks|broken|fail(?:s|ed|ing)|crash(?:es|ed|ing)|hangs|hung|deadlock\w*"
    r"|corrupt\w*|leak(?:s|ed|ing)|tim(?:es|ed) out|overw(?:rites|rote)|truncates|regressed"
    r"|missing|lost|loses|vanish\w+|disappear\w+|silently|swallow(?:s|ed)|bounced|undelivered"
    r"|(?:was|were|got|gets) dropped|never (?:arriv|reach|ran|fir|sent|got)\w*"
    r"|reach(?:ed|es) no ?(?:body|one)|no ?(?:body|one) (?:saw|got|received|was told))\b"
)
_DENIED = r"(?:\b(?:no|not|nothing|none|never|without|zero|0)|n't)(?: \w+){0,2} $"
# A figure with its unit. Any other is as likely a ticket, a version or a time of day.
_NUMBER = (
    r"(?<![\w#.:/-])\d[\d,.]{0,15} ?(?:%|(?:[mµn]?s|sec(?:ond)?s?|min(?:ute)?s?|h|hours?|days?"
    r"|[kmgt]i?b|bytes|rps|qps|x|percent|dollars|euros|(?:[a-z]+ )?(?:per|an?|each) "
    r"(?:second|minute|hour|day|month|request|page|batch|call))\b|[a-z]*/(?:s|min|h)\b)|[$€£]\d"
    r"|\b(?:limit(?:ed)?|cap(?:s|ped)?|quota|max(?:imum)?|at most|up to|peak(?:s|ed)?|median|p\d\d)"
    r"(?: [a-z]+){0,3} \d"
)
_PASSING = (
    r"\?\W*$|\b(?:eta|will|\w+'ll|going to|back in|ago|so far|to go|spent|halfway)\b"
    r"|\d ?% (?:done|complete|through|of the way)"
)


class Finding(NamedTuple):
    headline: str
    body: str
    claim: Claim = "other"
    falsifier: str = ""
    topic: str = ""
    tags: tuple[str, ...] = ()

    def signal(self, now: datetime, **fields: object) -> Signal:
        context = {"kind": "lesson", "title": self.headline, "summary": self.body, "score": SCORE}
        said = {"topic": self.topic, "falsifier": self.falsifier, "claim": self.claim}
        return read_signal(
            {"raw_context": context, "domain_hints": self.tags, **said, **fields}, now
        )


def finding_in(act: Act) -> Finding | None:
    """Return what an act teaches, in its own words. `falsify: …` in it gives the falsifier."""
    text, falsifier = _parted(act.text[:READ])
    sentences = _sentences(text)
    stated = [s for s in sentences if not re.search(_PASSING, s, re.IGNORECASE)]
    traps = [s for s in stated if _is_trap(s)]
    if act.kind == "incident":
        claims = traps = traps or stated or sentences
    else:
        numbers = [s for s in stated if re.search(_NUMBER, s, re.IGNORECASE)]
        claims = traps or numbers or (stated if falsifier else _lessons(text))
    if not claims:
        return None
    finding = Finding(claims[0], text, "defect" if traps else "other", falsifier)
    # Noise would use up the act's one signal, which a dream may yet put better.
    return None if why_noise(_signal(act, finding)) else finding


def sight(door: Door, act: Act, finding: Finding, now: datetime) -> Decision:
    """Whoever sends it, the signal is the act's own: the door takes it once, on the act's night."""
    lane = tables.lanes.c
    with door.ledger.reading() as connection:
        query = select(lane.title).where(lane.team == door.ledger.team, lane.id == act.lane)
        # With no topic, the wiki names the page after the first tag.
        finding = finding._replace(
            tags=finding.tags or (connection.scalars(query).one()[:LONGEST_TAG],)
        )
    theirs = replace(door, hours=hours_of(door.ledger, act.seat))
    provenance = Provenance(conversation=act.id, quote=act.text[:READ])
    return theirs.reconcile(_signal(act, finding), provenance=provenance, now=now)


def is_about(headline: str, act: Act) -> bool:
    """Whether the act has half of a headline's terms, and every figure, and does not deny it."""
    ours, text = gist(headline), act.text[:READ]
    opposed = (one for one in _sentences(text) if _is_negated(one) != _is_negated(headline))
    relations = (compare(ours.claim, gist(one).claim).relation for one in opposed)
    return (
        2 * len(ours.terms & gist(text).terms) >= len(ours.terms) > 0
        and _figures(headline) <= _figures(text)
        and Relation.CONFLICT not in relations
    )


def _sentences(text: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(_SENTENCE_END, text) if part.strip()]


def _signal(act: Act, finding: Finding) -> Signal:
    whose = {"signal_id": act.id, "source": ACT, "actor": act.seat, "scope": "team"}
    return finding.signal(act.at, **whose, source_refs=[act.id])


def _parted(text: str) -> tuple[str, str]:
    if not (found := re.search(_FALSIFIER, text, re.IGNORECASE)):
        return text, ""
    before, falsifier = text[: found.start()].rstrip(), found[1].strip()
    if before.endswith("("):
        falsifier = falsifier.rstrip(".").removesuffix(")")
    return (before.rstrip("(;, ") + text[found.end() :]).strip(), falsifier


def _is_trap(sentence: str) -> bool:
    lower = sentence.casefold()
    starts = (found.start() for found in re.finditer(_TRAP, lower))
    return any(not re.search(_DENIED, lower[max(start - 40, 0) : start]) for start in starts)


def _is_negated(sentence: str) -> bool:
    """A bare "no" does not count: "with no owner" only rewords "with an empty owner"."""
    return re.search(r"\b(?:not|never|cannot|no longer)\b|n['’]t\b", sentence.lower()) is not None


def _lessons(text: str) -> list[str]:
    from nightfold.learning.picking import lessons_in

    return [pick.statement for pick in lessons_in(text)]


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?", text.replace(",", "")))
