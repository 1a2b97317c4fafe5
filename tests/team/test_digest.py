from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import select
from test_notify import inbox  # noqa: F401

from nightfold.fence import Caller
from nightfold.insights.saving import Draft
from nightfold.ledger import tables
from nightfold.morning.wording import markdown
from nightfold.settings import Hours
from nightfold.team import digest, dreaming, lanes, leases, members
from nightfold.team.lanes import Lane, NewAct
from nightfold.workers import tick

OFFICE = Hours(zone="UTC")


def june(day, hour, minute=0):
    return datetime(2026, 6, day, hour, minute, tzinfo=UTC)  # the 15th is a Monday


def found(ledger, hours=OFFICE):
    members.add_seat(ledger, "ada")
    members.configure_team(ledger, hours=hours)
    ada = Caller(ledger.team, "ada")
    return members.door_for(ledger, ada), ada


def days(ledger):
    with ledger.reading() as connection:
        return sorted(day.day for day in connection.scalars(select(tables.digests.c.day)))


def test_there_is_none_before_work_at_the_weekend_or_without_hours(ledger):
    found(ledger)
    found(replace(ledger, team="drifters"), hours=None)
    for moment in (june(13, 10), june(15, 8, 59)):
        assert tick(ledger, moment) == []
    assert digest.latest(ledger) is None
    for moment in (june(15, 9), june(15, 17)):
        assert tick(ledger, moment) == []
    assert days(ledger) == [15]
    assert (digest.latest(ledger).since, digest.latest(ledger).created) == (
        june(12, 9),
        june(15, 9),
    )


def test_a_shift_over_midnight_has_one_digest(ledger):
    found(ledger, Hours(zone="Asia/Tokyo", start="22:00", end="06:00"))
    for hour in (13, 16, 20):
        tick(ledger, june(15, hour))
    assert days(ledger) == [15]


def test_it_lists_what_waits_and_what_failed_in_its_own_team_alone(ledger):
    door, ada = found(ledger)
    found(other := replace(ledger, team="other"))
    members.configure_team(ledger, dreams=True)
    lanes.put_lane(door, ada, Lane("tax", "Tax tables", "Blocked"))
    lanes.put_lane(door, ada, Lane("maps", "Map tiles", "done"))
    asks = [
        lanes.post_act(door, ada, NewAct("tax", "ask", text), now=june(15, 10))
        for text in ("Which year applies?", "Who signs off?")
    ]
    lanes.post_act(door, ada, NewAct("tax", "answer", "This one.", asks[0].id), now=june(15, 11))
    lease, _ = leases.take(door, ada, "agent", now=june(15, 22))
    leases.end(door, lease.caller, "Out of credit", failed=True, now=june(15, 22))

    assert tick(ledger, june(16, 9)) == []

    _, *lines = filter(None, markdown(digest.latest(ledger)))
    assert [line.replace("\\", "") for line in lines] == [
        "## Failed or stalled",
        f"- The dream of ada failed: Out of credit ({lease.id})",
        "## Lanes waiting",
        "- Tax tables: Blocked, with ada (tax)",
        "## Unanswered asks",
        f"- ada, in tax: Who signs off? ({asks[1].id})",
    ]
    assert not any(digest.latest(other).sections.values())


def test_servers_that_race_make_and_send_one(ledger, inbox):  # noqa: F811
    inbox.configure(digest=["/team"])
    found(ledger)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(digest.publish, [ledger] * 6, [june(15, 9)] * 6))
    assert (days(ledger), len(inbox.got["/team"])) == ([15], 1)


def test_one_that_nobody_took_is_sent_later_and_no_other_teams_is_sent(ledger, inbox):  # noqa: F811
    inbox.configure(digest=["/team"])
    door, ada = found(ledger)
    found(replace(ledger, team="other"))
    lanes.put_lane(door, ada, Lane("tax", "Tax tables", "waiting"))
    inbox.down.add("/team")
    tick(ledger, june(15, 9))
    inbox.down.clear()
    for minute in (1, 2):
        tick(ledger, june(15, 9, minute))
    [message] = inbox.got["/team"]
    assert "Tax tables" in message


def test_a_seats_own_insights_stay_off_the_page(ledger):
    door, ada = found(ledger)
    shared = Draft("The tile cache needs a warm start", "Seen at noon.", scope="team")
    for draft in (Draft("Keep drafts in the scratch folder", "A habit."), shared):
        dreaming.save_insight(door, ada, draft, now=june(15, 12))
    digest.publish(ledger, june(16, 9))
    page = digest.latest(ledger)
    assert [item.title for item in page.sections["learned"]] == [shared.headline]
    assert (page.owner, page.more) == (None, {})
