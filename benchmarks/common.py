"""What the benchmarks share: sample data, scratch homes, and timing a whole process."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

NIGHTFOLD = str(Path(sys.executable).with_name("nightfold"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@contextmanager
def scratch_home() -> Iterator[Path]:
    """An empty home, which this process uses too until the block ends."""
    saved = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, NIGHTFOLD_HOME=os.path.join(folder, "nightfold"))
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(saved)


def run(command: Sequence[str | Path], home: Path, *, stdin: Path | None = None) -> Cost:
    """Time a process in a clean environment. Exit status 1 means findings, so it passes."""
    environment = {"HOME": str(home), "NIGHTFOLD_HOME": str(home / "nightfold"), "PATH": os.defpath}
    with open(stdin or os.devnull) as source, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=home,
            env=environment,
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        complaint = errors.read().decode(errors="replace")
    if process.returncode > 1 or "Traceback" in complaint or complaint.startswith("Error"):
        raise SystemExit(f"{command} failed:\n{complaint}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def stores_in(data: Path) -> list[Path]:
    return sorted(path for path in (data / "stores").iterdir() if path.is_dir())


def files_of(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
