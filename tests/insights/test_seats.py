import pytest

from nightfold.errors import BadInput
from nightfold.insights.seats import add_seat, is_person, read_note, save_note
from nightfold.ledger import Ledger


def test_a_note_belongs_to_one_seat_of_one_team_and_the_last_write_wins(ledger):
    save_note(ledger, "ana", "first")
    add_seat(ledger, "Ana", is_human=True)
    save_note(ledger, "ANA", "second")
    save_note(ledger, "builder", "mine")
    others = Ledger(ledger.engine, "others")
    assert [read_note(ledger, name) for name in ("ana", "builder", "ben")] == ["second", "mine", ""]
    assert [is_person(ledger, name) for name in ("ana", "builder", "ben")] == [True, False, False]
    assert (read_note(others, "ana"), is_person(others, "ana")) == ("", False)


def test_a_note_is_limited_in_bytes_and_holds_no_secret(ledger):
    save_note(ledger, "ana", "é" * 4096)
    with pytest.raises(BadInput, match="8,192 bytes"):
        save_note(ledger, "ana", "é" * 4096 + ".")
    assert read_note(ledger, "ana") == "é" * 4096
    save_note(ledger, "ana", "Push with ghp_" + "q7Lm2Xc9Vb4Nz8Kd1Rt6Yw3Hs5Jf0Gp2Ae7U")
    assert read_note(ledger, "ana") == "Push with [REDACTED]"


def test_the_command_reads_and_replaces_a_note(cli, home):
    assert cli("note") == ""
    assert not (home / "nightfold").exists()
    cli("note", "--seat", "ana", "--set", "-", input="one\ntwo\n")
    assert cli("note", "--seat", "ana") == "one\ntwo\n"
    cli("note", "--seat", "ana", "--set", "-", input="x" * 9000, status=1)
    cli("note", "--seat", "ana", "--set", "")
    assert cli("note", "--seat", "Ana", "--json") == {"seat": "ana", "note": ""}
