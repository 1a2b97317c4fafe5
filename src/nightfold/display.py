"""Spell text and paths for a person to read."""

import re
from pathlib import Path

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\n", " "))


def brief(path: Path) -> str:
    """Return the shortest familiar spelling of a path."""
    if path.is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
