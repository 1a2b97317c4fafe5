"""Reading transcripts, against a bare `json.loads` loop over the same lines.

    python benchmarks/transcripts.py MEGABYTES [FOLDER]

The sessions are copies, under fresh ids, of the Claude Code transcripts in FOLDER, or without one
are made up, with this project's source as what the tools read. They are deleted afterwards.
"""

from __future__ import annotations

import json
import random
import re
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path
from uuid import uuid4

import click

from nightfold.transcripts import Cursor, read_new

ROUNDS = 3


def made_up(seed: int, files: list[str]) -> bytes:
    """A session of 150 tool calls: a person speaks before one in 15, and one in 20 fails."""
    chance, session, records = random.Random(seed), str(uuid4()), []

    def add(role: str, content: object, message: dict | None = None, **more: object) -> None:
        place = {"isSidechain": False, "cwd": "/srv/shop", "sessionId": session, "version": "2.1.0"}
        said = {"type": role, "message": {"role": role, "content": content, **(message or {})}}
        stamp = {"uuid": str(uuid4()), "timestamp": "2026-09-01T10:00:00.000Z"}
        records.append({"parentUuid": str(uuid4()), **place, **said, **stamp, **more})

    for step in range(150):
        call, text = f"toolu_{uuid4().hex}", chance.choice(files)
        reply = {
            "id": f"msg_{call}",
            "model": "m",
            "usage": {"input_tokens": 9, "output_tokens": 7},
        }
        failed = chance.random() < 0.05
        shell = failed or chance.random() < 0.35
        if step % 15 == 0:
            add("user", "The totals are off by a cent. Round once, at the end, and add a test.")
        add("assistant", [{"type": "text", "text": text[:300]}], reply)
        tool = {"name": "Bash", "input": {"command": "pytest -q"}}
        tool = tool if shell else {"name": "Read", "input": {"file_path": "/srv/shop/totals.py"}}
        add("assistant", [{"type": "tool_use", "id": call, **tool}], reply)
        text = text[:1500] if shell else text
        result = {"tool_use_id": call, "type": "tool_result", "content": text, "is_error": failed}
        add("user", [result], toolUseResult={"stdout": text})
    return "".join(json.dumps(x, separators=(",", ":")) + "\n" for x in records).encode()


def sessions(folder: Path | None) -> Iterator[bytes]:
    if folder is None:
        source = Path(__file__).parent.parent / "src"
        files = [path.read_text(encoding="utf-8") for path in sorted(source.rglob("*.py"))]
        yield from (made_up(seed, files) for seed in count())
    else:
        samples = [path.read_bytes() for path in sorted(folder.glob("*.jsonl"))]
        for number, sample in enumerate(cycle(samples)):
            yield re.sub(rb'"[0-9a-f]{8}-', b'"%08x-' % number, sample)


def write(into: Path, size: int, folder: Path | None) -> list[Path]:
    paths: list[Path] = []
    for session in sessions(folder):
        paths.append(into / f"{len(paths)}.jsonl")
        if (size := size - paths[-1].write_bytes(session)) <= 0:
            break
    return paths


def bare(paths: list[Path]) -> float:
    start = time.perf_counter()
    for path in paths:
        with path.open("rb") as file:
            for line in file:
                json.loads(line)
    return time.perf_counter() - start


def read(paths: list[Path], cursors: dict[str, Cursor]) -> tuple[float, int]:
    start, turns = time.perf_counter(), 0
    with click.progressbar(length=100, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:

        def show(done: int, total: int) -> None:
            bar.update(100 * done // max(total, 1) - bar.pos)

        for batch in read_new(paths, cursors, progress=show):
            turns += len(batch.turns)
            cursors[batch.key] = batch.cursor
    return time.perf_counter() - start, turns


def main(megabytes: str, folder: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = write(Path(scratch), int(megabytes) * 10**6, Path(folder) if folder else None)
        rounds = []
        for _ in range(ROUNDS):
            cursors: dict[str, Cursor] = {}
            whole, turns = read(paths, cursors)
            rounds.append((bare(paths), whole, read(paths, cursors)[0]))
    baseline, whole, again = map(min, zip(*rounds, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{megabytes} MB, {len(paths)} files, {turns} turns, best of {ROUNDS}")
    print(f"json.loads   {baseline:.2f} s")
    print(f"whole read   {whole:.2f} s, {baseline / whole:.2f}x faster")
    print(f"nothing new  {again:.3f} s, {again / whole:.1%} of the whole read")
    print(f"peak memory  {peak:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
