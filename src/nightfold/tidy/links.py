"""Repoint links whose target moved, and report those whose target is gone."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nightfold.memory.entries import Entry
from nightfold.memory.links import RELATIVE_FORMS, Link, quote_path, relative
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Finding, counted
from nightfold.tidy.context import Context
from nightfold.tidy.repository.paths import outdated
from nightfold.tidy.repository.tense import is_history, is_record
from nightfold.tidy.respelling import respelled
from nightfold.tidy.survey import Survey

NAMED = 3  # dead targets in one message
ALIKE = 88  # percent, for a file's name to be suggested

Dead = tuple[Entry, Link]


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    survey = Survey(snapshot, context)
    dead: list[Dead] = []
    for document in snapshot.documents():
        for entry in survey.linking(document):
            moved: defaultdict[str, list[Link]] = defaultdict(list)
            for link in survey.broken(entry):
                if snapshot.is_writable(entry.path) and (home := survey.new_home(link, entry)):
                    moved[home].append(link)
                elif survey.is_dead(link, entry) and _is_missed(snapshot, entry):
                    dead.append((entry, link))
            for home, links in moved.items():
                yield _relink(snapshot, entry, links, home)
    if dead:
        entries = dict.fromkeys(entry for entry, _ in dead if not is_record(snapshot, entry.path))
        explained = {(told.entry, told.start) for told, _ in outdated(snapshot, context, entries)}
        dead = [(entry, link) for entry, link in dead if (entry, link.path_start) not in explained]
        yield from (_dead_links(snapshot, group) for group in _groups(snapshot, dead))


def _relink(snapshot: Snapshot, entry: Entry, links: Sequence[Link], home: str) -> Change:
    spellings = {(link.path_start, link.path_end): _spelling(link, entry, home) for link in links}
    edits = respelled(snapshot.address(entry), entry.text, spellings)
    reason = f"There is no {links[0].path}; the only file of that name is {home}."
    return Change.of("relink", reason, edits, safe=True, text=_spelling(links[0], entry, home))


def _spelling(link: Link, entry: Entry, home: str) -> str:
    path = relative(home, entry.path)
    if link.written.startswith("./") and not path.startswith("../"):
        path = "./" + path
    return quote_path(path) if link.form in RELATIVE_FORMS else path


def _is_missed(snapshot: Snapshot, entry: Entry) -> bool:
    """A link in a report of finished work was right on the day, as in a log."""
    return entry.path == snapshot.layout.index or not is_history(snapshot, entry)


def _groups(snapshot: Snapshot, dead: Sequence[Dead]) -> list[list[Dead]]:
    """Group links by target where several files miss it, and the rest by file.

    An agent follows the index's links, so each of its entries is a group by itself.
    """
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for entry, link in dead:
        sources[_target(entry, link)].add(entry.path)
    groups: defaultdict[object, list[Dead]] = defaultdict(list)
    for entry, link in dead:
        target = _target(entry, link)
        key = ("to", target) if len(sources[target]) > 1 else ("in", entry.path)
        groups[entry if entry.path == snapshot.layout.index else key].append((entry, link))
    return list(groups.values())


def _target(entry: Entry, link: Link) -> str:
    folder = posixpath.dirname(entry.path) if link.form in RELATIVE_FORMS else ""
    return posixpath.normpath(posixpath.join(folder, link.path))


def _dead_links(snapshot: Snapshot, group: Sequence[Dead]) -> Finding:
    entries = list(dict.fromkeys(entry for entry, _ in group))
    paths = list({_target(entry, link): link.path for entry, link in group}.values())
    named = ", ".join(paths[:NAMED]) + (f" and {len(paths) - NAMED} more" * (len(paths) > NAMED))
    files = len({entry.path for entry in entries})
    message = f"{named} {'does' if len(paths) == 1 else 'do'} not exist"
    message += f", but {counted(files, 'file')} link to it." if files > 1 else "."
    if len(paths) == 1 and (alike := _likeliest(snapshot, _target(*group[0]), entries[0].path)):
        message += f" The nearest name is {alike}."
    return Finding.of(
        "dead-link",
        f"{message} Restore the file, or correct or remove the link.",
        list(map(snapshot.address, entries)),
        severity="error" if entries[0].path == snapshot.layout.index else "warning",
        about=paths[0],
    )


def _likeliest(snapshot: Snapshot, target: str, source: str) -> str | None:
    from rapidfuzz import fuzz, process

    others = [path for path in snapshot.paths if path != source]
    found = process.extractOne(target, others, scorer=fuzz.ratio, score_cutoff=ALIKE)
    return found[0] if found else None
