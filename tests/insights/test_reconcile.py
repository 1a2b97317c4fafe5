import json
import random
import subprocess
import sys

import pytest
from databases import fresh_database
from support import signal

from nightfold.insights import reconcile_signal
from nightfold.insights.insight import listed
from nightfold.insights.reconcile import Door
from nightfold.ledger import Ledger, open_ledger, tables

GROUPS = [
    ["Book a hotel in Lisbon for 3 May", "Reserve a Lisbon hotel for May 3"],
    ["Book a hotel in Porto for 3 May", "For May 3rd, reserve a hotel in Porto"],
    ["Use pnpm, not npm", "we use pnpm here instead of npm", "Instead of npm, use pnpm"],
    ["Use npm, not pnpm"],
]
SIGNALS = [
    signal(title, day=day + n, score=0.5 + day / 20, source=source)
    for group in GROUPS
    for n, title in enumerate(group)
    for day, source in ((1, "email"), (5, "chat"))
]


def everything(ledger):
    return listed(ledger, limit=None)


def test_a_repeat_adds_a_sighting_and_a_resent_signal_nothing(ledger):
    first = reconcile_signal(signal("Renew the passport", day=2))
    assert reconcile_signal(signal("Renew the passport", day=2)) == first
    assert reconcile_signal(signal("renew passport.", day=1)).insight_id == first.insight_id
    reconcile_signal(signal("Water the plants"), dry_run=True)
    [insight] = everything(ledger)
    assert insight.title == "renew passport."
    assert [seen.night.day for seen in insight.sightings] == [1, 2]


def test_order_and_repetition_change_no_final_state(ledger):
    own = [signal(title, day=9 - n, source="dreaming") for n, title in enumerate(GROUPS[0])]
    signals = [*SIGNALS, *own, signal("HEARTBEAT_OK")]
    states = []
    for seed in range(6):
        chance = random.Random(seed)
        sent = signals + chance.choices(signals, k=8)
        chance.shuffle(sent)
        for given in sent:
            Door(ledger).reconcile(given)
        states.append([{**x.as_json(), "updated_at": None} for x in everything(ledger)])
        empty(ledger)
    assert sorted(len(x["sightings"]) for x in states[0]) == [0, 2, 4, 4, 6]
    assert all(state == states[0] for state in states)


def empty(ledger):
    with ledger.writing() as connection:
        for table in tables.metadata.tables.values():
            connection.execute(table.delete())


def test_a_vague_signal_does_not_make_two_things_one(ledger):
    door = Door(ledger)
    for day, summary in enumerate(["Number 1041", "", "Number 1042", ""], start=1):
        door.reconcile(signal("Pay the invoice", summary=summary, day=day))
    assert sorted(len(x.sightings) for x in everything(ledger)) == [1, 3]


def test_the_same_words_in_other_parts_are_two_insights(ledger):
    titles = ["Ana owes Ben", "Ben owes Ana", "Ben owes Ana."]
    ids = [Door(ledger).reconcile(signal(title)).insight_id for title in titles]
    assert ids[0] != ids[1] == ids[2]


def test_signals_meet_only_within_a_team_a_scope_and_an_owner(ledger):
    places = [{}, {"actor": "ben"}, *({"scope": "project", "project": name} for name in "ab")]
    ids = {
        Door(where).reconcile(signal("Use pnpm", day=day, **place)).insight_id
        for where in (ledger, Ledger(ledger.engine, "other"))
        for day, place in enumerate(places, start=1)
    }
    assert len(ids) == 8


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_eight_processes_at_once_lose_no_sighting(kind, home, monkeypatch):
    with fresh_database(kind, home) as url:
        if kind == "postgresql":
            monkeypatch.setenv("NIGHTFOLD_LEDGER", url)
        running = []
        for seed in range(8):
            sent = [*SIGNALS, signal(GROUPS[3][0], day=20 + seed)]
            random.Random(seed).shuffle(sent)
            (home / f"{seed}.jsonl").write_text("\n".join(map(json.dumps, sent)))
            with (home / f"{seed}.jsonl").open() as lines:
                command = [sys.executable, "-m", "nightfold", "signal"]
                running.append(subprocess.Popen(command, stdin=lines, stdout=subprocess.DEVNULL))
        assert [process.wait() for process in running] == [0] * 8
        ledger = open_ledger()
        assert sorted(len(x.sightings) for x in everything(ledger)) == [4, 4, 6, 10]
        ledger.engine.dispose()
