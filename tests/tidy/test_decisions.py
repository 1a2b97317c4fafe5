import pytest
from support import TODAY, snapshot_of

from nightfold.tidy import decisions
from nightfold.tidy.context import Context


def nygard(title, decision, status="Accepted", more=""):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n\n{more}"


def keyed(decision, subsystem="storage", status="accepted", more=""):
    return f"---\nsubsystem: {subsystem}\ndecision: {decision}\nstatus: {status}\n{more}---\n"


def bulleted(decision, subsystem="storage"):
    return f"- **Status:** accepted\n- **Subsystem:** {subsystem}\n\n## Decision\n\n{decision}\n"


def found(*records, **named):
    files = {f"decisions/{n:04}-record.md": text for n, text in enumerate(records, start=1)}
    files |= {f"decisions/{name}.md": text for name, text in named.items()}
    return list(decisions.find(snapshot_of(files), Context(TODAY)))


def places(finding):
    return [
        (address.path.removeprefix("decisions/")[:4], address.line) for address in finding.entries
    ]


def test_a_conflict_names_both_statements_and_offers_no_choice():
    [finding] = found(keyed("Use PostgreSQL"), bulleted("We will use SQLite."))
    assert (finding.kind, finding.is_choice) == ("conflict", False)
    assert places(finding) == [("0001", 3), ("0002", 6)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use PostgreSQL for invoices", "Invoices are kept in SQLite, one file a shop"),
        ("Adopt Kafka as the event bus", "RabbitMQ is our message broker"),
        ("Use Sidekiq for background jobs", "Use Resque for background jobs"),
        ("Use Redis for carts", "Do not use Redis for carts"),
        ("Manage packages with pnpm", "We standardise on yarn"),
        ("Keep backups for 30 days", "Keep backups for 90 days"),
        ("订单使用 PostgreSQL", "订单使用 MySQL"),
    ],
)
def test_two_answers_to_one_question_conflict(one, other):
    assert [f.kind for f in found(keyed(one), keyed(other))] == ["conflict"]
    assert [f.kind for f in found(nygard(one, one), nygard(other, other))] == ["conflict"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use PostgreSQL", "Use Alembic for migrations"),
        ("Use PostgreSQL", "Use Redis"),
        ("Use PostgreSQL", "Use SQLite for tests"),
        ("Use PostgreSQL for invoices", "Use MongoDB for the catalogue"),
        ("Use PostgreSQL instead of MySQL", "Use Postgres"),
        ("Use PostgreSQL", "Back up the database nightly"),
        ("Use Jest for testing", "Use Playwright for testing"),
        ("Keep backups for 30 days", "Keep exports for 90 days"),
    ],
)
def test_answers_to_different_questions_do_not(one, other):
    assert found(keyed(one), keyed(other)) == []


def test_subsystems_may_choose_differently():
    assert found(keyed("Use PostgreSQL", "billing"), keyed("Use SQLite", "kiosk")) == []


def test_madr_records_conflict_by_their_chosen_option():
    outcome = (
        '# Queue for mail\n\n## Decision Outcome\n\nChosen option: "{}", because we know it.\n'
    )
    [finding] = found(outcome.format("Huey"), outcome.format("Dramatiq"))
    assert places(finding) == [("0001", 5), ("0002", 5)]


@pytest.mark.parametrize("status", ["rejected", "deprecated", "Superseded by ADR-0002"])
def test_a_retired_record_conflicts_with_nothing(status):
    assert found(keyed("Use PostgreSQL", status=status), keyed("Use SQLite")) == []


def test_a_template_conflicts_with_nothing():
    assert found(keyed("Use PostgreSQL"), template=keyed("Use SQLite")) == []


@pytest.mark.parametrize("note", ["Amends ADR-1.", "Supersedes ADR-1 for the kiosk only."])
def test_an_amendment_is_no_conflict_and_retires_nothing(note):
    assert found(keyed("Use PostgreSQL"), keyed("Use SQLite") + note) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (keyed("Use PostgreSQL", more="superseded_by: 0002\n"), keyed("Use SQLite")),
        (keyed("Use PostgreSQL"), keyed("Use SQLite", more="supersedes: [ADR-0001]\n")),
        (keyed("Use PostgreSQL"), keyed("Use SQLite", more="supersedes:\n  - 0001-record\n")),
        (
            keyed("Use PostgreSQL"),
            nygard(
                "2. Files",
                "Use SQLite",
                "Accepted\n\nSupersedes [1. A home for data](0001-record.md)",
            ),
        ),
    ],
)
def test_a_superseded_record_that_is_still_accepted_is_stale(old, new):
    [finding] = found(old, new)
    assert (finding.kind, places(finding)) == ("stale", [("0001", 4)])
    assert "0002-record.md supersedes" in finding.message


def test_a_proposal_supersedes_nothing_yet():
    proposal = keyed("Use SQLite", status="proposed", more="supersedes: 1\n")
    assert found(keyed("Use PostgreSQL"), proposal) == []


def test_a_record_is_stale_a_year_after_it_was_verified():
    assert found(keyed("Use PostgreSQL", more="last_verified: 2025-06-15\n")) == []
    [finding] = found(keyed("Use PostgreSQL", more="last_verified: 2025-06-14\n"))
    assert (finding.kind, places(finding)) == ("stale", [("0001", 5)])


def test_a_reused_number_is_a_duplicate_and_a_shared_day_is_not():
    one, other = keyed("Sign releases"), keyed("Use PostgreSQL")
    [finding] = found(one, **{"ADR-1-database": other})
    assert finding.kind == "duplicate"
    assert found(**{"2026-01-05-signing": one, "2026-01-05-database": other}) == []


def test_notes_outside_a_folder_of_records_are_not_records():
    files = {"a.md": keyed("Use PostgreSQL"), "b.md": keyed("Use SQLite")}
    assert list(decisions.find(snapshot_of(files), Context(TODAY))) == []
    assert len(list(decisions.find(snapshot_of(files, name="decisions"), Context(TODAY)))) == 1
