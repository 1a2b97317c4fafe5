from support import signal

from nightfold.insights.curation import Actor, reject
from nightfold.insights.erasing import erase
from nightfold.insights.outcomes import producers, record_outcome
from nightfold.insights.reconcile import Door


def send(ledger, title, outcome=None, **fields):
    insight_id = Door(ledger).reconcile(signal(title, **fields)).insight_id
    if outcome:
        record_outcome(insight_id, outcome, ledger=ledger)
    return insight_id


def totals(ledger):
    return {one.source: (one.accepted, one.dismissed) for one in producers(ledger)}


def test_an_outcome_follows_its_insight_to_an_earlier_producer(ledger):
    send(ledger, "Tune the piano", "accepted", day=5)
    send(ledger, "Tune the piano", day=1, source="chat")
    assert totals(ledger) == {"chat": (1, 0), "email": (0, 0)}


def test_answered_insights_count_once_when_they_are_joined(ledger):
    title = "Water the tomato plants in the greenhouse"
    send(ledger, f"{title} thoroughly", "accepted")
    send(ledger, f"{title} gently", "dismissed", day=2, source="chat")
    assert totals(ledger) == {"email": (1, 0), "chat": (0, 1)}
    send(ledger, title, day=3)
    assert totals(ledger) == {"email": (0, 1), "chat": (0, 0)}


def test_rejecting_and_forgetting_keep_the_totals(ledger):
    reject(ledger, send(ledger, "Tune the piano", "accepted"), Actor("ana", is_person=True))
    assert totals(ledger) == {"email": (0, 1)}
    erase(ledger, ["Tune the piano"])
    assert totals(ledger) == {"email": (0, 0)}
