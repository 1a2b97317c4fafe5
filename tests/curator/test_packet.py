import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from learning_days import record, save
from support import SUBJECTS, signal, write

from nightfold.curator.cutting import clipped, encoded
from nightfold.insights.reconcile import Door
from nightfold.insights.seats import save_note

NOTHING = '{"operations": []}'
KEY = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kd3Js6Hf1Gt5Rw0Py2AeU"


def packet(cli, store, *options):
    return cli("packet", store, "--json", *options)


def texts(packet, name="entries"):
    return [item["text"] for item in packet[name]]


def eight_days():
    door = Door.open()
    for day, subject in enumerate(SUBJECTS, start=1):
        summary = f"The {subject} vendor " + f"{subject}{day} " * 25 + "ends here."
        door.reconcile(signal(f"Renew {subject} contract {day}", day=day, summary=summary))
    return door


@given(st.text(), st.integers(8, 60))
def test_clipped_text_fits_and_is_a_start_of_the_whole(text, most):
    short = clipped(text, most)
    assert len(encoded(short)) <= most
    assert short == text or text.startswith(short.removesuffix("…"))


@pytest.mark.parametrize("limit", [1_000, 1_111, 9_999, 48_000])
def test_used_bytes_is_the_size_of_the_output_and_within_the_limit(cli, store, limit):
    lines = [f'- 倉庫 {n} keeps "tea" in C:\\bins\\{n}\n' for n in range(150)]
    write(store, {"MEMORY.md": "- " + "長い話 " * 9_000 + "\n" + "".join(lines)})
    output = cli("packet", store, "--limit", limit)
    shown = json.loads(output)
    assert shown["used_bytes"] == len(output.encode()) <= limit
    assert shown["entries"][0]["clipped"]
    assert shown["truncated"]
    assert len(shown["entries"]) + shown["omitted"].get("entries", 0) == 151


def test_looking_uses_nothing_up_and_submits_cover_each_entry_once(cli, store):
    lines = [f"- Shelf {n} holds blend{n}" for n in range(30)]
    write(store, {"MEMORY.md": "\n".join(lines) + "\n"})
    assert packet(cli, store, "--limit", 2_000) == packet(cli, store, "--limit", 2_000)
    seen = []
    for _ in range(4):
        shown = packet(cli, store, "--limit", 2_000)
        seen += [entry["text"] for entry in shown["entries"] if not entry.get("judged")]
        cli("submit", store, input=NOTHING)
    assert seen == lines
    assert texts(packet(cli, store, "--again")) == lines


def test_a_new_entry_comes_with_the_judged_one_that_it_is_about(cli, store):
    old = "- Invoices are printed on the basement plotter\n- Tea is stored dry\n"
    write(store, {"MEMORY.md": old})
    packet(cli, store)
    cli("submit", store, input=NOTHING)
    write(store, {"MEMORY.md": old + "- The basement plotter jams on glossy invoices\n"})
    shown = [(e["line"], e.get("judged", False)) for e in packet(cli, store)["entries"]]
    assert shown == [(1, True), (3, False)]


def test_old_evidence_drops_first_then_old_insights_and_never_the_note(cli, store, ledger):
    write(store, {"MEMORY.md": "- Tea is stored dry\n"})
    save_note(eight_days().ledger, "me", "Stopped at the mailer.")
    whole = packet(cli, store)
    assert (len(whole["evidence"]), len(whole["insights"]), whole["truncated"]) == (8, 8, False)

    tight = packet(cli, store, "--limit", 5_800)
    assert tight["insights"] == whole["insights"]
    assert 0 < tight["omitted"]["evidence"] < 8
    assert tight["evidence"] == whole["evidence"][tight["omitted"]["evidence"] :]

    tighter = packet(cli, store, "--limit", 2_500)
    dropped = tighter["omitted"]["insights"]
    assert tighter["insights"] == whole["insights"][dropped:] != []
    assert (tighter["evidence"], tighter["note"]) == ([], "Stopped at the mailer.")

    cli("submit", store, input=NOTHING)
    rest = packet(cli, store)
    assert (rest["insights"], rest["evidence"]) == (whole["insights"][:dropped], whole["evidence"])
    assert len(packet(cli, store, "--since", "2026-06-07")["insights"]) == 2
    assert "Raise --limit" in cli("packet", store, "--limit", 100, status=1)


def test_raw_turns_and_the_archive_come_only_on_request_and_masked(cli, store, tmp_path):
    files = {"MEMORY.md": f"- The bot uses {KEY}\n", ".archive/2026-01/MEMORY.md": "- Old news\n"}
    write(store, files)
    said = f"What is the weather like? {KEY}"
    named = "--transcripts", save(tmp_path / "talk", record("one", 1, said))
    plain = packet(cli, store, *named)
    wide = packet(cli, store, *named, "--include-transcripts", "--include-archive")
    assert (plain["evidence"], len(plain["entries"])) == ([], 1)
    assert texts(wide, "evidence")[0].startswith("What is the weather like?")
    assert texts(wide)[1] == "- Old news"
    assert KEY not in json.dumps(wide)


def test_the_profile_is_the_owners_alone(cli, store, home):
    write(store, {"MEMORY.md": "- Tea is stored dry\n"})
    settings = '[[truth]]\nkind = "profile"\npath = "people.yaml"\n'
    people = "me: {drink: oolong}\nbo: {drink: coffee}\n"
    write(home / "nightfold", {"config.toml": settings, "people.yaml": people})
    [fact] = packet(cli, store)["profile"]
    assert "oolong" in fact
