"""Turn thoughts that leave the index into changes, each with the pointer that finds it again."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dates import stated_date
from nightfold.memory.topics import MARK, pointers_to_topics
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.changes import Add, Change, Edit, Move, Rewrite, counted
from nightfold.tidy.fit.cues import subjects
from nightfold.tidy.fit.filing import LOG, RULES, Filing, Topic
from nightfold.tidy.fit.worth import Thought, Worth
from nightfold.tidy.pointers import PointerStyle, phrase

LARGEST_MOVE = 50  # thoughts; an edit to one of them holds back all the others
LONGEST_CUE = 120  # in the budget's unit


class Mover:
    def __init__(self, snapshot: Snapshot, index: Document, planned: Sequence[Change]) -> None:
        # Moves to one file must all bring the same pointer, or it would get two.
        self._planned = {
            change.edits[0].to: change for change in planned if isinstance(change.edits[0], Move)
        }
        self._snapshot = snapshot
        self._index = index
        self._style = PointerStyle.of(snapshot)
        self._filing = Filing(snapshot, index, self._style)
        self.pointers = pointers_to_topics(snapshot, Resolver(snapshot))

    def moves(self, thoughts: Sequence[Thought]) -> list[Change]:
        return [change for topic in self._filing.sort(thoughts) for change in self._changes(topic)]

    def _changes(self, topic: Topic) -> Iterator[Change]:
        pointer = self._pointer(topic)
        pointing = self._pointing(topic, pointer)
        if earlier := self._planned.get(topic.path):
            pointer, pointing = earlier.text, list(earlier.edits[1:])

        def batch(thought: Thought) -> tuple[Entry | None, bool]:
            return self._filing.part_of(thought), thought.worth < Worth.LOADED_RULE

        for (part, safe), run in groupby(topic.thoughts, batch):
            thoughts = list(run)
            for start in range(0, len(thoughts), LARGEST_MOVE):
                entries = [e for t in thoughts[start : start + LARGEST_MOVE] for e in t.entries]
                move = Move(tuple(map(self._index.address, entries)), topic.path, self._top(topic))
                lines = counted(sum(entry.end - entry.start for entry in entries), "line")
                origin = f" from “{part.body}”" if part else ""
                reason = f"Moves {lines} of {topic.shelf.reason}{origin} to {topic.path}."
                edits = [move, *pointing]
                text = pointer if pointing else ""
                yield Change.of("move", reason, edits, safe=safe, entries=move.entries, text=text)

    def _pointing(self, topic: Topic, pointer: str) -> list[Edit]:
        """Add the topic's pointer, or bring its cue up to date unless the owner reworded it."""
        existing = self.pointers.get(topic.path)
        if existing is None:
            return [Add(self._index.path, pointer, headings=self._heading())]
        is_ours = existing.text.endswith(phrase(self._style.language, topic.shelf.advice))
        if is_ours and existing.text != pointer and not is_rule(self._snapshot, existing):
            address = self._index.address(existing)
            return [Rewrite(address, existing.text, pointer)]
        return []

    def _pointer(self, topic: Topic) -> str:
        budget = self._snapshot.layout.budget
        allowance = min(LONGEST_CUE, max((budget.size or 25_000) // 40, 25))
        named: list[str] = []
        for subject in self._subjects(topic):
            if named and budget.measure(", ".join([*named, subject])) > allowance:
                break
            named.append(subject)
        advice = phrase(self._style.language, topic.shelf.advice)
        is_cramped = allowance <= 25 and topic.shelf is not RULES
        cue = "; ".join(filter(None, [", ".join(named), "" if is_cramped else advice]))
        return self._style.line(topic.title, topic.path, cue)

    def _subjects(self, topic: Topic) -> list[str]:
        entries = [entry for thought in topic.thoughts for entry in thought.entries]
        titles = [topic.title, *([self._index.title.body] if self._index.title else [])]
        if existing := self._snapshot.document(topic.path):
            entries = [*existing.entries, *entries]
        if topic.shelf is LOG:  # the latest work is the likeliest to be taken up again
            entries.sort(key=lambda entry: stated_date(entry) or date.min, reverse=True)
        return subjects(entries, besides=titles)

    def _heading(self) -> tuple[str, ...]:
        """New pointers get a section of their own where the index has sections and room."""
        headings = [block for block in self._index.blocks if block.kind is Kind.HEADING]
        levels = [heading.level for heading in headings if heading is not self._index.title]
        if not levels or self._filing.room < 1:
            return ()
        return (f"{'#' * min(levels)} {phrase(self._style.language, 'more')}",)

    def _top(self, topic: Topic) -> str:
        fields = {
            "name": posixpath.splitext(posixpath.basename(topic.path))[0],
            "description": f"{topic.title}; {phrase(self._style.language, topic.shelf.advice)}",
            "type": topic.shelf.type,
            MARK: self._index.path,
        }
        lines = (f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in fields.items())
        return "\n".join(["---", *lines, "---", "", f"# {topic.title}", ""])
