import json
from pathlib import Path

import pytest
from support import signal, write

from nightfold.insights.seats import add_seat

TWO = [signal("Water the plants"), signal("Renew the passport")]
LINES = [json.dumps(one) for one in TWO]


@pytest.fixture
def send(cli):
    def run(*given, status=0, options=()):
        text = "\n".join(one if isinstance(one, str) else json.dumps(one) for one in given)
        output = cli("signal", *options, input=text, status=status)
        return [json.loads(line) for line in output.splitlines()]

    return run


@pytest.fixture
def insights(cli):
    return lambda *words, status=0: cli("insights", *words, "--json", status=status)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n",
        "\r".join(LINES),
        json.dumps(TWO),
        json.dumps(TWO, indent=2),
        "[\n" + ",\n".join(LINES) + "\n]",
        "\n".join(json.dumps(one, indent=2) for one in TWO),
    ],
)
def test_every_usual_spelling_is_read_and_a_dry_run_leaves_nothing(send, home, text):
    decisions = send(text, options=["--dry-run"])
    assert [d["signal_id"] for d in decisions] == [one["signal_id"] for one in TWO]
    assert not (home / "nightfold").exists()


def test_a_malformed_signal_is_named_and_the_others_go_on(send):
    bad = [signal("a", score="high"), LINES[0][:40], signal("b", summary="x" * 200_000)]
    first, cut, large, good = send(*bad, LINES[1], status=1)
    assert ("score" in first["error"], first["signal_id"]) == (True, "a/1")
    assert (cut["line"], cut["status"]) == (2, "refused")
    assert "64,000 bytes" in large["error"]
    assert good["status"] == "reconciled"


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["h" * 121, "b"], "121 characters"),
        (["h", " "], "0 bytes"),
        (["h", "é" * 1_025], "2,050 bytes"),
        (["h", "b", *(f"--tag={n}" for n in range(9))], "9 tags"),
        (["h", "Connect to postgres://app:" + "x7Kq9Lm2Zp@db.internal/shop"], "secret"),
        (["h", "b", "--supersedes=nothing"], "no insight"),
    ],
)
def test_save_refuses_what_is_over_a_limit_or_secret(insights, words, complaint):
    assert complaint in insights("save", *words, status=1)["error"]
    assert insights("list") == []


def test_only_its_author_or_a_person_withdraws_an_insight(ledger, insights):
    def save(body, *options):
        return insights("save", "Warm the cache first", body, *options)["insight_id"]

    old = save("It is slow", "--as=scout")
    save("It is quite slow", "--as=rival", "--supersedes", old)
    shown = insights("show", old)
    assert (shown["status"], shown["annotation"][:5]) == ("reconciled", "rival")
    insights("promote", old, status=1)
    insights("retract", old, "--as=rival", status=1)
    new = save("It is very slow", "--as=scout", "--supersedes", old)
    assert insights("show", old)["superseded_by"] == new != old
    add_seat(ledger, "ana", is_human=True)
    assert insights("retract", new, "--as=ana")["status"] == "retracted"
    insights("promote", new, status=1)


def test_what_was_retracted_or_rejected_stays_away_reworded(ledger, insights, send):
    hotel, tool = send(
        signal("Book a hotel in Lisbon for 3 May", source="dreaming"),
        signal("Run the slow export tests nightly"),
    )
    insights("reject", hotel["insight_id"])
    insights("retract", tool["insight_id"])
    again = send(
        signal("Reserve a Lisbon hotel for May 3", source="dreaming"),
        signal("Reserve a Lisbon hotel for May 3"),
        signal("Run the slow export tests nightly, as usual"),
    )
    assert [d["status"] for d in again] == ["suppressed", "suppressed", "retracted"]
    assert len(insights("list")) == 2


def test_an_observation_counts_once_and_only_when_a_person_promotes_it(ledger, insights, send):
    seen, own, _ = send(
        signal("Use pnpm, not npm"),
        *(signal("Use pnpm instead of npm", day=day, source="dreaming") for day in (2, 3)),
    )
    [waiting] = insights("list", "--status=needs_review")
    assert (waiting["id"], waiting["sightings"]) == (own["insight_id"], [])
    insights("promote", waiting["id"], "--as=scout", status=1)
    promoted = insights("promote", waiting["id"])
    assert (promoted["id"], promoted["vouched"]) == (seen["insight_id"], True)
    assert [s["night"] for s in promoted["sightings"]] == ["2026-06-01", "2026-06-02"]
    assert insights("list") == [insights("show", waiting["id"])]


def test_forget_erases_from_the_ledger(ledger, cli, insights, send, store):
    write(store, {"MEMORY.md": "- Zebulon sees the therapist on Fridays\n- Use pnpm\n"})
    send(
        signal("On Fridays, Zebulon sees his therapist"),
        signal("Keep the slot free", summary="Zebulon sees the therapist on Fridays."),
        TWO[0],
    )
    cli("forget", f"{store}/MEMORY.md:1")
    assert [one["title"] for one in insights("list")] == ["Water the plants"]
    if ledger.engine.dialect.name == "sqlite":
        file = Path(ledger.engine.url.database)
        held = b"".join(path.read_bytes() for path in file.parent.glob(f"{file.name}*"))
        assert (b"zebulon" in held.lower(), b"plants" in held) == (False, True)


def test_what_was_forgotten_before_any_signal_is_not_learned(cli, send, store):
    write(store, {"MEMORY.md": "- Zebulon sees the therapist on Fridays\n- Use pnpm\n"})
    cli("forget", f"{store}/MEMORY.md:1")
    [decision] = send(signal("Zebulon sees his therapist on Friday"))
    assert (decision["status"], decision["insight_id"]) == ("suppressed", None)


def test_a_deliberate_save_brings_back_what_was_withdrawn(ledger, insights, send):
    def save(tool, *options):
        return insights("save", f"Format with {tool}", "It is agreed", *options)["insight_id"]

    def standing():
        return [one["id"] for one in insights("list", "--status=reconciled")]

    a = save("black")
    for _ in range(2):
        b = save("ruff", "--supersedes", a)
        assert standing() == [b]
        assert [save("black", "--supersedes", b)] == standing() == [a]
    insights("retract", a)
    assert [save("black")] == standing() == [a]
    [repeat] = send(signal("Format it with black", kind="lesson", actor="unknown"))
    assert (repeat["insight_id"], repeat["status"]) == (a, "reconciled")


@pytest.mark.parametrize("answer", ["accepted", "snoozed"])
def test_an_outcome_is_no_way_around_a_review(insights, send, answer):
    [own] = send(signal("Oil the gate", source="dreaming"))
    refusal = str(insights("outcome", own["insight_id"], answer, status=1))
    assert ("promote" in refusal, "reject" in refusal) == (True, True)
    assert insights("show", own["insight_id"])["outcome"] is None


def test_an_empty_answer_does_not_claim_an_empty_ledger(cli, send):
    send(*TWO)
    assert "No insight matches" in cli("insights", "list", "--status=stale")
    assert "--limit is 0" in cli("insights", "list", "--limit=0")
    assert "--limit is 0" in cli("insights", "surface", "--owner=ana", "--limit=0")
