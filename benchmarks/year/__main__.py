"""Usage: python -m benchmarks.year [--sleepsweet COMMAND] [--chart FILE], from the checkout."""

from __future__ import annotations

import argparse
import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.common import scratch_home
from benchmarks.year import methods
from benchmarks.year.agent import Agent
from benchmarks.year.judge import Judge
from benchmarks.year.report import Nights, table
from benchmarks.year.wording import WORDINGS
from benchmarks.year.world import Day, Note, World


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Keep a simulated store for a year, five ways.")
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--wording", choices=WORDINGS, default="all")
    parser.add_argument("--methods", nargs="+", choices=methods.NAMES, default=methods.NAMES)
    parser.add_argument("--sleepsweet", type=Path, help="its command; without it, it is left out")
    parser.add_argument("--sleepsweet-every", type=int, default=7, metavar="NIGHTS")
    parser.add_argument("--keep", type=Path, help="a new folder for the last stores and all scores")
    parser.add_argument("--chart", type=Path, help="an image to write; needs matplotlib")
    return parser.parse_args()


def method_for(name: str, agent: Agent, given: argparse.Namespace) -> methods.Nothing:
    if name == "sleepsweet":
        return methods.Sleepsweet(agent, given.sleepsweet.absolute(), given.sleepsweet_every)
    if name in ("safe", "everything"):
        return methods.Nightfold(agent, everything=name == "everything")
    return methods.Evict(agent) if name == "evict" else methods.Nothing(agent)


def live(given: argparse.Namespace, name: str) -> Nights:
    world = World(given.seed, given.wording)
    with scratch_home() as home:
        for variable in set(os.environ) - {"HOME", "NIGHTFOLD_HOME", "PATH"}:
            del os.environ[variable]  # one of them could lead to a real agent's files
        judge = Judge(Agent(home))
        method = method_for(name, judge.agent, given)
        nights = [one_day(world.day(n + 1), method, judge) for n in range(given.nights)]
        if given.keep:
            shutil.copytree(judge.agent.store, given.keep / name)
            (given.keep / f"{name}.json").write_text(json.dumps(nights))
    return nights


def one_day(day: Day, method: methods.Nothing, judge: Judge) -> dict[str, float]:
    def write(notes: list[Note]) -> None:
        for note in notes:
            judge.agent.write(note, day)
            judge.hear(note.statement, day.number)

    write(day.notes)
    for statement, _ in day.turns:
        if statement:
            judge.hear(statement, day.number)
    transcript = judge.agent.converse(day)
    start = cpu_seconds()
    review = method.night(day, transcript)
    write(day.late_notes)
    method.morning(day)
    seconds = cpu_seconds() - start
    scores = judge.score(day.number)
    return {"review": 0, "new": 0, "findings": 0, **review, "cpu": seconds, **scores}


def cpu_seconds() -> float:
    return sum(os.times()[:4])  # with child processes


def main() -> None:
    given = options()
    names = [name for name in given.methods if name != "sleepsweet" or given.sleepsweet]
    with ProcessPoolExecutor(len(names)) as pool:
        results = dict(zip(names, pool.map(partial(live, given), names), strict=True))
    print(table(results))
    if given.chart:
        from benchmarks.year.chart import draw

        draw(results, given.chart)


if __name__ == "__main__":
    main()
