"""Read a hand-off as agents write it, which is often not valid YAML.

Nothing is resolved or built, so an alias is only text and cannot multiply.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from nightfold.memory.frontmatter import scalar

Item = dict[str, str]  # text that has no key of its own is under ""

_KEY = r"""["']?([a-z][a-z_]{0,40})["']?:(?:[ \t]+|$)"""
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')"""


def outline(text: str) -> dict[str, list[Item]]:
    """Return the items under each top-level key. A scalar is one item."""
    lines = [line for line in text.splitlines() if not re.match(r"\s*(?:#|```|---|$)", line)]
    margin = min(map(_indent, lines), default=0)
    sections: dict[str, list[str]] = {}
    section: list[str] = []
    for line in (line[margin:] for line in lines):
        if key := re.match(_KEY, line):
            section = sections[key[1]] = [line[key.end() :]]
        else:
            section.append(line)
    return {name: list(_items(body)) for name, body in sections.items()}


def _items(lines: list[str]) -> Iterator[Item]:
    if lines[0].startswith("["):
        yield from _inline(" ".join(lines))
    elif lines[0].strip() and not re.match(r"[#&]", lines[0]):
        yield {"": _value(lines)}
    else:
        yield from _listed(lines[1:])


def _listed(lines: list[str]) -> Iterator[Item]:
    items: list[list[str]] = []
    for line in lines:
        if not items or (_indent(line) <= _indent(lines[0]) and line.lstrip().startswith("-")):
            items.append([re.sub(r"^(\s*)-", r"\1 ", line)])
        else:
            items[-1].append(line)
    for item in items:
        if item[0].lstrip().startswith("{"):
            yield from _inline(" ".join(item))
        else:
            yield _fields(item)


def _fields(lines: list[str]) -> Item:
    fields: dict[str, list[str]] = {}
    name = ""
    for line in lines:
        if _indent(line) <= _indent(lines[0]) and (key := re.match(_KEY, line.lstrip())):
            name, line = key[1], line.lstrip()[key.end() :]
        fields.setdefault(name, []).append(line)
    return {name: _value(parts) for name, parts in fields.items()}


def _inline(text: str) -> Iterator[Item]:
    """Read `[a, "b"]` and `{a: b, c: "d"}`."""
    if not text.lstrip("[ ").startswith("{"):
        values = re.findall(rf"{_QUOTED}|[^,\[\]\s][^,\[\]]*", text)
        yield from ({"": _value([value])} for value in values)
        return
    for mapping in re.findall(rf"\{{((?:{_QUOTED}|[^{{}}])*+)\}}", text):
        pairs = re.findall(rf"{_KEY}({_QUOTED}|[^,]*)", mapping)
        yield {name: _value([value]) for name, value in pairs}


def _value(lines: list[str]) -> str:
    text = "\n".join(lines).strip()
    commented = re.match(rf"({_QUOTED}|[\w.:+-]++)[ \t]++#.*$", text)
    value = scalar(commented[1] if commented else text)
    return "" if re.fullmatch(r"null|~|\[\]|\*\w+|<.*>", value) else value


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
