import json
import re
from datetime import UTC, date, datetime, timedelta

import msgspec
import pytest

from nightfold.curator.cutting import encoded
from nightfold.errors import BadInput, Forbidden, NotFound, Refused
from nightfold.fence import Caller
from nightfold.insights.insight import listed
from nightfold.insights.saving import Draft
from nightfold.install.agents import SKILLS
from nightfold.ledger import Ledger
from nightfold.settings import Hours
from nightfold.team import access, dreaming, lanes, leases, members
from nightfold.team.findings import finding_in
from nightfold.team.lanes import Act, Lane, NewAct
from nightfold.team.packet import SeatPacket, seat_packet

ADA, BO = Caller("local", "ada"), Caller("local", "bo")
NOON, NIGHT = datetime(2026, 3, 2, 12, tzinfo=UTC), datetime(2026, 3, 2, 22, tzinfo=UTC)
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
TRAP = "The invoice export silently drops rows with an empty currency."
SIGNAL = {"signal_id": "1", "source": "ci", "raw_context": {"title": "Renew the certificate"}}


@pytest.fixture
def door(ledger):
    for name in ("ada", "bo"):
        members.add_seat(ledger, name)
    members.configure_team(ledger, hours=Hours("UTC"), dreams=True)
    door = members.door_for(ledger, ADA)
    lanes.put_lane(door, ADA, Lane("billing", "Billing export"), now=NOON)
    return door


def post(door, text, kind="incident", by=ADA, now=NOON, **more):
    return lanes.post_act(door, by, NewAct("billing", kind, text, **more), now=now)


def dream(door, now=NIGHT):
    return leases.take(door, ADA, "test", now=now)[0].caller


def nights(door):
    return [[s.night.day for s in x.sightings] for x in listed(door.ledger, limit=None)]


def test_a_seat_is_due_when_enabled_idle_off_hours_and_within_its_budget(door):
    def due(now):
        return [caller.seat for caller in leases.due_seats(door.ledger, now)]

    assert (due(NOON), due(NIGHT)) == ([], ["ada", "bo"])
    members.set_presence(door, BO, "active", now=NIGHT)
    assert (due(NIGHT), due(NIGHT + HOUR)) == (["ada"], ["ada", "bo"])
    leases.end(door, dream(door), "Done.", now=NIGHT)
    assert (due(NIGHT + 5 * HOUR), due(NIGHT + DAY)) == (["bo"], ["ada", "bo"])
    members.configure_seat(door.ledger, "bo", hours=Hours("Asia/Tokyo"))
    members.configure_team(door.ledger, hours=None)
    assert due(NOON + DAY) == ["bo"]
    members.configure_seat(door.ledger, "bo", dreams=False)
    with pytest.raises(Refused, match="Dreaming is off"):
        leases.take(door, BO, "test", now=NOON + DAY)


def test_a_dead_holders_dream_is_taken_again_and_takes_effect_once(door):
    act = post(door, TRAP, "ask")
    members.write_note(door, ADA, "ada", "Mine.")
    first, token = leases.take(door, ADA, "one", now=NIGHT)
    assert access.caller_of(door.ledger, token, NIGHT) == first.caller
    with pytest.raises(Refused, match="dreaming already"):
        dream(door)
    dreaming.save_insight(door, first.caller, Draft(TRAP, "Seen."), [act.id], now=NIGHT)

    second, token = leases.take(door, ADA, "two", now=NIGHT + HOUR)
    dreaming.save_insight(door, second.caller, Draft(TRAP, "Again."), [act.id], now=NIGHT + HOUR)
    with pytest.raises(Refused, match="expired"):
        leases.end(door, first.caller, "Late.", now=NIGHT + HOUR)
    for summary in ("Left: nothing", "Twice."):
        leases.end(door, second.caller, summary, now=NIGHT + HOUR)

    assert (nights(door), second.since) == ([[2]], first.since)
    assert access.caller_of(door.ledger, token, NIGHT + HOUR) is None
    note = members.read_note(door, ADA, "ada").text
    assert note == "Mine.\n\n## Last dream, 2026-03-02\nLeft: nothing"


def test_a_cited_act_is_one_sighting_on_its_own_night_and_only_the_uncited_waits(door):
    act, later = post(door, TRAP), NIGHT + 2 * DAY
    caller, draft = dream(door, later), Draft("Invoice export drops rows with no currency", "Why.")
    dreaming.save_insight(door, caller, draft, [act.id], "billing", "Counts agree", now=later)
    (insight,) = listed(door.ledger, limit=None)
    assert (insight.status, insight.scope, insight.claim) == ("reconciled", "team", "defect")
    assert (insight.topic, insight.falsifier, nights(door)) == ("billing", "Counts agree", [[2]])

    denial = TRAP.replace("silently drops", "does not silently drop")
    for headline in ("Skip review for hotfixes", "The invoice export drops 40 rows", denial):
        with pytest.raises(Refused, match="does not say"):
            dreaming.save_insight(door, caller, Draft(headline, "So."), [act.id], now=later)
    own = dreaming.save_insight(door, caller, Draft("Reviews stall on Fridays", "So."), now=later)
    assert (own.source, own.status) == ("dreaming", "needs_review")


def test_acts_in_other_words_become_one_insight_when_cited_together(door):
    one = post(door, TRAP)
    two = post(door, "Rows vanish from the invoice export if currency is blank.", now=NOON + DAY)
    draft = Draft("The invoice export drops rows without a currency", "Seen twice.")
    dreaming.save_insight(door, dream(door, NIGHT + DAY), draft, [one.id, two.id], now=NIGHT + DAY)
    assert nights(door) == [[2, 3]]


def test_every_refusal_is_audited_and_changes_nothing(door):
    caller = dream(door)
    attempts = {
        "send-act": lambda: post(door, TRAP, by=caller),
        "move-lane": lambda: lanes.put_lane(door, caller, Lane("billing", "Billing", "done")),
        "write-note": lambda: members.write_note(door, caller, "bo", "Hello."),
        "read-note": lambda: members.read_note(door, BO, "ada"),
        "set-presence": lambda: members.set_presence(door, caller, "active"),
        "start-dream": lambda: leases.take(door, caller, "again"),
        "send-signal": lambda: dreaming.send_signal(door, caller, SIGNAL),
        "withdraw-insight": lambda: dreaming.save_insight(door, caller, Draft("A", "B", (), "x")),
    }
    for attempt in attempts.values():
        with pytest.raises(Forbidden):
            attempt()
    assert [x.action for x in reversed(access.refusals(door.ledger))] == list(attempts)
    assert (lanes.acts(door, ADA), lanes.lanes(door, ADA)[0].state, nights(door)) == (
        [],
        "open",
        [],
    )


def test_an_agent_signals_as_itself_and_never_as_a_dream_or_an_act(door):
    for forged in ({"actor": "bo"}, {"source": " Dreaming"}, {"source": "act"}):
        with pytest.raises(Forbidden):
            dreaming.send_signal(door, ADA, SIGNAL | forged)
    dreaming.send_signal(door, ADA, SIGNAL)
    assert [x.author for x in listed(door.ledger, limit=None)] == ["ada"]


def test_an_act_is_kept_once_masked_and_within_its_team(door):
    key = "ghp_" + "q7Rk2VxN9mTb4LwZ8cHs3JdY6gPf1AeU5oKi"
    act = post(door, f"The deploy broke with {key}.", id="7")
    assert post(door, f"The deploy broke with {key}.", id="7", now=NOON + DAY) == act
    assert (key in act.text, nights(door)) == (False, [[2]])
    with pytest.raises(Refused, match="another act"):
        post(door, "Something else.", id="7")
    members.add_seat(Ledger(door.ledger.engine, "other"), "ada")
    stranger = Caller("other", "ada")
    theirs = members.door_for(door.ledger, stranger)
    assert (lanes.acts(theirs, stranger), lanes.lanes(theirs, stranger)) == ([], [])
    with pytest.raises(NotFound):
        dreaming.save_insight(theirs, stranger, Draft("The deploy broke", "So."), [act.id])


def test_an_ask_is_unanswered_until_an_answer_names_it(door):
    first, second = (post(door, text, "ask") for text in ("Which bucket?", "Which region?"))
    with pytest.raises(BadInput):
        post(door, "The west one.", "answer", BO)
    post(door, "The west one.", "answer", BO, answers=second.id)
    assert lanes.unanswered(door, ADA) == [first]


def test_the_packet_is_the_seats_own_and_drops_the_oldest_acts_first(door):
    post(door, "Too old?", "ask", now=NOON - DAY)
    sent = [post(door, "é" * 700, "ask", BO, NOON + n * HOUR).id for n in range(6)]
    lanes.put_lane(door, BO, Lane("search", "Search"), now=NOON)
    packed = seat_packet(door, dream(door), limit=4_500)
    (lane,) = packed.packet.lanes
    assert ([act.id for act in lane.acts], lane.omitted) == (sent[3:], 3)
    assert {len(act.text) for act in lane.acts} == {600}
    assert (packed.truncated, packed.packet.since) == (True, NIGHT - DAY)
    assert packed.used_bytes == len(encoded(packed)) <= 4_500


def test_a_workers_dream_saves_what_the_day_left_and_ends_with_the_note(door):
    ask = post(door, "Why is the page empty?", "ask")
    last = post(door, TRAP, "answer", BO, NOON + HOUR, answers=ask.id)
    assert nights(door) == []
    assert dreaming.dream_seat(door.ledger, ADA, NIGHT).state == "done"
    dreaming.dream_seat(door.ledger, BO, NIGHT)
    assert nights(door) == [[2]]
    assert f"Stopped at act {last.id}" in members.read_note(door, ADA, "ada").text


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("On it. The alert reached nobody.", ("The alert reached nobody.", "defect", "")),
        ("A cold build takes 14 minutes.", ("A cold build takes 14 minutes.", "other", "")),
        (
            "Tags sort by name (falsify: v10 after v9)",
            ("Tags sort by name", "other", "v10 after v9"),
        ),
        ("Rebased, and nothing broke.", None),
        ("Opened PR 412, will merge in 10 minutes.", None),
        ("Migration is 80% done.", None),
        ("Has the import failed?", None),
    ],
)
def test_a_status_teaches_a_trap_or_a_number_but_not_progress(text, found):
    fields = {"id": "1", "lane": "l", "seat": "s", "answers": None, "night": date(2026, 3, 2)}
    finding = finding_in(Act(kind="status", text=text, at=NOON, **fields))
    assert (finding and (finding.headline, finding.claim, finding.falsifier)) == found


def test_the_operator_adds_sets_and_revokes_a_seat(ledger, cli):
    token = cli("team", "add-seat", "Ada", "--team", "Core", "--json")["token"]
    assert access.caller_of(ledger, token, NOON) == Caller("core", "ada")
    cli("team", "set", "--team", "core", "--hours", "9-17", "--zone", "UTC", "--dreaming", "on")
    assert "no time zone" in cli("team", "set", "--hours", "9-17", "--zone", "Mars", status=1)
    assert "no seat" in cli("team", "set", "ada", "--dreaming", "on", status=1)
    assert "mon-fri 9-17 UTC; dreaming on" in cli("team", "seats", "--team", "core")
    assert cli("team", "revoke", "ada", "--team", "core", "--json") == {"revoked": 1}
    assert access.caller_of(ledger, token, NOON) is None
    assert cli("team", "refusals", "--json") == {"refusals": []}


def test_the_skills_worked_example_is_accepted(door):
    skill = (SKILLS / "dream-seat/SKILL.md").read_text()
    shown, answers = re.findall(r"```json\n(.*?)```", skill, re.DOTALL)
    packed = msgspec.json.decode(shown, type=SeatPacket)
    assert packed.used_bytes == len(encoded(packed))
    ids = {act.id: post(door, act.text, act.kind).id for act in packed.packet.lanes[0].acts}
    caller = dream(door)
    for answer in json.loads(answers):
        draft = Draft(answer.pop("headline"), answer.pop("body"))
        cites = [ids[name] for name in answer.pop("cites")]
        dreaming.save_insight(door, caller, draft, cites, **answer, now=NIGHT)
    learned = seat_packet(door, caller).packet.learned
    assert sorted((x.claim, x.topic, x.nights) for x in learned) == [
        ("defect", "billing", 1),
        ("other", "billing", 1),
    ]
