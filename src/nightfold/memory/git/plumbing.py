"""The one place that runs `git`. It reads in bulk, and obeys no repository's commands."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from nightfold.errors import BadInput

PATIENCE = 120  # seconds

# A repository's own config can name programs for these to run.
_SETTINGS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "log.follow=false")
_PLAIN_LOG = ("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-color", "--no-notes")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would fetch what it lacks
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}
# Inside a git hook, these would point every command at the hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_ROW = rb":\d+ \d+ (\w+) (\w+) (?:[RC]\d*\0([^\0]+)|([A-Z])\d*)\0([^\0]+)\0"
_HEADER = rb"\x01(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0"


class Touch(NamedTuple):
    """What a commit did to one file. Paths are from the top of the repository."""

    status: str  # A, M, D, R or T
    path: str
    old_path: str
    old_blob: str  # "" if there was no file
    new_blob: str


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    written: datetime  # by its author's clock, which a rebase keeps
    subject: str
    touches: tuple[Touch, ...] = ()

    @property
    def source(self) -> str:
        return f"git:{self.sha[:12]}"

    @property
    def label(self) -> str:
        return f"commit {self.sha[:7]} of {self.written.date()}"


def run(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    may_fail: bool = False,
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """Return git's output. Paths among `arguments` are never patterns.

    It reaches no remote, unless `variables` allow a protocol.
    """
    import subprocess

    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    literal = [] if arguments[0] == "check-ignore" else ["--literal-pathspecs"]  # it refuses that
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        done = subprocess.run(
            ["git", "--no-pager", *literal, *settings, *arguments],
            cwd=folder,
            env={**environment, **_ENVIRONMENT, **(variables or {})},
            input=given,
            capture_output=True,
            timeout=PATIENCE,
        )
    except OSError as error:
        message = f"Cannot run git: {error.strerror}."
        raise BadInput(message, hint="Install git, or name two folders.") from error
    except subprocess.TimeoutExpired as error:
        message = f"git gave no answer in {PATIENCE} seconds."
        raise BadInput(message, hint="Check the repository.") from error
    if done.returncode and not may_fail:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise BadInput(f"git failed: {reason}.", hint="Check the revision and the repository.")
    return done.stdout


def ask(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """As `run`, for evidence that is optional: no git, or no commits, is no output."""
    try:
        return run(folder, *arguments, given=given, may_fail=True)
    except BadInput:
        return b""


def names(output: bytes) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return [os.fsdecode(name) for name in output.split(b"\0")[:-1]]


def log(folder: Path, *arguments: str, paths: Iterable[str] = ()) -> list[Commit]:
    """Return the commits that `git log` selects, children first. `--raw` adds their touches."""
    form = ("-z", "--format=%x01%H%x00%P%x00%aI%x00%s", "--encoding=UTF-8", "--no-abbrev")
    whole = ("--root", "--no-relative", "--date-order")
    given = b"".join(os.fsencode(f"{line}\n") for line in ("--", *paths))  # any number fits here
    output = ask(folder, "log", *_PLAIN_LOG, *form, *whole, *arguments, "--stdin", given=given)
    found = re.finditer(_HEADER + rb"\n?(?P<rows>(?:" + _ROW + rb")*)", output)
    return [_commit(match) for match in found if match[3][:1].isdigit()]


def blobs(folder: Path, ids: Iterable[str]) -> dict[str, bytes]:
    """Return the contents of those objects that the repository has."""
    asked = "".join(f"{name}\n" for name in dict.fromkeys(ids) if name).encode()
    answers = io.BytesIO(ask(folder, "cat-file", "--batch", given=asked) if asked else b"")
    contents = {}
    while about := answers.readline().split():
        if about[-1].isdigit():
            contents[about[0].decode()] = answers.read(int(about[-1]) + 1)[:-1]
    return contents


def _commit(match: re.Match[bytes]) -> Commit:
    sha, parents, written, subject = (part.decode(errors="replace") for part in match.groups()[:4])
    touches = tuple(_touch(*map(os.fsdecode, row)) for row in re.findall(_ROW, match["rows"]))
    return Commit(sha, tuple(parents.split()), datetime.fromisoformat(written), subject, touches)


def _touch(old: str, new: str, old_path: str, status: str, path: str) -> Touch:
    old, new = (blob if blob.strip("0") else "" for blob in (old, new))
    return Touch(status or "R", path, old_path or path, old, new)
