"""The digest in words, for a terminal and as Markdown."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from nightfold.display import brief, printable
from nightfold.memory.secrets import mask
from nightfold.morning.digest import HEADINGS, Digest, Item

NOTHING = "Nothing is new, and nothing is waiting."
# Inline markup, what starts a block inside a list item, and what makes a bare address a link.
_MARKUP = r"[\\`*_\[\]<>&|~#$@]|^[-+]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\."


def markdown(page: Digest) -> Iterator[str]:
    yield f"# {escaped(title(page))}"
    for heading, lines in sections(page, str):  # it may be read far from the current folder
        yield from ("", f"## {heading}", "")
        yield from (f"- {escaped(line)}" for line, _ in lines)
    if not any(page.sections.values()):
        yield from ("", NOTHING)


def ways_to_decide(page: Digest) -> Iterator[str]:
    """Yield, as Markdown, the commands that settle each waiting proposal."""
    ways = {"review": "Go through it", "adopt": "Adopt what is safe", "reject": "Drop it"}
    for item in page.sections.get("waiting", ()):
        if item.kind == "proposal":
            yield from ("", f"## Decide on {escaped(item.store)}")
            for command, purpose in ways.items():
                line = printable(shlex.join(["nightfold", command, item.store]))
                yield from ("", f"{purpose}:", "", f"    {line}")


def title(page: Digest) -> str:
    whose = f" for {page.owner}" if page.owner else ""
    return f"Digest{whose} since {page.since.astimezone():%Y-%m-%d %H:%M}"


def sections(
    page: Digest, spell: Callable[[Path], str] = brief
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield each heading that has something under it, with its lines and their commands."""
    for section, items in page.sections.items():
        lines = [(_line(item, spell), item.command) for item in items]
        if more := page.more.get(section):
            command = "nightfold insights list" if items[-1].kind == "insight" else ""
            lines.append((f"and {more:,} more", command))
        if lines:
            yield HEADINGS[section], lines


def _line(item: Item, spell: Callable[[Path], str]) -> str:
    if item.store:
        return f"{spell(Path(item.store))}: {item.title}"
    return f"{item.title} ({item.id})" if item.id else item.title


def escaped(text: str) -> str:
    """Masking comes first, since a backslash inside a key would hide it."""
    return re.sub(_MARKUP, r"\\\g<0>", printable(" ".join(mask(text).split())), flags=re.IGNORECASE)
