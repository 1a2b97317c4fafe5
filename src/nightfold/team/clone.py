"""A clone on the server, used through a scratch worktree so that its checkout is never touched."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from nightfold.errors import BadInput, Unavailable
from nightfold.memory.git import plumbing
from nightfold.memory.secrets import mask

MAIN = "main"
_FETCHED = "refs/nightfold/main"
_ONLINE = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}


@dataclass(frozen=True)
class Worktree:
    root: Path

    def start_over(self) -> None:
        plumbing.run(self.root, "reset", "--hard", "--no-recurse-submodules", _FETCHED)
        plumbing.run(self.root, "clean", "-fdx")

    def commit(self, paths: Sequence[str], message: str, seat: str, now: datetime) -> None:
        mailbox = re.sub(r"[^\w.-]", "-", seat)
        who = {"NAME": seat, "EMAIL": f"{mailbox}@nightfold.invalid", "DATE": f"{now:%FT%T%z}"}
        identity = {
            f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in who.items()
        }
        plumbing.run(self.root, "add", "--force", "--", *paths)
        committing = ("-c", "gc.auto=0", "commit", "--no-gpg-sign", "--file=-")
        plumbing.run(self.root, *committing, given=message.encode(), variables=identity)

    def is_pushed(self, branch: str) -> bool:
        return bool(_online(self.root, "ls-remote", "origin", f"refs/heads/{branch}"))

    def push(self, branch: str) -> bool:
        """Create the branch on the remote. Return False if someone else got there first."""
        try:
            _online(self.root, "push", "--no-follow-tags", "origin", f"HEAD:refs/heads/{branch}")
        except BadInput:
            if self.is_pushed(branch):
                return False
            raise
        return True

    def request_of(self, branch: str) -> str | None:
        """Return the address of the branch's pull request, be it open, closed or merged."""
        which = ("--head", branch, "--state", "all")
        return self._gh("list", *which, "--json", "url", "--jq", ".[].url")

    def open_request(self, branch: str, title: str, body: str) -> str | None:
        """Return the new pull request's address, or `None` where there is no `gh`."""
        return self._gh(
            "create", "--base", MAIN, "--head", branch, "--title", title, "--body", body
        )

    def _gh(self, *arguments: str) -> str | None:
        if not (program := shutil.which("gh")):
            return None
        hint = "Open the pull request by hand, or leave it to the next dream."
        try:
            done = subprocess.run(
                [program, "pr", *arguments],
                cwd=self.root,
                input=b"",
                capture_output=True,
                timeout=plumbing.PATIENCE,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Unavailable("gh gave no answer.", hint=hint) from error
        if done.returncode:
            reason = mask(done.stderr.decode(errors="replace")).strip().partition("\n")[0]
            raise Unavailable(f"gh failed: {reason}.", hint=hint)
        found = re.search(r"https?://[^\s\"]+", done.stdout.decode(errors="replace"))
        return found[0] if found else None


@contextmanager
def worktree(clone: Path) -> Iterator[Worktree]:
    """Yield the remote's main as it is now. Whoever else uses the clone waits."""
    with _locked(clone), TemporaryDirectory(prefix="nightfold-wiki-") as scratch:
        root = Path(scratch).resolve() / "nightfold-wiki"
        quietly = ("--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
        _online(clone, "fetch", *quietly, "--refmap=", "origin", f"+refs/heads/{MAIN}:{_FETCHED}")
        plumbing.run(clone, "worktree", "add", "--detach", str(root), _FETCHED)
        try:
            yield Worktree(root)
        finally:
            plumbing.ask(clone, "worktree", "remove", "--force", str(root))


@contextmanager
def _locked(clone: Path) -> Iterator[None]:
    """git's commands trip over a worktree that another is halfway through adding."""
    if not clone.is_dir():
        raise BadInput(f"There is no clone at {clone}.", hint="Name another for the team's wiki.")
    common = os.fsdecode(plumbing.run(clone, "rev-parse", "--git-common-dir")).strip()
    try:
        with FileLock(clone / common / "nightfold-wiki.lock", timeout=plumbing.PATIENCE):
            yield
    except Timeout as error:
        raise Unavailable("The wiki's clone is busy.", hint="The next dream will try.") from error


def _online(folder: Path, *arguments: str) -> bytes:
    return plumbing.run(folder, *arguments, variables=_ONLINE)
