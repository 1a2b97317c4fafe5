"""Read frontmatter as agents write it, which is often not valid YAML."""

from __future__ import annotations

import re

from nightfold.memory.entries import Document

_FIELD = re.compile(r"^([ \t]*)([\w-]+):(?:[ \t]+(.*(?:\n\1[ \t]+.*)*))?[ \t]*$", re.MULTILINE)


def fields(document: Document) -> dict[str, str]:
    """Return each scalar as text, by lower-case key. `metadata.type` is also found as `type`."""
    found: dict[str, str] = {}
    if document.frontmatter:
        for match in sorted(_FIELD.finditer(document.frontmatter.text), key=lambda m: len(m[1])):
            if value := _scalar(match[3] or ""):
                found.setdefault(match[2].lower(), value)
    return found


def _scalar(raw: str) -> str:
    value = " ".join(re.sub(r"^[|>][+-]?[ \t]*\n", "", raw).split())
    if len(value) > 1 and value[0] == value[-1] == '"':
        return value[1:-1].replace('\\"', '"').replace("\\\\", "\\")
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    return value
