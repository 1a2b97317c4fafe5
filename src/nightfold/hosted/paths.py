"""The paths of hosted memories, which start with a slash."""

from __future__ import annotations

import unicodedata

from nightfold.errors import BadInput, Refused

MAX_BYTES = 1_024
MAX_SEGMENTS = 20

_UNSEEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})  # control, format, surrogate, line breaks


class PathConflict(Refused):
    """Another memory is at the path, above it or below it, which no folder could hold."""

    def __init__(self, memory_id: str, path: str) -> None:
        message = f"The path conflicts with the memory at {path}."
        super().__init__(message, hint="Update that memory, or choose another path.")
        self.memory_id, self.path = memory_id, path


def check(path: str) -> None:
    if fault := _fault(path):
        raise BadInput(f"A path must {fault}.", hint="Give one such as /projects/notes.md.")


def check_prefix(prefix: str) -> None:
    if not prefix.endswith("/"):
        raise BadInput("A path prefix must end with a slash.", hint="Give one such as /projects/.")
    if prefix != "/":
        check(prefix[:-1])


def ancestors(path: str) -> list[str]:
    """Return `/a` and `/a/b` for `/a/b/c`."""
    segments = path.split("/")
    return ["/".join(segments[:end]) for end in range(2, len(segments))]


def beyond(prefix: str) -> bytes:
    """Return the first bytes that sort after every path in this folder: `0` follows `/`."""
    return prefix.encode()[:-1] + b"0"


def _fault(path: str) -> str | None:
    if len(path.encode(errors="surrogatepass")) > MAX_BYTES:
        return f"be at most {MAX_BYTES:,} bytes long"
    if not path.startswith("/"):
        return "start with a slash"
    segments = path.split("/")[1:]
    if len(segments) > MAX_SEGMENTS:
        return f"have at most {MAX_SEGMENTS} segments"
    if {"", ".", ".."}.intersection(segments):
        return "have no segment that is empty, `.` or `..`"
    if _UNSEEN.intersection(map(unicodedata.category, path)):
        return "hold no control, format or line-separating character"
    return None if unicodedata.is_normalized("NFC", path) else "be in Unicode's form NFC"
