import os
import sys
from pathlib import Path

import pytest
from support import read, work_log, write

CROWDED = "# Memory\n\n" + work_log(40) + "## Preferences\n- Never push to main\n"


def test_dream_prints_the_public_shape(cli, store):
    proposal = cli("dream", write(store, {"MEMORY.md": "- Use pnpm\n- Use pnpm\n"}), "--json")
    [change] = proposal["changes"]
    assert (change["kind"], change["safe"], proposal["refused"]) == ("merge", True, [])
    assert change["entries"] == [{"path": "MEMORY.md", "line": 1}, {"path": "MEMORY.md", "line": 2}]
    assert cli("show", store, "--json")["changes"] == proposal["changes"]


def test_a_thousand_lines_read_in_one_screen(cli, store):
    write(store, {"MEMORY.md": work_log(170) + "## Preferences\n- Never push to main\n"})
    cli("dream", store)
    lines = cli("show", store).splitlines()
    assert len(lines) <= 24
    assert ["rules", "that", "load", "0", "of", "1", "1", "of", "1"] in [x.split() for x in lines]


def test_check_names_what_does_not_load_and_records_nothing(cli, store, home):
    output = cli("check", write(store, {"MEMORY.md": CROWDED}), status=1)
    assert f"{store / 'MEMORY.md'}:201: error: overflow" in output or ":202: error" in output
    assert ":244: note: rule does not load" in output
    assert not (home / "nightfold").exists()
    cli("dream", store)
    assert "all of it loads" in cli("adopt", store)
    assert "0 errors" in cli("check", store)


def test_the_budget_of_the_dream_holds_for_its_adoption(cli, store):
    cli("dream", write(store, {"MEMORY.md": CROWDED}), "--budget", "60")
    cli("adopt", store)
    assert 40 < read(store)["MEMORY.md"].count(b"\n") <= 54


def test_audit_exits_1_on_a_loss(cli, tmp_path):
    before = write(tmp_path / "a", {"MEMORY.md": "- Never push to main\n- The port is 80\n"})
    after = write(tmp_path / "b", {"MEMORY.md": "- The port is 80\n"})
    assert cli("audit", before, after, "--json", status=1)["differences"][0]["kind"] == "dropped"
    assert "Nothing was lost: 1 added" in cli("audit", after, before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dream", "nowhere"], "There is no store"),
        (["dream"], "Found no memory store"),
        (["adopt", "{}"], "There is no proposal"),
        (["show", "{}"], "There is no proposal"),
        (["undo", "{}"], "Nothing has been adopted"),
        (["review", "{}"], "there is no terminal"),
    ],
)
def test_a_refusal_is_one_line(cli, store, arguments, cause):
    write(store, {"MEMORY.md": "- The port is 80\n"})
    [line] = cli(*(word.format(store) for word in arguments), status=1).splitlines()
    assert cause in line


def test_wrong_usage_exits_2(cli, store):
    assert "--budget" in cli("dream", store, "--budget", "plenty", status=2)


def test_memory_cannot_drive_the_terminal(cli, store):
    write(store, {"MEMORY.md": "- One\n- Two \x1b]0;title\x07\n"})
    assert "Two \ufffd]0;title\ufffd" in cli("check", store, "--budget", "1", status=1)


def test_the_demo_shows_each_kind_of_repair(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    output = cli("demo")
    for heading in ("Move to work-log.md", "Repoint", "Mend", "Merge", "Point to", "dead-link"):
        assert heading in output


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_review_in_a_real_terminal(cli, store, tmp_path):
    import pexpect

    cli("dream", write(store, {"MEMORY.md": work_log(40, year=2099)}))  # too new to archive
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import sys; open(sys.argv[1], 'w').write('- [Log](work-log.md) — mine\\n')".replace(
            "—", "-"
        )
    )
    environment = {**os.environ, "VISUAL": f"{sys.executable} {Path(editor)}"}
    arguments = ["-m", "nightfold", "review", str(store)]
    terminal = pexpect.spawn(sys.executable, arguments, env=environment, encoding="utf-8")
    for prompt, answer in [
        ("helper 0-0.*uit", "k"),
        ("Which entry", "2"),
        ("helper 0-0.*uit", "a"),
        ("helper 1-0.*uit", "r"),
        ("helper 2-0.*uit", "e"),
        ("uit", "q"),
    ]:
        terminal.expect(prompt)
        terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    cli("adopt", store)
    index = (store / "MEMORY.md").read_text()
    assert [f"helper {n}" in index for n in ("0-0", "0-1", "1-0", "2-0")] == [0, 1, 1, 0]
    assert "## More\n- [Log](work-log.md) - mine\n" in index
