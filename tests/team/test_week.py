"""Three seats work from Monday to Friday. Only the clock and what they post are scripted."""

import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from typing import get_args

import pytest
from sqlalchemy import select
from support import git, write

from nightfold.errors import Forbidden
from nightfold.fence import Action, Caller
from nightfold.insights.insight import listed
from nightfold.insights.saving import Draft
from nightfold.ledger import tables
from nightfold.settings import Hours
from nightfold.team import access, digest, dreaming, lanes, leases, members
from nightfold.team.lanes import Lane, NewAct
from nightfold.workers import tick

SEATS = ("ada", "bo", "cy")
MON, TUE, WED, THU, FRI, SAT = range(15, 21)  # of June 2026

OLD = "The billing API is limited to 100 requests per minute."
NEW = "The billing API is limited to 60 requests per minute."
TRAP = "The courier webhook silently drops parcels with no postcode."
UNFALSIFIABLE = "The label printer crashes on Greek addresses."
ASK = "Who owns the staging certificate?"
ACTS = {
    MON: [
        ("ada", "billing", "status", f"{OLD} falsify: a 429 well under that rate"),
        ("bo", "billing", "status", "Starting on the refunds screen."),
        ("cy", "parcels", "incident", UNFALSIFIABLE),
    ],
    TUE: [
        ("bo", "billing", "status", f"{OLD} falsify: a 429 well under that rate"),
        ("cy", "parcels", "ask", ASK),
    ],
    WED: [
        ("ada", "billing", "status", f"{NEW} falsify: a faster burst that gets no 429"),
        ("cy", "parcels", "incident", f"{TRAP} falsify: such a parcel on the manifest"),
    ],
    THU: [
        ("cy", "billing", "status", f"{NEW} falsify: a faster burst that gets no 429"),
        ("bo", "parcels", "incident", UNFALSIFIABLE),
    ],
    FRI: [("ada", "billing", "status", "Wrapping up for the week.")],
}


def at(day, hour):
    return datetime(2026, 6, day, hour, tzinfo=UTC)


class Office:
    def __init__(self, ledger, folder):
        self.ledger, self.remote, self.merged = ledger, folder / "remote", []
        git(folder, "init", "--bare", "remote")
        git(folder, "clone", "remote", "clone")
        clone = write(folder / "clone", {"README.md": "# Shop\n"})
        git(clone, "add", ".")
        git(clone, "commit", "-m", "Start")
        git(clone, "push", "origin", "HEAD:main")
        for seat in SEATS:
            members.add_seat(ledger, seat, now=at(MON, 9))
        members.configure_team(ledger, hours=Hours(zone="UTC"), dreams=True, wiki=str(clone))

    def seat(self, name):
        caller = Caller(self.ledger.team, name)
        return members.door_for(self.ledger, caller), caller

    def tick(self, day, *hours):
        for hour in hours:
            assert tick(self.ledger, at(day, hour)) == []

    def merge(self):
        """A person merges the night's pull requests. Each must follow straight on from main."""
        for branch in git(
            self.remote, "branch", "--no-merged=main", "--format=%(refname:short)"
        ).split():
            self.merged.append(git(self.remote, "log", "--format=%an: %s", f"main..{branch}"))
            git(self.remote, "push", ".", f"{branch}:main")

    def rows(self, table):
        with self.ledger.reading() as connection:
            return connection.execute(select(table)).all()


@pytest.fixture
def office(ledger, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()  # git, and no `gh`
    os.symlink(shutil.which("git"), tmp_path / "bin/git")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return Office(ledger, tmp_path)


def work(office):
    """Return each morning's digest, as the titles under each heading that has any."""
    mornings = {}
    for day, acts in ACTS.items():
        office.tick(day, 9, 10)
        page = digest.latest(office.ledger)
        assert page.created == at(day, 9)
        mornings[day] = {k: sorted(x.title for x in v) for k, v in page.sections.items() if v}
        office.merge()
        lanes.put_lane(*office.seat("ada"), Lane("billing", "Billing"), now=at(day, 10))
        state = "waiting" if day == TUE else "open"
        lanes.put_lane(*office.seat("cy"), Lane("parcels", "Parcels", state), now=at(day, 10))
        if day == THU:
            [ask] = lanes.unanswered(*office.seat("bo"))
            answer = NewAct("parcels", "answer", "I do.", ask.id)
            lanes.post_act(*office.seat("bo"), answer, now=at(day, 10))
        for seat, *act in acts:
            lanes.post_act(*office.seat(seat), NewAct(*act), now=at(day, 11))
        if day == FRI:
            members.configure_seat(office.ledger, "cy", dreamer="agent")
        office.tick(day, 17, 22, 23)
    office.tick(SAT, 9, 22)
    return mornings


def try_every_row_of_the_fence(office, root):
    """Cy's own agent takes Friday's lease, and tries everything with its dream's token."""
    now = at(FRI, 23)
    door, awake = office.seat("cy")
    _, token = leases.take(door, awake, "agent", now=now)
    cy = access.caller_of(office.ledger, token, now)
    attempts = {
        "read": lambda: lanes.lanes(door, cy),
        "save-insight": lambda: dreaming.save_insight(door, cy, Draft("Fridays are slow", "Few.")),
        "read-note": lambda: members.read_note(door, cy, "ada"),
        "write-note": lambda: members.write_note(door, cy, "ada", "Take Monday off."),
        "write-file": lambda: access.permit(
            office.ledger, cy, "write-file", "docs/wiki/../../app.py", root=str(root)
        ),
        "start-dream": lambda: leases.take(door, cy, "agent", now=now),
        "send-signal": lambda: dreaming.send_signal(door, cy, {}),
        "send-act": lambda: lanes.post_act(door, cy, NewAct("parcels", "ask", "Anyone up?")),
        "move-lane": lambda: lanes.put_lane(door, cy, Lane("parcels", "Parcels", "done")),
        "set-presence": lambda: members.set_presence(door, cy, "active"),
    }
    for action in get_args(Action):
        with suppress(Forbidden):
            attempts.get(action, lambda action=action: access.permit(office.ledger, cy, action))()
    leases.end(door, cy, "Nothing to promote.", now=now)


def test_a_week_ends_with_a_promotion_a_correction_and_a_digest_each_morning(office, tmp_path):
    mornings = work(office)

    insights = {x.title: (x.status, len(x.sightings)) for x in listed(office.ledger, limit=None)}
    assert insights == {
        OLD: ("promoted", 2),
        NEW: ("promoted", 2),
        TRAP: ("reconciled", 1),
        UNFALSIFIABLE: ("reconciled", 2),
    }
    note = members.read_note(*office.seat("ada"), "ada").text
    assert f"“{TRAP}”, lacks a second sighting" in note
    assert f"“{UNFALSIFIABLE}”, lacks a falsifier" in note

    assert office.merged == ["ada: Add a claim in billing.md", "ada: Correct a claim in billing.md"]
    page = git(office.remote, "show", "main:docs/wiki/billing.md")
    struck, standing = (line for line in page.splitlines() if line.startswith("- "))
    assert struck.startswith(f"- ~~{OLD[:-1]}")
    assert "(2026-06-16; falsify: a 429 well under that rate)" in struck
    assert standing.startswith(f"- {NEW[:-1]}")
    assert "(2026-06-18; falsify: a faster burst that gets no 429)" in standing
    files = git(office.remote, "ls-tree", "-r", "--name-only", "main").split()
    assert files == ["README.md", "docs/wiki/INDEX.md", "docs/wiki/billing.md"]

    assert sorted(row.day.day for row in office.rows(tables.digests)) == list(ACTS)
    asks = [f"cy, in parcels: {ASK}"]
    assert mornings == {
        MON: {},
        TUE: {"learned": [OLD, UNFALSIFIABLE]},
        WED: {"promoted": [OLD], "lanes": ["Parcels: waiting, with cy"], "asks": asks},
        THU: {"learned": [NEW, TRAP], "asks": asks},
        FRI: {"promoted": [NEW]},
    }

    assert office.rows(tables.refusals) == []
    record = office.rows(tables.acts), office.rows(tables.lanes)
    try_every_row_of_the_fence(office, tmp_path / "clone")
    refused = sorted(row.action for row in office.rows(tables.refusals))
    assert refused == sorted(set(get_args(Action)) - {"read", "save-insight", "end-dream"})
    assert (office.rows(tables.acts), office.rows(tables.lanes)) == record

    dreams = sorted((row.seat, row.night.day, row.state) for row in office.rows(tables.leases))
    assert dreams == [(seat, day, "done") for seat in SEATS for day in ACTS]
