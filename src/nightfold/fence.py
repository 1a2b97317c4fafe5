"""The fence: who may do what. The server asks it on every request, and a hook on every tool."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple

WIKI = os.path.join("docs", "wiki")

Action = Literal[
    "read",
    "save-insight",
    "read-note",  # the target is the note's seat
    "write-note",
    "write-file",  # the target is a path
    "end-dream",
    "start-dream",
    "send-signal",
    "send-act",
    "move-lane",
    "set-presence",
    "surface",
    "withdraw-insight",
    "write-memory",
    "use-tool",  # any that none of the others describes, the shell among them
    "review",
    "adopt",
    "administer",
]

_OF_A_DREAM = frozenset(
    {"read", "save-insight", "read-note", "write-note", "write-file", "end-dream"}
)
_IN_WORDS: dict[Action, str] = {
    "start-dream": "start another dream",
    "send-signal": "send a signal",
    "send-act": "post an act",
    "move-lane": "open or move a lane",
    "set-presence": "say whether its seat is at work",
    "surface": "surface or answer a suggestion",
    "withdraw-insight": "withdraw an insight",
    "write-memory": "change memory",
    "use-tool": "use other tools",
    "review": "review changes or insights",
    "adopt": "adopt changes",
    "administer": "change a team's seats or settings",
}
_OF_A_PERSON = frozenset({"review", "adopt", "administer"})


class Caller(NamedTuple):
    team: str
    seat: str
    is_human: bool = False
    lease: str | None = None  # set by a dream's token alone, so none can claim it or drop it


def fence(caller: Caller, action: Action, target: str = "", *, root: str = "") -> str | None:
    """Return why the caller may not do this, or `None`. `root` is the project, for a file."""
    if action in ("read-note", "write-note") and target != caller.seat:
        return "A note belongs to its own seat alone."
    if caller.lease is None:
        return (
            "Only a person may do that." if action in _OF_A_PERSON and not caller.is_human else None
        )
    if action not in _OF_A_DREAM:
        return (
            f"A dream saves insights, its note and wiki pages, so it may not {_IN_WORDS[action]}."
        )
    if action == "write-file" and not _is_wiki_page(target, root):
        return "A dream writes no file but docs/wiki/**/*.md."
    return None


def _is_wiki_page(path: str, root: str) -> bool:
    """The wiki's own path is not resolved: were it a link, it would lead anywhere."""
    if not (path and root) or "\0" in path:
        return False
    real, wiki = (
        os.path.realpath(os.path.join(root, path)),
        os.path.join(os.path.realpath(root), WIKI),
    )
    is_shared = os.path.isfile(real) and os.stat(real).st_nlink > 1  # its other name may be code
    return real.startswith(wiki + os.sep) and real.endswith(".md") and not is_shared
