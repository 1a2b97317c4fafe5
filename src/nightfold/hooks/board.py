"""The small files under `activity/` through which hooks and the rest of Nightfold talk.

None needs a lock: each is replaced whole, and one that is missing or damaged reads as empty.
"""

from __future__ import annotations

import json
import os
import zlib

from nightfold.home import home_folder

TYPE_CHECKING = False  # importing `typing` would cost a third of an interpreter's start
if TYPE_CHECKING:
    from typing import Any


def place(shelf: str, name: str = "") -> str:
    return os.path.join(home_folder(), "activity", shelf, name)


def key(text: str) -> str:
    """Return a file name for a folder or a conversation's id, whatever it holds."""
    data = text.encode(errors="backslashreplace")
    tail = "".join(c if c.isascii() and c.isalnum() else "-" for c in text[-48:])
    return f"{zlib.crc32(data):08x}-{tail}"


def project_folder(folder: str) -> str:
    """Return the top of the working tree that holds `folder`, or else `folder` itself."""
    top = real = os.path.realpath(folder)
    while not os.path.exists(os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            return real
    return top


def stamp(path: str) -> str:
    """Return something that changes when the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"


def read(shelf: str, name: str) -> dict[str, Any]:
    try:
        with open(place(shelf, name), "rb") as file:
            found = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def write(shelf: str, name: str, value: dict[str, Any]) -> None:
    pending = os.path.join(make(shelf), f".{name}.{os.getpid()}")
    with open(pending, "wb") as file:
        file.write(json.dumps(value).encode())
    os.replace(pending, place(shelf, name))


def make(shelf: str) -> str:
    """Return the shelf's folder, which only its owner may enter."""
    if not os.path.isdir(folder := place(shelf)):
        for each in (home_folder(), place(""), folder):
            os.makedirs(each, mode=0o700, exist_ok=True)
    return folder
