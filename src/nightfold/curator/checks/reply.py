"""Find the whole operations in a reply, which may be fenced, chatty or cut off."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from nightfold.memory.secrets import mask

LARGEST = 1_000_000  # characters that are read
DEEPEST = 8  # levels of nesting in one operation
MOST = 500  # operations

_LIST = r'"operations"\s*:\s*\['
_BARE = r'\[(?=\s*\{)|(?=\{\s*"op"\s*:)|\A\s*(?:```\w*\s*)?\[(?=\s*\])'
_TOKEN = r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]'


def operations_in(reply: str) -> tuple[list[object], str | None]:
    """Return the operations that arrived whole, and what was wrong with the rest, if anything."""
    text = reply[:LARGEST].rpartition("</think>")[2]  # a draft made while thinking is no answer
    opening = re.search(_LIST, text) or re.search(_BARE, text)
    if not opening:
        return [], 'The reply holds no list of "operations".'
    items, is_closed = _items(text[opening.end() :])
    operations: list[object] = []
    problems = []
    for number, (item, depth) in enumerate(items[:MOST], start=1):
        if depth > DEEPEST:
            problems.append(f"Operation {number} is nested more than {DEEPEST} levels deep.")
            continue
        try:
            operations.append(json.loads(item, strict=False, parse_constant=str))
        except ValueError:
            problems.append(f"Operation {number} is not JSON.")
    if len(items) > MOST:
        problems.insert(0, f"Only the first {MOST} operations were read.")
    if not is_closed and (opening[0] or not items):
        problems.insert(0, "The reply was cut off, so only its whole operations were read.")
    return operations, " ".join(problems[:3]) or None


def masked(value: object, depth: int = 0) -> Any:
    """Return what a model said as plain JSON without secrets, however it is shaped."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.to_builtins(value)
    if isinstance(value, str):
        return mask(value.encode(errors="replace").decode())  # JSON can spell half of a character
    if not isinstance(value, Mapping | list | tuple):
        return value
    if depth >= DEEPEST:
        return "…"
    if isinstance(value, Mapping):
        return {masked(str(name)): masked(item, depth + 1) for name, item in value.items()}
    return [masked(item, depth + 1) for item in value]


def _items(text: str) -> tuple[list[tuple[str, int]], bool]:
    """Return each whole item of an opened list with its depth, and whether the list closes."""
    items: list[tuple[str, int]] = []
    start = depth = deepest = 0
    for token in re.finditer(_TOKEN, text, re.DOTALL):
        sign = token[0]
        if sign in "[{":
            start, deepest = (start, deepest) if depth else (token.start(), 0)
            depth += 1
            deepest = max(deepest, depth)
        elif sign in "]}" and depth:
            depth -= 1
            if not depth:
                items.append((text[start : token.end()], deepest))
                start = token.end()
        elif sign in ",]" and not depth:
            if scalar := text[start : token.start()].strip():
                items.append((scalar, 0))
            if sign == "]":
                return items, True
            start = token.end()
    return items, False
