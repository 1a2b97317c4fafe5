"""Real stores through Anthropic's SDK and a server, held against a dream on the folder.

    python benchmarks/hosted.py DATA [--largest 300] [--sizes 200 400 2000]

It exits with 1 if a store comes out with other changes than the folder's, or fails the audit.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import anthropic
from common import NIGHTFOLD, files_of, scratch_home, stores_in

from nightfold.fence import Caller
from nightfold.insights import seats
from nightfold.ledger import open_ledger
from nightfold.team import access

SMALL_TALK = b'{"role": "user", "content": "Good morning."}'


def environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "NIGHTFOLD_HOME": str(home / "nightfold")}


@contextmanager
def served(home: Path) -> Iterator[anthropic.Anthropic]:
    ledger = open_ledger()
    (home / "nightfold/config.toml").write_text("[server]\nrequests_per_minute = 1_000_000")
    seats.add_seat(ledger, "bench")
    with ledger.writing() as connection:
        token = access.issue(connection, Caller(ledger.team, "bench"), datetime.now(UTC))
    command = [NIGHTFOLD, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment(home), stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().decode().split()[-1]
            yield anthropic.Anthropic(base_url=url, api_key=token, max_retries=0)
        finally:
            server.terminate()


def put(client: anthropic.Anthropic, files: Mapping[str, bytes]) -> tuple[str, dict[str, bytes]]:
    """Return a new store, and the files that it took: it refuses large and binary ones."""
    store, taken = client.beta.memory_stores.create(name="Benchmark").id, {}
    for path, source in files.items():
        try:
            client.beta.memory_stores.memories.create(
                store, path=f"/{path}", content=source.decode()
            )
        except (UnicodeDecodeError, anthropic.BadRequestError):
            continue
        taken[path] = source
    return store, taken


def dream(client: anthropic.Anthropic, store: str) -> Any:
    session: Any = client.post("/v1/dream_sessions", cast_to=object, content=SMALL_TALK)
    inputs: Any = [
        {"type": "memory_store", "memory_store_id": store},
        {"type": "sessions", "session_ids": [session["id"]]},
    ]
    started = client.beta.dreams.create(inputs=inputs, model="none")
    while not (found := client.beta.dreams.retrieve(started.id)).ended_at:
        time.sleep(0.02)
    return found


def written(folder: Path, files: Mapping[str, bytes]) -> Path:
    for path, source in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(source)
    return folder


def command(place: Path, *arguments: str | Path) -> Any:
    line = [NIGHTFOLD, *arguments, "--json"]
    return json.loads(subprocess.run(line, env=environment(place), stdout=subprocess.PIPE).stdout)


def round_trip(client: anthropic.Anthropic, sample: Path, place: Path) -> bool:
    files = files_of(sample)
    store, taken = put(client, files)
    if (ended := dream(client, store)).error:
        print(f"{sample.name}: {ended.error.message}")
        return False
    listed = client.beta.memory_stores.memories.list(ended.outputs[0].memory_store_id, view="full")
    output = {m.path[1:]: (m.content or "").encode() for m in listed if m.type == "memory"}
    before, after = written(place / "before", taken), written(place / "after", output)
    hosted: Any = client.get(f"/v1/dreams/{ended.id}/changes", cast_to=object)
    local = command(place, "dream", before).get("changes", [])
    ours, theirs = ({c["id"] for c in changes} for changes in (hosted["changes"], local))
    waiting = sum(change["status"] == "open" for change in hosted["changes"])
    verdict = command(place, "audit", before, after)
    lost = [d for d in verdict.get("differences", ()) if d["kind"] in ("dropped", "altered")]
    print(
        f"{sample.name}: {len(taken)} of {len(files)} files; {len(ours)} changes, {waiting} left "
        f"open, {len(ours ^ theirs)} unlike the folder's; audit ok: {verdict.get('ok')}, "
        f"{len(lost)} dropped or altered",
        flush=True,
    )
    return ours == theirs and verdict.get("ok") is True


def scale(client: anthropic.Anthropic, size: int) -> None:
    names = [hashlib.sha256(b"%d" % number).hexdigest() for number in range(size - 1)]
    files = {
        f"{n[:8]}.md": f"# {n[:8]}\n\n- {n[8:14]} runs on {n[14:20]}.\n".encode() for n in names
    }
    index = "".join(f"- [{n[:8]}]({n[:8]}.md)\n" for n in names)
    store, _ = put(client, {**files, "MEMORY.md": index.encode()})
    start = time.perf_counter()
    count = len(list(client.beta.memory_stores.memories.list(store, limit=100)))
    listed = time.perf_counter()
    status = dream(client, store).status
    dreamt = time.perf_counter() - listed
    print(f"{count:,} memories: listed in {listed - start:.2f} s, {status} in {dreamt:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--largest", type=int, default=300, help="files in a store")
    parser.add_argument("--sizes", type=int, nargs="*", default=[200, 400, 2_000])
    given = parser.parse_args()
    samples = [each for each in stores_in(given.data) if len(files_of(each)) <= given.largest]
    with scratch_home() as home, served(home) as client:
        passed = [round_trip(client, sample, home / str(n)) for n, sample in enumerate(samples)]
        print(f"{sum(passed)} of {len(passed)} stores passed.")
        dream(client, put(client, {"MEMORY.md": b"- Imports are paid for here.\n"})[0])
        for size in given.sizes:
            scale(client, size)
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
