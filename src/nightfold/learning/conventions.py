"""Write a new memory as the store's own agent would."""

from __future__ import annotations

import json
import posixpath
import re
from datetime import datetime

from nightfold.learning.picking.cues import is_tool
from nightfold.memory.entries import SOURCE, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.phrases import phrase
from nightfold.memory.wording.rules import Force, force_of_text
from nightfold.proposals.changes import Add
from nightfold.tidy.fit.cues import slug
from nightfold.tidy.pointers import PointerStyle
from nightfold.tidy.summaries import clipped

CODEX_NOTES = "extensions/ad_hoc/notes"
_LESSONS = re.compile(r"(?i)lesson|preference|feedback|convention|rules|learn|教训|偏好|教訓|교훈")


def remembered(snapshot: Snapshot, said: str, source: str, when: datetime) -> tuple[str, list[Add]]:
    """Return a statement as it will read, with its source, and the edits that write it."""
    said, layout = _capitalised(_inert(said)), snapshot.layout
    text = f"{said} [src: {source}]"
    name = f"{slug(said) or 'lesson'}-{source[:4]}"
    if layout.name == "codex":
        return text, [Add(f"{CODEX_NOTES}/{when:%Y%m%dT%H%M%S}-{name}.md", text)]
    style = PointerStyle.of(snapshot)
    if layout.name.startswith("claude"):
        sort = "feedback" if force_of_text(said) > Force.NONE else "project"
        path = posixpath.join(layout.topics, f"{sort}_{name}.md")
        fields = {"name": name, "description": clipped(said, 150), "type": sort}
        head = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
        # Only the index is sure to load, so the cue says it all and the title is a mere label.
        pointer = style.line(phrase(style.language, "lesson"), path, clipped(said, 160))
        note = Add(path, text, preamble="\n".join(["---", *head, "---", ""]))
        return text, [note, _in_index(snapshot, style, pointer)]
    return text, [_in_index(snapshot, style, style.bullet + text)]


def source_of(entry: Entry) -> str | None:
    """Return the id of the insight that an entry was promoted from."""
    return match[1] if (match := SOURCE.search(entry.text)) else None


def _in_index(snapshot: Snapshot, style: PointerStyle, text: str) -> Add:
    """With the index's other lessons, or under a heading of their own, never under a log's."""
    index = snapshot.index
    if index is None:
        keeps_index = snapshot.layout.indexed or snapshot.layout.name in ("openclaw", "hermes")
        return Add("MEMORY.md" if keeps_index else "lessons.md", text)
    headings = [b for b in index.blocks if b.kind is Kind.HEADING and b is not index.title]
    kin = [e for e in index.entries if e.section and _LESSONS.search(e.section.body)]
    if kin and kin[-1].kind is Kind.ITEM and not kin[-1].lead and not kin[-1].key[0].isdigit():
        return Add(index.path, text, after=index.address(kin[-1]))
    level = min((heading.level for heading in headings), default=0)
    heading = f"{'#' * level} {phrase(style.language, 'lessons')}"
    return Add(index.path, text, headings=(heading,) if level else ())


def _capitalised(said: str) -> str:
    """Open with a capital, unless the first word is code or a name: `iOS`, `src/app`, `pnpm`."""
    first = said.partition(" ")[0].rstrip(",:")
    is_word = first.islower() and re.sub("['’]", "", first).isalpha()
    return said[0].upper() + said[1:] if is_word and not is_tool(first) else said


def _inert(said: str) -> str:
    """A person's words stay words: they open no heading or comment, and import no file."""
    text = " ".join(said.split()).lstrip("#>-*+ ").replace("<!--", r"\<!--")
    return re.sub(
        r"`[^`]*`|(?<!\S)(@[\w./~-]*[./][\w./~-]*\w)", lambda m: f"`{m[1]}`" if m[1] else m[0], text
    )
