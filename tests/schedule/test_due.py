from datetime import UTC, datetime, timedelta

import pytest

from nightfold.errors import BadInput
from nightfold.schedule.due import Facts, due
from nightfold.settings import Hours, Schedule, Settings


def at(day, hour, minute=0, month=6):
    """June 2026 begins on a Monday."""
    return datetime(2026, month, day, hour, minute, tzinfo=UTC)


def verdict(now, hours=None, schedule=None, **facts):
    chosen = Settings(hours=hours, schedule=Schedule(**{"zone": "UTC", **(schedule or {})}))
    return due(Facts(**facts), chosen, now)


def test_it_takes_over_a_day_and_five_conversations():
    used = {"last_dream": at(1, 14), "new_since": at(1, 15)}
    assert verdict(at(2, 14, 1), conversations=5, **used).is_due
    assert verdict(at(2, 14), conversations=50, **used).not_before == at(2, 14)
    few = verdict(at(2, 14, 1), conversations=4, **used)
    assert (few.is_due, few.not_before) == (False, at(3, 3))
    assert "4 of 5" in few.reason


def test_the_backstop_skips_the_count_but_needs_something_new_before_it():
    assert not verdict(at(9, 3), last_dream=at(1, 3)).is_due
    new = {"last_dream": at(1, 3), "conversations": 1, "new_since": at(8, 10)}
    assert not verdict(at(8, 23), **new).is_due
    assert verdict(at(9, 3), **new).is_due
    assert verdict(at(9, 8), **new).is_due  # the laptop slept
    assert not verdict(at(9, 8), schedule={"backstop": False}, **new).is_due


def test_a_dream_just_after_one_backstop_does_not_miss_the_next():
    assert verdict(at(2, 3, 30), last_dream=at(1, 3, 15), new_since=at(1, 9)).is_due


def test_a_cron_schedule_replaces_the_test_and_follows_its_zone():
    weekly = {"cron": "0 3 * * sun", "zone": "Asia/Tokyo"}
    early = verdict(at(6, 17), schedule=weekly, last_dream=at(1, 3), conversations=99)
    assert (early.is_due, early.not_before) == (False, at(6, 18))
    assert verdict(at(8, 9), schedule=weekly, last_dream=at(1, 3)).is_due


def test_working_hours_a_live_conversation_and_a_proposal_each_hold_a_dream_back():
    hours, now = Hours(zone="UTC"), at(9, 12)
    assert verdict(now, hours, conversations=5).not_before == at(9, 18)
    assert verdict(now, hours, {"outside_hours": False}, conversations=5).is_due
    assert verdict(now, conversations=5, live=1).reason == "A conversation is live."
    assert verdict(now, conversations=5, pending_since=at(3, 12)).not_before == at(10, 12)
    assert verdict(now, conversations=5, pending_since=at(2, 12)).is_due


def test_a_run_uses_up_its_own_night_only():
    hours, run = Hours(zone="UTC"), at(9, 22)
    assert "budget" in verdict(at(10, 2), hours, conversations=5, runs=[run]).reason
    assert verdict(at(10, 2), hours, {"runs_per_night": 2}, conversations=5, runs=[run]).is_due
    assert verdict(run + timedelta(1), hours, conversations=5, runs=[run]).is_due


@pytest.mark.parametrize("bad", [{"cron": "weekly"}, {"zone": "Mars"}, {"backstop": "25:00"}])
def test_a_bad_setting_is_named(bad):
    with pytest.raises(BadInput, match=f"schedule.{next(iter(bad))}"):
        verdict(at(1, 1), schedule=bad)
