"""Spell text and paths for a person to read."""

import re
from pathlib import Path

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\n", " "))


def one_line(text: str) -> str:
    """Return the words alone, with one space for whatever stood between them."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def shortened(text: str, most: int) -> str:
    """Return at most `most` characters, the last an ellipsis if any were left out."""
    return text if len(text) <= most else text[: most - 1] + "…"


def brief(path: Path) -> str:
    """Return the shortest familiar spelling of a path. A bare `.` would name nothing."""
    if Path.cwd() in path.parents:
        return str(path.relative_to(Path.cwd()))
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
