"""Kill adopt and undo beside a busy agent, fill the disk, and damage each file of the state.

python benchmarks/faults.py [--kills 1000] [--small-disk FOLDER] [--only kills|disk|damage]
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import shutil
import signal
import sys
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from click.testing import CliRunner
from common import files_of, scratch_home

from nightfold.cli import commands
from nightfold.dream import dream
from nightfold.errors import Refused
from nightfold.memory.store import open_store
from nightfold.proposals import adopt, history, undo

WRITES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.link", "open")
ORIGINAL = [
    f"- Renamed helper {day}-{n} and tidied its tests" for day in range(5) for n in range(4)
]
INDEX = "# Memory\n\n" + "".join(
    f"## 2026-01-0{day + 1}: {subject} rework, done\n"
    + "".join(f"{line}\n" for line in ORIGINAL[day * 4 : day * 4 + 4])
    + "\n"
    for day, subject in enumerate(["checkout", "search", "billing", "login", "export"])
)


class Scene:
    """A store and its state under `folder`, ready for `action`, to which it can be reset."""

    def __init__(self, folder: Path, action: Callable[..., object]) -> None:
        self.folder, self.action = folder, action
        os.environ["NIGHTFOLD_HOME"] = str(folder / "state")
        (folder / "memory").mkdir(parents=True)
        (folder / "memory/MEMORY.md").write_text(INDEX + "## Tools\n- Use pnpm\n")
        self.store = open_store(folder / "memory", budget="20")
        dream(self.store)
        if action is undo:
            adopt(self.store)
        self.keep()

    def keep(self) -> None:
        self.files = files_of(self.folder)

    def reset(self) -> None:
        shutil.rmtree(self.folder)
        for path, content in self.files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(content)

    def faults(self, written: list[str]) -> Counter[str]:
        """Count the lines that are not there exactly once, and the files that are no memory."""
        files = files_of(self.store.root)
        memory = [content for path, content in files.items() if path.endswith(".md")]
        lines = Counter(line for content in memory for line in content.decode().splitlines())
        times = [lines[line] for line in (*ORIGINAL, "- Use pnpm", *written)]
        return Counter(
            lost=times.count(0), doubled=sum(n > 1 for n in times), stray=len(files) - len(memory)
        )


class Agent:
    """Appends numbered lines to a file, as fast as an agent never would, and takes no lock."""

    def __init__(self, path: Path) -> None:
        self.path, self.written, self.stop = path, list[str](), threading.Event()
        self.thread = threading.Thread(target=self._run)

    def _run(self) -> None:
        for number in itertools.count():
            line = f"- The agent noted item {number}"
            with self.path.open("ab", buffering=0) as file:
                time.sleep(0.001 * (number % 2))  # every other time, it is slow to write
                file.write(f"{line}\n".encode())
            self.written.append(line)
            if self.stop.wait(0.002):
                return


def was_killed(scene: Scene, step: int) -> bool:
    """Run the action in a process that dies just before its nth change to the file system."""
    steps = itertools.count()

    def hook(event: str, arguments: tuple[int, ...]) -> None:
        writes = event in WRITES and (event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    if (child := os.fork()) == 0:
        try:
            sys.addaudithook(hook)
            scene.action(scene.store)
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code > 0:
        raise SystemExit(f"{scene.action.__name__} crashed before step {step}.")
    return code < 0


def kills(scene: Scene, wanted: int) -> Counter[str]:
    """Go through the steps again and again: the agent makes each run a different one."""
    tally, step = Counter[str](), 0
    scene.action(scene.store)  # so that no child has to import anything
    while tally["kills"] < wanted:
        scene.reset()
        agent = Agent(scene.store.root / "MEMORY.md")
        agent.thread.start()
        try:
            killed = was_killed(scene, step)
            history(scene.store)
        finally:
            agent.stop.set()
            agent.thread.join()
        tally.update(scene.faults(agent.written), kills=killed, appended=len(agent.written))
        tally["most steps"] = max(tally["most steps"], step)
        step = step + 1 if killed else 0
    return tally


def full_disk(scene: Scene) -> Counter[str]:
    """Leave no block free, then one, and so on until the action succeeds."""
    tally, filler = Counter[str](), scene.folder / "filler"
    for blocks in itertools.count():
        scene.reset()
        disk = os.statvfs(scene.folder)
        filler.write_bytes(bytes((disk.f_bavail - blocks) * disk.f_frsize))
        try:
            scene.action(scene.store)
            break
        except Refused as error:
            tally.update(refused=1, unexplained="Free some space" not in error.hint)
        tally["lost"] += scene.faults([])["lost"]
        filler.unlink()
        history(scene.store)
        tally.update(scene.faults([]))
    return tally


def damage(scene: Scene) -> Counter[str]:
    """A dream must propose, or name the file; and once that is moved away, it must propose."""
    told = {"signal_id": "1", "source": "mail", "raw_context": {"title": "Renew the domain"}}
    CliRunner().invoke(commands, ["signal"], input=json.dumps(told), catch_exceptions=False)
    _close_ledger()
    scene.keep()
    noise, tally = random.Random(0), Counter[str]()
    harms: dict[str, Callable[[bytes], bytes]] = {
        "emptied": lambda content: b"",
        "truncated": lambda content: content[: len(content) // 2],
        "garbage": lambda content: noise.randbytes(len(content)),
        "overwritten": lambda x: x[: len(x) // 2] + b"\xff" * (len(x) // 8) + x[len(x) * 5 // 8 :],
    }
    paths = [path for path in scene.files if path.startswith("state/")]
    for path, (name, harm) in itertools.product(paths, harms.items()):
        scene.reset()
        (scene.folder / path).write_bytes(harm(scene.files[path]))
        outcome, said = _dream(scene)
        if outcome == "explained":
            (scene.folder / path).unlink()
            outcome = outcome if Path(path).name in said else "unexplained"
            outcome = outcome if _dream(scene)[0] == "proposed" else "stuck"
        if outcome not in ("proposed", "explained"):
            print(f"  {path}, {name}: {outcome}: {said}")
        tally.update(scene.faults([]), **{outcome: 1})
    return tally


def _dream(scene: Scene) -> tuple[str, str]:
    result = CliRunner().invoke(commands, ["dream", str(scene.store.path), "--replace"])
    _close_ledger()
    if not isinstance(result.exception, SystemExit | None):
        return "crashed", repr(result.exception)[:200]
    return "explained" if result.exit_code else "proposed", result.output


def _close_ledger() -> None:
    """As the end of a process would."""
    from nightfold import ledger
    from nightfold.errors import Unavailable

    with suppress(Unavailable):
        ledger.open_ledger().engine.dispose()
    ledger._engine.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1_000)
    parser.add_argument("--small-disk", type=Path, help="an empty file system of a few MB to fill")
    parser.add_argument("--only", choices=["kills", "disk", "damage"])
    options, results = parser.parse_args(), {}
    if options.small_disk and shutil.disk_usage(options.small_disk).total > 64 << 20:
        parser.error("--small-disk is filled to the last block, so it may have 64 MB at most")
    with scratch_home() as home:
        os.chdir(home)
        for action in (adopt, undo):
            name = action.__name__
            if options.only in (None, "kills"):
                results[f"killed {name}"] = kills(Scene(home / name, action), options.kills // 2)
            if options.only in (None, "disk") and options.small_disk:
                folder = options.small_disk / name
                results[f"{name} on a full disk"] = full_disk(Scene(folder, action))
                shutil.rmtree(folder)
        if options.only in (None, "damage"):
            results["damaged state"] = damage(Scene(home / "damage", undo))
    for title, tally in results.items():
        print(f"{title}: {', '.join(f'{n:,} {name}' for name, n in sorted(tally.items()))}")
    bad = ("lost", "doubled", "stray", "unexplained", "stuck", "crashed")
    sys.exit(any(tally[name] for tally in results.values() for name in bad))


if __name__ == "__main__":
    main()
