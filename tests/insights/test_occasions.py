import pytest
from support import signal

from nightfold.insights.outcomes import record_outcome
from nightfold.insights.reconcile import Door


def send(ledger, text, day, **fields):
    title, _, summary = text.partition(" | ")
    given = signal(title, summary=summary, signal_id=text + day, created_at=f"2026-{day}", **fields)
    return Door(ledger).reconcile(given)


@pytest.mark.parametrize(
    "text",
    [
        "Pay rent tomorrow",
        "Pay rent today",
        "Pay this month's rent",
        "Rent is due in 3 days",
        "Pay rent by Friday",
        "Pay rent next Friday",
        "Pay rent | It is due tomorrow",
        "明天交房租",
    ],
)
def test_the_same_words_a_month_later_are_another_occasion(ledger, text):
    record_outcome(send(ledger, text, "11-02").insight_id, "accepted", ledger=ledger)
    assert len({send(ledger, text, day).insight_id for day in ("10-01", "11-02", "12-01")}) == 3


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("Pay rent tomorrow", "Pay the rent today"),
        ("Pay rent tomorrow", "Pay rent on 3 November"),
        ("Tune the piano this week", "Tune the piano this week"),
        ("Tune the piano | Seen in the inbox today", "Tune the piano | Seen in the inbox today"),
    ],
)
def test_one_occasion_is_one_insight_from_any_day(ledger, first, later):
    assert send(ledger, first, "11-02").insight_id == send(ledger, later, "11-03").insight_id


def test_a_lesson_gathers_sightings_whatever_day_it_names(ledger):
    sent = (send(ledger, "Never deploy on Friday", d, kind="lesson") for d in ("11-02", "12-01"))
    assert len({decision.insight_id for decision in sent}) == 1


def test_a_dismissal_outlasts_daily_reminders_but_not_a_month_of_silence(ledger):
    first = send(ledger, "Call the bank today", "11-02")
    record_outcome(first.insight_id, "dismissed", ledger=ledger)
    later = [send(ledger, "Ring the bank today", day) for day in ("11-03", "11-08", "12-08")]
    assert [decision.status for decision in later] == ["suppressed", "suppressed", "reconciled"]
