from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest
from support import signal

from nightfold.errors import BadInput, Refused
from nightfold.insights.insight import of_team
from nightfold.insights.outcomes import SNOOZE, history, producers, record_outcome
from nightfold.insights.reconcile import Door
from nightfold.insights.surfacing import COOLDOWN, surface_candidates
from nightfold.insights.truth import Answer
from nightfold.ledger import Ledger, fields_of, tables

NOW = datetime(2026, 6, 10, tzinfo=UTC)
PASSPORT, BOILER, PIANO = "Renew the passport", "Service the boiler", "Tune the piano"


def send(ledger, title, **fields):
    return Door(ledger).reconcile(signal(title, **fields), now=NOW).insight_id


def titles(ledger, *, after=timedelta(), sources=(), limit=3):
    door = Door(ledger, sources)
    return [x.title for x in surface_candidates("Ana", "chat", limit, door=door, now=NOW + after)]


def test_only_an_owners_strong_suggestions_surface_and_the_best_come_first(ledger):
    send(ledger, PASSPORT, score=0.7)
    send(ledger, BOILER, score=0.9, actor="both")
    send(ledger, PIANO, score=0.8, actor="unknown")
    send(ledger, "Sweep the chimney", score=0.69)
    send(ledger, "Call the dentist", actor="ben")
    send(ledger, "Deploys need a tag", kind="lesson")
    send(ledger, "Oil the gate", source="dreaming")
    send(Ledger(ledger.engine, "others"), "Paint the fence")
    assert titles(ledger, limit=2) == [BOILER, PIANO]
    assert titles(ledger, limit=9) == [PASSPORT]


def test_a_surfaced_insight_rests_and_its_channel_is_recorded(ledger):
    insight = send(ledger, PASSPORT)
    assert titles(ledger) == [PASSPORT]
    assert titles(ledger, after=COOLDOWN - timedelta(seconds=1)) == []
    assert titles(ledger, after=COOLDOWN) == [PASSPORT]
    assert [(s.outcome, s.note) for s in history(ledger, insight)] == [("surfaced", "chat")] * 2


def test_an_expired_insight_returns_only_when_a_repeat_extends_it(ledger):
    send(ledger, PASSPORT, expires_at="2026-06-09T00:00Z")
    assert titles(ledger) == []
    send(ledger, PASSPORT, day=2, expires_at="2026-07-01T00:00Z")
    assert titles(ledger) == [PASSPORT]


class Diary:
    name = "diary"

    def ask(self, signal):
        return {PASSPORT: Answer(True, "done"), BOILER: Answer(False, "sold")}.get(signal.title)


def test_what_was_settled_meanwhile_gives_way_to_the_next_best(ledger):
    settled = [send(ledger, PASSPORT, score=0.95), send(ledger, BOILER, score=0.9)]
    send(ledger, PIANO)
    assert titles(ledger, sources=[Diary()], limit=1) == [PIANO]
    assert [history(ledger, each)[0].outcome for each in settled] == ["suppressed", "stale"]
    assert titles(ledger, after=COOLDOWN) == [PIANO]


def test_readers_at_once_never_share_an_insight_and_each_gets_a_full_share(ledger):
    sent = [f"Pay invoice {1000 + 37 * n}" for n in range(12)]
    for title in sent:
        send(ledger, title)
    together = Barrier(4)

    def read(_):
        together.wait()
        return titles(ledger)

    with ThreadPoolExecutor(4) as pool:
        shares = list(pool.map(read, range(4)))
    assert sorted(title for share in shares for title in share) == sent


def test_only_a_snoozed_insight_comes_back(ledger):
    answers = {PASSPORT: "dismissed", BOILER: "accepted", PIANO: "snoozed"}
    ids = {title: send(ledger, title) for title in answers}
    for title, answer in answers.items():
        record_outcome(ids[title], answer, now=NOW)
    assert send(ledger, "renew passport.", day=2) == ids[PASSPORT]
    send(ledger, BOILER, day=2)
    assert titles(ledger, after=SNOOZE / 2) == []
    assert titles(ledger, after=SNOOZE) == [PIANO]
    with pytest.raises(Refused):
        record_outcome(ids[BOILER], "snoozed")


def test_an_insight_counts_once_under_its_latest_outcome(ledger):
    insight = send(ledger, PASSPORT)
    answers = ("snoozed", "dismissed", "dismissed", "accepted", "accepted")
    statuses = [record_outcome(insight, answer).status for answer in answers]
    assert statuses == ["reconciled", "suppressed", "suppressed", "surfaced", "surfaced"]
    [email] = producers(ledger)
    assert (email.accepted, email.dismissed, email.snoozed, email.acceptance_rate) == (1, 0, 0, 1)
    assert len(history(ledger, insight)) == 3
    with pytest.raises(BadInput, match="no insight"):
        record_outcome(insight, "accepted", ledger=Ledger(ledger.engine, "others"))


def test_a_dismissed_producer_ranks_lower_but_is_not_silenced(ledger):
    record_outcome(send(ledger, PASSPORT, source="ads"), "dismissed")
    send(ledger, BOILER, source="ads", score=0.9)
    send(ledger, PIANO, score=0.75)
    assert titles(ledger) == [PIANO, BOILER]


def test_the_commands_surface_answer_and_count(ledger, cli):
    insight = send(ledger, PASSPORT)
    assert [x["id"] for x in cli("insights", "surface", "--owner", "ana", "--json")] == [insight]
    assert "Nothing is waiting" in cli("insights", "surface", "--owner", "ana")
    assert cli("insights", "outcome", insight, "dismissed") == f"Dismissed: {PASSPORT}\n"
    assert cli("insights", "stats", "--json")[0]["acceptance_rate"] == 0
    assert cli("insights", "stats").split()[-3:] == ["0%", "0.75", "email"]


@pytest.mark.parametrize("ledger", ["sqlite"], indirect=True)
def test_the_work_of_surfacing_does_not_grow_with_the_ledger(ledger):
    send(ledger, PASSPORT)
    states = [{}, {"outcome": "accepted"}, {"quiet_until": NOW + SNOOZE}, {"expires_at": NOW}]

    def steps_after_adding(numbers):
        with ledger.writing() as connection:
            row = fields_of(connection.execute(of_team(ledger)).mappings().first())
            row |= {"status": "reconciled", "quiet_until": None}
            rows = [{**row, "id": str(n), **states[n % 4]} for n in numbers]
            connection.execute(tables.insights.insert(), rows)
        titles(ledger)  # each expired one is closed once
        steps = []
        with ledger.reading() as connection:
            connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        assert len(titles(ledger)) == 3
        return len(steps)

    assert steps_after_adding(range(40)) * 1.5 > steps_after_adding(range(40, 2_000)) > 0
