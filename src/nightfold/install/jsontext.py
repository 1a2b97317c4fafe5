"""Change the value of a JSON text, and keep the layout and comments of all that stays."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = r'"(?:[^"\\]|\\.)*+"?|//[^\r\n]*|/\*(?s:.*?)\*/'


class _Member(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    value_start: int
    end: int
    value: Any


def parse(text: str) -> Any:
    return json.loads(_without_comments(text))


def rewrite(text: str, value: Any) -> str:
    """Return `text` with `value` as its value. What is new goes last in its object or array."""
    while parse(text) != value:
        bare = _without_comments(text)
        text = _step(text, bare, _skip(bare, 0), value)
    return text


def _without_comments(text: str) -> str:
    """Blank them, so that offsets stay the same."""
    return re.sub(_STRING_OR_COMMENT, lambda m: m[0] if m[0][0] == '"' else " " * len(m[0]), text)


def _skip(bare: str, at: int) -> int:
    while bare[at] in " \t\r\n,:":
        at += 1
    return at


def _members(bare: str, opening: int) -> list[_Member]:
    decode = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    at = _skip(bare, opening + 1)
    while bare[at] not in "]}":
        key, after_key = decode(bare, at) if bare[opening] == "{" else (len(members), at)
        value, end = decode(bare, value_start := _skip(bare, after_key))
        members.append(_Member(key, at, value_start, end, value))
        at = _skip(bare, end)
    return members


def _step(text: str, bare: str, opening: int, wanted: Any) -> str:
    """Mend the first difference between `wanted` and the object or array at `opening`."""
    members = _members(bare, opening)
    goal = dict(enumerate(wanted)) if isinstance(wanted, list) else wanted
    for member in members:
        if member.key in goal and member.value == goal[member.key]:
            continue
        if member.key not in goal or (isinstance(wanted, list) and len(members) > len(wanted)):
            return _remove(text, bare, opening, member)
        new = goal[member.key]
        if isinstance(new, dict | list) and type(new) is type(member.value):
            return _step(text, bare, member.value_start, new)
        return text[: member.value_start] + _dump(new) + text[member.end :]
    present = {member.key for member in members}
    key = next(key for key in goal if key not in present)
    return _append(text, opening, members, key, goal[key])


def _remove(text: str, bare: str, opening: int, member: _Member) -> str:
    before, after = len(bare[: member.start].rstrip()) - 1, _skip(bare, member.end)
    above = text[before + 1 : member.start]
    comments = above if above.strip() else ""
    if before != opening:  # the comma before it goes too
        return text[:before] + comments + text[member.end :]
    if bare[after] in "]}":
        below = text[member.end : after]
        return text[: opening + 1] + comments + (below if below.strip() else "") + text[after:]
    return text[: opening + 1] + comments + text[bare.index(",", member.end) + 1 :]


def _append(text: str, opening: int, members: list[_Member], key: str | int, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    line = text[text.rfind("\n", 0, opening) + 1 :]
    margin = newline + line[: len(line) - len(line.lstrip(" \t"))]
    label = f"{_dump(key)}: " if isinstance(key, str) else ""
    member = f"\n{label}{_dump(value, step)}".replace("\n", margin + step)
    if members:
        return f"{text[: members[-1].end]},{member}{text[members[-1].end :]}"
    return text[: opening + 1] + member + margin + text[opening + 1 :]


def _dump(value: Any, indent: str | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)
