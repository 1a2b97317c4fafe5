"""Sort what leaves the index into a few topic files, the same ones night after night."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, groupby

import msgspec

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.topics import is_topic
from nightfold.memory.wording.genre import Genre
from nightfold.tidy.fit.cues import slug, subject_of
from nightfold.tidy.fit.worth import Thought, Worth
from nightfold.tidy.pointers import SUB_INDEX, PointerStyle, phrase

OWN_FILE = 12  # lines of detail from which a section gets a file under its own name


class Shelf(msgspec.Struct, frozen=True):
    """A sort of topic file. `title` and `advice` are keys of phrases."""

    stem: str
    title: str
    advice: str
    type: str  # as Claude Code sorts its topic files
    reason: str


RULES = Shelf("more-rules", "rules", "open_rules", "feedback", "rules that do not fit")
LESSONS = Shelf("lessons", "lessons", "open_lessons", "project", "lessons")
NOTES = Shelf("notes", "notes", "open_reference", "project", "notes")
LISTING = Shelf("index", "index", "open_index", "reference", "pointers")
DETAIL = Shelf("reference", "reference", "open_reference", "reference", "reference detail")
LOG = Shelf("work-log", "work_log", "open_log", "project", "finished work")
_ORDER = (RULES, LESSONS, NOTES, LISTING, DETAIL, LOG)  # of their pointers


class Topic(msgspec.Struct):
    path: str
    title: str
    shelf: Shelf
    thoughts: list[Thought] = []


class Filing:
    def __init__(self, snapshot: Snapshot, index: Document, style: PointerStyle) -> None:
        self._snapshot = snapshot
        self._index = index
        self._language = style.language
        self._own = {path for path in snapshot.paths if is_topic(snapshot, path)}
        self._taken = {path.casefold() for path in (*snapshot.files, *snapshot.others)}
        budget = snapshot.layout.budget
        # Pointers may take about a twelfth of the index.
        self.room = min((budget.lines or 200) // 24, (budget.size or 25_000) // 2_500)

    def sort(self, thoughts: Sequence[Thought]) -> list[Topic]:
        shelved: defaultdict[Shelf, list[Thought]] = defaultdict(list)
        for thought in sorted(thoughts, key=lambda thought: thought.entries[0].start):
            shelved[self._shelf(thought)].append(thought)
        topics: dict[str, Topic] = {}
        for shelf in _ORDER:
            for stem, title, some in self._named(shelf, shelved[shelf]):
                path = self._path(stem)
                topics.setdefault(path, Topic(path, title, shelf)).thoughts.extend(some)
        return [topic for topic in topics.values() if topic.thoughts]

    def part_of(self, thought: Thought) -> Entry | None:
        """The outermost section that holds the thought."""
        above = (p for p in thought.entries[0].parents if p.kind is Kind.HEADING)
        return next((heading for heading in above if heading is not self._index.title), None)

    def _shelf(self, thought: Thought) -> Shelf:
        if thought.worth >= Worth.UNLOADED_RULE:
            return RULES
        if self.room < 2:
            return NOTES
        if thought.is_listing:
            return LISTING
        if thought.genre <= Genre.HISTORY:
            return LOG
        if self.room < 4:
            return NOTES
        return {Genre.DETAIL: DETAIL, Genre.LESSON: LESSONS}.get(thought.genre, NOTES)

    def _named(
        self, shelf: Shelf, thoughts: list[Thought]
    ) -> Iterator[tuple[str, str, list[Thought]]]:
        if shelf is LISTING:
            yield from self._sub_indexes(thoughts)
            return
        if shelf is DETAIL:
            for subject in self._deserving(thoughts):
                yield slug(subject), subject, [t for t in thoughts if self._subject(t) == subject]
                thoughts = [thought for thought in thoughts if self._subject(thought) != subject]
        yield shelf.stem, phrase(self._language, shelf.title), thoughts

    def _deserving(self, thoughts: Sequence[Thought]) -> Iterator[str]:
        """The sections with a file of their own already, and the largest while there is room."""
        lines: Counter[str] = Counter()
        for thought in thoughts:
            lines[self._subject(thought)] += sum(e.end - e.start for e in thought.entries)
        shared = {self._path(shelf.stem) for shelf in _ORDER}
        spare = self.room // 2 - len(self._own - shared)
        for subject, length in lines.most_common():
            if slug(subject) and self._path(slug(subject)) in self._own:
                yield subject
            elif slug(subject) and length >= OWN_FILE and spare > 0:
                spare -= 1
                yield subject

    def _sub_indexes(self, thoughts: list[Thought]) -> Iterator[tuple[str, str, list[Thought]]]:
        """Fill numbered sub-indexes in turn, keeping a section together where it fits in one."""
        stems = (f"index-{number}" for number in count(1))
        stem, space = "", 0
        for _, section in groupby(thoughts, self.part_of):
            waiting = list(section)
            while waiting:
                if space <= 0 or space < len(waiting) <= SUB_INDEX // 3:
                    stem = next(stems)
                    document = self._snapshot.document(self._path(stem))
                    space = SUB_INDEX - (len(document.entries) if document else 0)
                    continue
                title = f"{phrase(self._language, LISTING.title)} {stem.partition('-')[2]}"
                yield stem, title, waiting[:space]
                waiting, space = waiting[space:], space - len(waiting[:space])

    def _subject(self, thought: Thought) -> str:
        part = self.part_of(thought)
        return subject_of(part.body) if part else ""

    def _path(self, stem: str) -> str:
        """The owner's own files are never added to, whatever they are called."""
        names = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
        return next(
            path
            for path in (posixpath.join(self._snapshot.layout.topics, name) for name in names)
            if (path in self._own and self._snapshot.is_writable(path))
            or path.casefold() not in self._taken
        )
