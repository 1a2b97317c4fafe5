import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from learning_days import record, save
from support import git, read, work_log, write

from nightfold.curator.models import consultation
from nightfold.curator.models.calls import Result

MODEL = "--model", "ollama:tiny"
MEMORY = (
    "# Shop\n\n- Never push to main\n- The spring banner went up and came down again\n"
    "- The autumn leaflet was printed and posted\n"
    + "".join(f"- Shelf {n} holds blend{n}\n" for n in range(12))
)


@pytest.fixture
def shop(store):
    return write(store, {"MEMORY.md": MEMORY})


@pytest.fixture
def model(monkeypatch):
    """Answers each request with `model.answer(packet)`, and keeps the requests."""

    class Scripted:
        def __init__(self):
            self.requests = []
            self.answer = lambda packet: Result("answered", reply=operations())

        def __call__(self, route, request):
            self.requests.append(request)
            return self.answer(json.loads(request.packet))

    monkeypatch.setattr(consultation, "_call", scripted := Scripted())
    return scripted


def operations(*some):
    return json.dumps({"operations": some})


def archive(packet, words):
    entry = next(entry for entry in packet["entries"] if words in entry["text"])
    return {"op": "archive", "entries": [entry["id"]], "reason": f"{words} is over."}


def test_good_operations_become_changes_and_bad_ones_are_shown_as_refused(cli, shop):
    packet = cli("packet", shop, "--json")
    bad = archive(packet, "Never")
    made = cli("submit", shop, "--json", input=operations(archive(packet, "banner"), bad))
    assert [(c["kind"], c["safe"]) for c in made["changes"]] == [("archive", False)]
    [refused] = made["refused"]
    assert refused["operation"] == bad
    assert refused["reason"] in cli("show", shop)
    assert refused["reason"] in (Path(made["folder"]) / "CHANGELOG.md").read_text()
    assert read(shop) == {"MEMORY.md": MEMORY.encode()}


@pytest.mark.parametrize("given", ["", "hello", '{"operations": [{"op"', " " * 2_000_001], ids=len)
def test_unreadable_operations_are_an_error_and_use_nothing_up(cli, shop, given):
    before = cli("packet", shop, "--json")
    assert "operation" in cli("submit", shop, "--json", input=given, status=1)["error"]
    assert cli("packet", shop, "--json") == before


def test_later_proposals_keep_the_curators_work_and_the_owners_decisions(cli, shop):
    packet = cli("packet", shop, "--json")
    first = cli("submit", shop, "--json", input=operations(archive(packet, "banner")))
    cli("review", shop, "--accept", first["changes"][0]["id"])
    cli("submit", shop, input=operations(archive(packet, "leaflet")))
    changes = cli("dream", shop, "--replace", "--json")["changes"]
    assert {c["entries"][0]["line"]: c["status"] for c in changes} == {4: "accepted", 5: "open"}

    cli("reject", shop)
    assert len(cli("packet", shop, "--json")["rejected"]) == 2
    assert (
        cli("submit", shop, "--json", input=operations(archive(packet, "banner")))["changes"] == []
    )


def test_a_change_to_an_entry_that_the_fit_moves_is_adopted(cli, store):
    write(store, {"MEMORY.md": work_log(40)})
    packet = cli("packet", store, "--json")
    made = cli("submit", store, "--json", input=operations(archive(packet, "helper 0-1 ")))
    [change] = [c for c in made["changes"] if c["curated"]]
    assert any(change["entries"][0] in c["entries"] for c in made["changes"] if c["kind"] == "move")
    assert cli("adopt", store, "--all", "--json")["skipped"] == []
    holding = [path for path, text in read(store).items() if b"helper 0-1 " in text]
    assert [path.split("/")[0] for path in holding] == [".archive"]


def test_an_entry_is_judged_again_when_a_move_has_voided_its_change(cli, store):
    write(store, {"MEMORY.md": work_log(40)})
    packet = cli("packet", store, "--json")
    cli("submit", store, input=operations(archive(packet, "helper 0-1 ")))
    cli("adopt", store)
    due = [e["text"] for e in cli("packet", store, "--json")["entries"] if not e.get("judged")]
    assert [text for text in due if text.startswith("- Renamed")] == [
        "- Renamed helper 0-1 and tidied its tests"
    ]


def test_a_lesson_cited_on_two_nights_is_in_the_same_proposal(cli, shop, tmp_path):
    said = ["the label printer wants its thermal paper", "hm, label printer, thermal paper again"]
    talk = save(tmp_path / "talk", record("one", 1, said[0]), record("two", 3, said[1]))
    packet = cli("packet", shop, "--json", "--transcripts", talk, "--include-transcripts")
    cites = [{"id": each["id"], "quote": each["text"]} for each in packet["evidence"]]
    lesson = "The label printer wants thermal paper."
    add = {"op": "add", "text": lesson, "reason": "It came up twice.", "cites": cites}
    for path in talk.iterdir():
        path.unlink()
    [change] = cli("submit", shop, "--json", input=operations(add))["changes"]
    assert lesson[:-1] in change["text"]
    assert [citation["quote"] for citation in change["citations"]] == said
    after = cli("packet", shop, "--json")
    assert (after["evidence"], after["insights"]) == ([], [])


def test_a_narrative_survives_the_refresh_of_its_rollup(cli, tmp_path):
    shop, today = write(tmp_path / "app/.claude/memory", {"MEMORY.md": MEMORY}), str(date.today())
    (shop / "rollups").mkdir()
    git(tmp_path / "app", "init")
    git(shop, "commit", "--allow-empty", "-m", "Print the leaflet", day=today)
    cli("dream", shop)
    cli("adopt", shop)
    git(shop, "commit", "--allow-empty", "-m", "Post the leaflet", day=today)
    story = "The autumn leaflet was printed and posted"
    packet = cli("packet", shop, "--json")
    assert any(line.endswith("Post the leaflet") for line in packet["rollup"])
    [cited] = archive(packet, "leaflet")["entries"]
    cites = [{"id": cited, "quote": story}]
    narrate = {"op": "narrate", "text": story, "reason": "It sums up the week.", "cites": cites}
    made = cli("submit", shop, "--json", input=operations(narrate))
    assert made["refused"] == []
    assert {(c["kind"], c["curated"]) for c in made["changes"]} == {
        ("rollup", True),
        ("rollup", False),
    }
    cli("adopt", shop, "--all")
    [told] = (page for page in read(shop / "rollups").values() if story.encode() in page)
    assert b"Post the leaflet" in told


def test_a_model_is_asked_once_and_not_again_without_news(cli, shop, model):
    model.answer = lambda packet: Result("answered", reply=operations(archive(packet, "banner")))
    made = cli("dream", shop, *MODEL, "--instructions", "Mind the leaflets.", "--json")
    [request] = model.requests
    assert request.instructions.endswith("Mind the leaflets.")
    assert read(Path(made["folder"]) / "curator")["packet-1.json"].decode() == request.packet

    again = cli("dream", shop, *MODEL, "--replace", "--json")
    assert len(model.requests) == 1
    assert again["changes"] == made["changes"] != []
    assert "no model was called" in again["notes"][0]


def test_a_cap_leaves_the_rest_for_the_next_dream(cli, shop, model, home):
    write(home / "nightfold", {"config.toml": "[curator]\nmax_calls = 1\n"})
    assert "cap of 1 call" in cli("dream", shop, *MODEL, "--limit", 1_500)
    cli("dream", shop, *MODEL)
    packets = [json.loads(request.packet)["entries"] for request in model.requests]
    lines = [e["line"] for entries in packets for e in entries if not e.get("judged")]
    assert (len(packets), lines) == (2, list(range(3, 18)))


def test_when_every_model_fails_the_keyless_proposal_is_made_and_the_status_is_1(cli, shop, model):
    write(shop, {"MEMORY.md": MEMORY + "- Shelf 1 holds blend1\n"})
    before = read(shop)
    model.answer = lambda packet: Result("quota", error="Out of credit.")
    made = cli("dream", shop, *MODEL, "--json", status=1)
    assert [change["kind"] for change in made["changes"]] == ["merge"]
    assert [attempt["outcome"] for attempt in made["attempts"]] == ["quota"]
    told = next(line for line in cli("show", shop).splitlines() if "Out of credit." in line)
    assert told.startswith(f"  Asked {MODEL[1]}")
    assert ": quota (" in told
    assert "Every model failed" in cli("history", shop)
    assert read(shop) == before
    assert len(cli("packet", shop, "--json")["entries"]) == 16


def test_a_dry_run_writes_the_owners_prompt_and_calls_nothing(cli, shop, model, home):
    settings = '[curator]\nmodels = ["ollama:tiny"]\nprompt = "mine.md"\n'
    write(home / "nightfold", {"config.toml": settings, "mine.md": "Be brief."})
    write(home, {"mine.md": "This is the current folder's."})
    run = cli("dream", shop, "--dry-run", "--json")
    files = read(Path(run["folder"]))
    assert (files["prompt.md"], run["packets"]) == (b"Be brief.", 1)
    assert run["input_tokens"] > len(files["packet-1.json"]) / 4
    cli("show", shop, status=1)
    cli("dream", shop, "--model", "none")
    assert model.requests == []


def test_a_dream_without_a_model_does_not_load_the_curator(shop):
    code = (
        "import sys; from nightfold.cli import commands\n"
        "commands(['dream', sys.argv[1]], standalone_mode=False)\n"
        "sys.exit('nightfold.curator' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, shop], capture_output=True).returncode == 0
