"""Each daily command, the library, MCP and HTTP, on an input and on one ten times as large.

Usage: commands.py [ENTRIES], the size of the smaller input. Exits 1 if a ratio is over 12.
Times are CPU time, which other work on the machine disturbs less than the clock.
"""

from __future__ import annotations

import asyncio
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from common import NIGHTFOLD, run, scratch_home
from mcp import Client
from speed import many_files, one_index

from nightfold.dream import dream
from nightfold.mcp.local import LocalBackend
from nightfold.mcp.server import build_server
from nightfold.memory.store import open_store
from nightfold.proposals import adopt, latest

WORST = 12
Timings = Iterator[tuple[str, float]]


def commands(store: Path, home: Path) -> Timings:
    def timed(*arguments: str | Path) -> tuple[str, float]:
        before = _children()
        run([NIGHTFOLD, *arguments], home)
        return str(arguments[0]), _children() - before

    yield from (timed(name, store) for name in ("check", "dream", "show"))
    proposal, _ = latest(open_store(store))
    yield timed("review", store, "--accept", proposal.changes[0].id)
    yield timed("digest")
    yield from (timed(name, store) for name in ("adopt", "undo"))


def library(store: Path, _: Path) -> Timings:
    start = time.process_time()
    dream(opened := open_store(store))
    adopt(opened)
    yield "library: dream, adopt", time.process_time() - start


def tool(store: Path, _: Path) -> Timings:
    async def call() -> float:
        async with Client(build_server(LocalBackend(store, "agent"))) as client:
            start = time.process_time()
            result = await client.call_tool("check", {})
            if result.is_error:
                raise SystemExit(f"The tool failed: {result.content}")
            return time.process_time() - start

    yield "MCP: check", asyncio.run(call())


def request(store: Path, home: Path) -> Timings:
    """The server is another process that goes on running, so this one is timed by the clock."""
    with _server(home) as http:
        url = f"/v1/memory_stores/{http.post('/v1/memory_stores', json={'name': 'x'}).json()['id']}"
        for path in store.iterdir():
            memory = {"path": f"/{path.name}", "content": path.read_text()}
            http.post(f"{url}/memories", json=memory).raise_for_status()
        pages = (http.get(f"{url}/memories?limit=20").raise_for_status() for _ in range(5))
        yield "HTTP: list 20 files", min(page.elapsed.total_seconds() for page in pages)


@contextmanager
def _server(home: Path) -> Iterator[httpx.Client]:
    environment = {"HOME": str(home), "NIGHTFOLD_HOME": str(home / "nightfold"), "PATH": os.defpath}
    added = subprocess.check_output(
        [NIGHTFOLD, "team", "add-seat", "maria", "--human"], env=environment, cwd=home, text=True
    )
    headers = {"x-api-key": re.findall(r"nf_[\w-]+", added)[0]}
    serve = [NIGHTFOLD, "serve", "--port", "0"]
    with subprocess.Popen(serve, env=environment, cwd=home, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            url = process.stdout.readline().split()[-1].decode()
            with httpx.Client(base_url=url, headers=headers, timeout=30, trust_env=False) as http:
                yield http
        finally:
            process.terminate()


def _children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(
    way: Callable[[Path, Path], Timings], make: Callable[[Path, int], None], entries: int
) -> dict[str, float]:
    with scratch_home() as home:
        (home / "nightfold").mkdir()
        (home / "nightfold/config.toml").write_text('embedding_model = "none"')
        (store := home / "memory").mkdir()
        make(store, entries)
        with (store / "MEMORY.md").open("a") as index:  # so that there is a change to review
            index.write("\n## Tools\n- Use pnpm\n- Use pnpm\n")
        return dict(way(store, home))


def main(entries: int) -> bool:
    """Print the table, and return whether every ratio is in bounds."""
    for way in (library, tool):
        measure(way, one_index, 200)  # or the smaller input would pay for loading, and flatter us
    print(f"{'':<34}{entries:>10,}{entries * 10:>10,}  entries")
    ratios = []
    for make, ways in (
        (one_index, (commands, library, tool)),
        (many_files, (commands, library, tool, request)),
    ):
        for way in ways:
            small, large = (measure(way, make, size) for size in (entries, entries * 10))
            for name in small:
                ratios.append(large[name] / small[name])
                times = f"{small[name] * 1000:7.0f} ms{large[name] * 1000:7.0f} ms"
                print(f"{make.__name__:<12}{name:<22}{times}{ratios[-1]:7.1f}x")
    return max(ratios) <= WORST


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 250))
