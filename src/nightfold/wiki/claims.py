"""From a lesson to the change that puts it on its topic's page, or to what it lacks for that."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from nightfold.insights.insight import Insight
from nightfold.insights.matching import Wording, repeats
from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.entries import STATEMENTS, Kind, fingerprint
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Add, Change, Citation, Edit, Rewrite
from nightfold.tidy.fit.cues import slug
from nightfold.wiki.falsifiers import lack_of
from nightfold.wiki.pages import LOCAL_DATES, Line, Page, claim_line, opening, pages_of
from nightfold.wiki.witnesses import Witnesses

NEAREST = 20  # lines that a lesson is compared with
NO_TOPIC = "general"


@dataclass(frozen=True, slots=True)
class Candidate:
    lesson: Insight
    is_earned: bool  # by the ledger's sightings alone
    citations: Sequence[Citation]
    corrects: Sequence[str] = ()  # the words of the insights that it superseded

    @property
    def day(self) -> date:
        nights = (seen.night for seen in self.lesson.sightings)
        return max(nights, default=self.lesson.created_at.date())


@dataclass(frozen=True, slots=True)
class Verdict:
    """With neither a change nor a lack, the page has the claim already."""

    candidate: Candidate
    path: str
    change: Change | None = None
    lacks: tuple[str, ...] = ()

    @property
    def note(self) -> str:
        lesson = self.candidate.lesson
        return f"Insight {lesson.id}, “{lesson.title}”, lacks {' and '.join(self.lacks)}."


class Wiki:
    def __init__(self, snapshot: Snapshot, witnesses: Witnesses) -> None:
        self._snapshot, self._witnesses = snapshot, witnesses
        self._pages = {page.path: page for page in pages_of(snapshot)}
        self._by_term: defaultdict[str, list[Line]] = defaultdict(list)
        for line in (line for page in self._pages.values() for line in page.lines):
            for term in Claim.of_text(line.said).terms if line.entry.kind in STATEMENTS else ():
                self._by_term[term].append(line)

    def weigh(self, candidate: Candidate) -> Verdict:
        lesson = candidate.lesson
        wrong = [x for old in candidate.corrects for x in self._saying(old) if _stands(x)]
        wrong = [line for line in wrong if line.said != lesson.title]
        path = wrong[0].entry.path if wrong and not lesson.topic else self._path(_topic(lesson))
        saying = [line for line in self._saying(lesson.title) if line not in wrong]
        if any(_stands(line) and line.entry.path == path for line in saying):
            return Verdict(candidate, path)
        wrong = list(dict.fromkeys([*wrong, *self._against(lesson.title, path)]))
        if lacks := tuple(self._lacks(candidate, saying, wrong)):
            return Verdict(candidate, path, lacks=lacks)
        return Verdict(candidate, path, self._change(candidate, path, wrong))

    def _lacks(self, candidate: Candidate, saying: list[Line], wrong: list[Line]) -> Iterator[str]:
        lesson = candidate.lesson
        nights = {seen.night for seen in lesson.sightings}
        is_witness = self._witnesses.is_second_sighting
        others = (is_witness(x, lesson.author, nights) for x in saying if not x.is_struck)
        if not (candidate.is_earned or any(others)):
            yield "a second sighting, on another night and in another conversation"
        if lack := lack_of(lesson.title, lesson.falsifier):
            yield lack
        if later := next((x for x in wrong if x.day and x.day > candidate.day), None):
            yield f"a sighting since {later.day}, when {later.entry.path} said otherwise"
        elif not wrong and (struck := next((x for x in saying if x.is_struck), None)):
            yield f"a person's edit, since {struck.entry.path}:{struck.number} has it struck out"

    def _change(self, candidate: Candidate, path: str, wrong: Sequence[Line]) -> Change:
        lesson = candidate.lesson
        text = claim_line(lesson.title, candidate.day, lesson.falsifier, lesson.claim)
        edits: list[Edit] = [*self._adds(text, path, _topic(lesson), wrong)]
        edits += [Rewrite(self._snapshot.address(x.entry), x.written, x.struck()) for x in wrong]
        reason = f"A claim for {path}: “{lesson.title}”"
        reason += "".join(f" It corrects “{line.said}”" for line in wrong)
        change = Change.of(
            "supersede" if wrong else "add",
            reason,
            edits,
            safe=False,
            text=f"{text} [src: {lesson.id}]",  # by which adoption marks the insight promoted
            citations=candidate.citations,
        )
        return replace(change, id=fingerprint("claim", lesson.id)[:8])

    def _adds(self, text: str, path: str, topic: str, wrong: Sequence[Line]) -> Iterator[Add]:
        page, is_local = self._pages.get(path), self._witnesses.hours is None
        if page is None:
            yield Add(path, text, preamble=opening(topic) + f"\n{LOCAL_DATES}\n" * is_local)
            return
        address = self._snapshot.address
        if is_local and not any(
            "local date" in block.key.lower() for block in page.document.blocks
        ):
            yield Add(path, LOCAL_DATES, address(page.summary.entry) if page.summary else None)
        kin = [x.entry for x in (*page.claims, *wrong) if x.entry.path == path]
        last = next((entry for entry in reversed(kin) if entry.kind is not Kind.ROW), None)
        has_sections = any(block.level > 1 for block in page.document.blocks)
        if last:
            yield Add(path, text, address(last))
        else:
            yield Add(path, text, headings=("## Claims",) if has_sections else ())

    def _path(self, topic: str) -> str:
        """Return the page that has the topic as its name or title, or else a new one's."""
        name = slug(topic) or NO_TOPIC
        named = (page for page in self._pages.values() if name in _names(page))
        if page := min(named, key=lambda page: page.path.count("/"), default=None):
            return page.path
        layout, path = self._snapshot.layout, f"{name}.md"
        return (
            f"{name}-notes.md" if layout.is_generated(path) or layout.is_read_only(path) else path
        )

    def _near(self, said: str) -> list[Line]:
        shared: defaultdict[Line, int] = defaultdict(int)
        for term in sorted(Claim.of_text(said).terms):
            for line in self._by_term.get(term, ()):
                shared[line] += 1
        return sorted(shared, key=lambda line: -shared[line])[:NEAREST]

    def _saying(self, said: str) -> list[Line]:
        return [line for line in self._near(said) if repeats(Wording(said), Wording(line.said))]

    def _against(self, said: str, path: str) -> Iterator[Line]:
        claim = Claim.of_text(said)
        for line in self._near(said):
            is_rival = _stands(line) and line.entry.path == path
            if is_rival and compare(claim, Claim.of_text(line.said)).relation is Relation.CONFLICT:
                yield line


def _stands(line: Line) -> bool:
    return line.is_claim and not line.is_struck


def _topic(lesson: Insight) -> str:
    return next((name[:80] for name in (lesson.topic, *lesson.tags) if slug(name[:80])), NO_TOPIC)


def _names(page: Page) -> tuple[str, ...]:
    stem = posixpath.splitext(page.path)[0]
    return slug(stem), slug(posixpath.basename(stem)), slug(page.name)
