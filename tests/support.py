"""Small builders that many tests share."""

import os
import subprocess
from datetime import date

from nightfold.memory.layouts import Layout
from nightfold.memory.snapshot import Snapshot

TODAY = date(2026, 6, 15)


def as_bytes(source):
    return source.encode() if isinstance(source, str) else source


def snapshot_of(files, **layout):
    layout = Layout(**{"name": "folder", **layout})
    return Snapshot(layout, {path: as_bytes(source) for path, source in files.items()})


def write(folder, files):
    for path, source in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(as_bytes(source))
    return folder


def read(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def git(folder, *arguments, day="2026-01-01"):
    when = f"{day}T12:00:00+00:00"
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(
        ["git", *identity, "-c", "init.defaultBranch=main", *arguments],
        cwd=folder,
        env={**os.environ, "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when},
        check=True,
        capture_output=True,
        text=True,
    ).stdout.strip()


def work_log(days, lines=4, year=2026):
    """Dated sections of finished work, the oldest first."""
    return "".join(
        f"## {year}-{1 + day // 28:02}-{1 + day % 28:02}: {SUBJECTS[day % 8]} rework, done\n"
        + "".join(f"- Renamed helper {day}-{n} and tidied its tests\n" for n in range(lines))
        + "\n"
        for day in range(days)
    )


SUBJECTS = ["checkout", "search", "billing", "login", "export", "catalogue", "mailer", "basket"]


def signal(title, *, day=1, score=0.8, summary="", kind="note", **fields):
    """A signal of ana's, from a day in June 2026."""
    return {
        "signal_id": f"{title}/{day}",
        "source": "email",
        "actor": "ana",
        "created_at": f"2026-06-{day:02}T12:00:00Z",
        "raw_context": {"kind": kind, "title": title, "summary": summary, "score": score},
        **fields,
    }
