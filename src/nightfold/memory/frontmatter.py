"""Read frontmatter as agents write it, which is often not valid YAML."""

from __future__ import annotations

import re

from nightfold.memory.entries import Document

# A key with a value, which runs on over the lines that are indented deeper.
FIELD = re.compile(
    r"^(?P<indent>[ \t]*+)(?P<key>[\w-]++):[ \t]++(?P<value>\S.*(?:\n(?P=indent)[ \t]++\S.*)*)",
    re.MULTILINE,
)


def fields(document: Document) -> dict[str, str]:
    """Return each scalar as text, by lower-case key. `metadata.type` is also found as `type`."""
    found: dict[str, str] = {}
    if document.frontmatter:
        matches = FIELD.finditer(document.frontmatter.text)
        for match in sorted(matches, key=lambda match: len(match["indent"])):
            if value := scalar(match["value"]):
                found.setdefault(match["key"].lower(), value)
    return found


def scalar(raw: str) -> str:
    value = " ".join(re.sub(r"^[|>][+-]?[ \t]*\n", "", raw).split())
    if len(value) > 1 and value[0] == value[-1] == '"':
        return value[1:-1].replace('\\"', '"').replace("\\\\", "\\")
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    return value
