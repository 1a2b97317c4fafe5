"""Turn "yesterday" and "last week" into dates, counted from the day that the entry was written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from nightfold.memory.entries import Address, Document, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dating import Day
from nightfold.memory.time.relative_dates import Phrase, may_be_relative, phrases_in
from nightfold.memory.wording.held import held
from nightfold.proposals.changes import Change, Citation, Rewrite
from nightfold.tidy.context import Context
from nightfold.tidy.roles import is_template


def find(snapshot: Snapshot, context: Context) -> Iterator[Change]:
    for document in snapshot.documents():
        if _is_worth_reading(snapshot, document):
            yield from _changes(snapshot, document, context)


def _is_worth_reading(snapshot: Snapshot, document: Document) -> bool:
    """A log's date is plain to its reader, and a template's phrases are examples."""
    path = document.path
    if snapshot.layout.is_log(path) or is_template(path) or not snapshot.is_writable(path):
        return False
    return may_be_relative("".join(document.lines))


def _changes(snapshot: Snapshot, document: Document, context: Context) -> Iterator[Change]:
    read_by_programs = None
    for entry in document.entries:
        phrases = [] if entry.kind is Kind.CODE else phrases_in(entry.text)
        if not phrases or not (written := context.dating.day(snapshot, entry)):
            continue
        read_by_programs = held(document) if read_by_programs is None else read_by_programs
        if entry not in read_by_programs and (change := _change(document, entry, phrases, written)):
            yield change


def _change(
    document: Document, entry: Entry, phrases: Sequence[Phrase], written: Day
) -> Change | None:
    text = entry.text
    for phrase in reversed(phrases):
        # All or none: a later dream could take the new date for the day of writing, and count a
        # phrase that was left from there.
        if not (when := phrase.period(written.day)):
            return None
        text = text[: phrase.start] + phrase.absolute(when) + text[phrase.end :]
    if phrases_in(text):
        return None
    said = dict.fromkeys(" ".join(entry.text[p.start : p.end].split()) for p in phrases)
    *others, last = (f'"{words}"' for words in said)
    subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
    return Change.of(
        "date",
        f"It was written on {written.day}, so {subject} counted from that day.",
        [_rewrite(document.address(entry), entry.text, text, phrases)],
        safe=False,
        text=text,
        citations=[Citation(*written.proof)],
    )


def _rewrite(address: Address, old: str, new: str, phrases: Sequence[Phrase]) -> Rewrite:
    """A rewrite replaces every occurrence, so take in the text around until no other matches."""
    start, tail = phrases[0].start, len(old) - phrases[-1].end
    while old.find(span := old[start : len(old) - tail]) != old.rfind(span):
        start, tail = max(start - 8, 0), max(tail - 8, 0)
    return Rewrite(address, span, new[start : len(new) - tail])
