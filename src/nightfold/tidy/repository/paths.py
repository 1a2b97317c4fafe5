"""Follow the project's paths that git renamed, and report those that it deleted."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from nightfold.memory.entries import Entry
from nightfold.memory.git.repository import Step
from nightfold.memory.links import is_markdown, quote_path, relative
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Citation, Finding
from nightfold.tidy.context import Context
from nightfold.tidy.repository.tense import entries_with, is_history, knows_it_is_gone
from nightfold.tidy.respelling import respelled
from nightfold.tidy.survey import Survey

# Without backticks, a path ends where ASCII does: Chinese puts no space around one.
_PATH = (
    r"(?<=`)[\w@\[\]-]*+[./][\w./@\[\]-]*+(?=[`:#])|(?<=\]\()[^\s()#:<>]++(?=[)# ])"
    r"|(?a:(?<![\w./~$:{}<>\\%-])(?<!\w@)[\w.-]++/[\w./-]*[\w/](?![\w/<{$-]|\.\w|(?<=/)\*))"
)


class Mention(NamedTuple):
    entry: Entry
    start: int
    written: str
    path: str  # from the project's root
    base: str = ""  # the file that it is written relative to, if not the root

    @property
    def end(self) -> int:
        return self.start + len(self.written)


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    renamed: defaultdict[tuple[Entry, tuple[Step, ...]], list[Mention]] = defaultdict(list)
    dead: defaultdict[tuple[Step, ...], dict[Entry, None]] = defaultdict(dict)
    for mention, trail in outdated(snapshot, context, entries_with(snapshot, b"/", b"`", b"](")):
        if trail[-1].to and snapshot.is_writable(mention.entry.path):
            renamed[mention.entry, trail].append(mention)
        else:
            dead[trail][mention.entry] = None
    for (_, trail), mentions in renamed.items():
        yield _relink(snapshot, mentions, trail)
    for trail, entries in dead.items():
        message = f"{_story(trail)} Correct or remove what is said of it."
        addresses = list(map(snapshot.address, entries))
        yield Finding.of("dead-path", message, addresses, about=trail[0].path)


def outdated(
    snapshot: Snapshot, context: Context, entries: Iterable[Entry]
) -> Iterator[tuple[Mention, tuple[Step, ...]]]:
    """Yield each mention that takes a departed path for present, with what became of the path."""
    project = context.project
    if project is None or not project.repository.is_present:
        return
    survey, missing = Survey(snapshot, context), list(_missing(snapshot, project, entries))
    fates = project.repository.fates({mention.path for mention in missing})
    for mention in missing:
        trail = fates.get(mention.path)
        if trail and _is_misled(mention, trail, project):
            is_ours = survey.finds(mention.entry, mention.start)
            if not is_ours and not is_history(snapshot, mention.entry):
                yield mention, trail


def written_paths(text: str) -> Iterator[re.Match[str]]:
    return _pattern().finditer(text)


def _missing(snapshot: Snapshot, project: Project, entries: Iterable[Entry]) -> Iterator[Mention]:
    has, prefix = cache(project.has), project.store_prefix
    for entry in entries:
        if "/" not in entry.text and "`" not in entry.text and "](" not in entry.text:
            continue
        for match in written_paths(entry.text):
            readings = list(_readings(entry, match, prefix))
            if any(
                has(reading.path) or _is_note(snapshot, reading, prefix) for reading in readings
            ):
                continue
            yield from readings


def _readings(entry: Entry, match: re.Match[str], prefix: str | None) -> Iterator[Mention]:
    is_link = entry.text.endswith("](", 0, match.start())
    written = unquote(match[0]) if is_link else match[0]
    bases = [""]
    if prefix is not None and (is_link or written.startswith("../")):
        bases.append(posixpath.join(prefix, entry.path))
    for base in bases:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(base), written))
        if path.partition("/")[0] not in ("", ".", "..") and path.isprintable():
            yield Mention(entry, match.start(), match[0], path, base)


def _is_note(snapshot: Snapshot, mention: Mention, prefix: str | None) -> bool:
    """Whether the path is that of a note of the store, which is the business of `links`."""
    folder = f"{prefix}/" if prefix else ""
    if prefix is None or not is_markdown(mention.path) or not mention.path.startswith(folder):
        return False
    is_link = bool(mention.base or prefix)
    return is_link and snapshot.layout.includes(mention.path.removeprefix(folder))


def _is_misled(mention: Mention, trail: Sequence[Step], project: Project) -> bool:
    entry, home = mention.entry, trail[-1].to
    if knows_it_is_gone(entry, mention.start, mention.end):
        return False
    if home and any(match[0].rstrip("/") == home for match in written_paths(entry.text)):
        return False
    is_link = entry.text.endswith("](", 0, mention.start)
    is_exact = is_link or (home is not None and "/" in mention.written.rstrip("/"))
    # `settings.py` may be short for another file of that name.
    return is_exact or not project.repository.tracks_ending(mention.path)


def _relink(snapshot: Snapshot, mentions: Sequence[Mention], trail: Sequence[Step]) -> Change:
    entry, home = mentions[0].entry, trail[-1].to or ""
    spellings = {(m.start, m.end): _spelling(m, home) for m in mentions}
    return Change.of(
        "relink",
        _story(trail),
        respelled(snapshot.address(entry), entry.text, spellings),
        safe=False,
        text=_spelling(mentions[0], home),
        citations=[Citation(step.commit.source, step.record) for step in trail],
    )


def _spelling(mention: Mention, home: str) -> str:
    path = relative(home, mention.base) + "/" * mention.written.endswith("/")
    if mention.written.startswith("./") and not path.startswith("../"):
        path = "./" + path
    return quote_path(path) if mention.entry.text.endswith("](", 0, mention.start) else path


def _story(trail: Sequence[Step]) -> str:
    return "C" + ", and ".join(step.record for step in trail)[1:] + "."


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(_PATH)
