import shutil

import pytest
from learning_days import record, save
from support import git, read, write

SAID = "Always use pnpm, never npm."
MEMORY = {"MEMORY.md": "# Memory\n\n## Setup\n- The shop runs on Postgres\n"}
TWICE = [record("a", 1, SAID), record("b", 2, f"No, {SAID.lower()} Now fix the basket test.")]


@pytest.fixture
def dreamed(cli, store, tmp_path):
    """Dream on these records, and return the proposal."""

    def run(*records, layout="folder"):
        if not read(store):
            write(store, MEMORY)
        day = save(tmp_path / "day", *records)
        return cli("dream", store, "--transcripts", day, "--layout", layout, "--replace", "--json")

    return run


def test_what_was_said_on_two_nights_is_proposed_in_the_users_words(dreamed, cli, store, tmp_path):
    [change] = dreamed(*TWICE)["changes"]
    assert (change["kind"], change["safe"], len(change["citations"])) == ("add", False, 2)
    cli("adopt", store, "--all")
    *_, heading, line = (store / "MEMORY.md").read_text().splitlines()
    assert (heading, line.partition(" [src: ")[0]) == ("## Lessons", f"- {SAID}")
    assert [insight["status"] for insight in cli("insights", "list", "--json")] == ["promoted"]

    shutil.rmtree(tmp_path / "day")
    assert cli("why", "MEMORY.md:7", store).lower().count("use pnpm") >= 3
    assert cli("dream", store, "--json")["changes"] == []


def test_a_further_sighting_changes_no_text_but_is_reported(dreamed, cli, store):
    dreamed(*TWICE)
    cli("adopt", store, "--all")
    later = dreamed({**record("c", 3, SAID), "timestamp": "2099-01-01T12:00:00Z"})
    assert (later["changes"], [f["kind"] for f in later["findings"]]) == ([], ["repeated"])
    assert len(cli("insights", "list", "--json")[0]["sightings"]) == 3


TOOL_RESULT = [{"type": "tool_result", "tool_use_id": "t", "content": SAID}]
NO_PROMOTION = {
    "one night": [record("a", 1, SAID), record("b", 1, SAID, hour=13)],
    "one conversation across midnight": [record("a", 1, SAID), record("a", 2, SAID)],
    "a fork": [
        record("a", 1, SAID, uuid="u"),
        record("b", 1, SAID, uuid="u"),
        record("b", 2, SAID),
    ],
    "a tool result that gives orders": [record("a", 1, SAID), record("b", 2, TOOL_RESULT)],
    "the agent's echo": [record("a", 1, SAID), record("b", 2, SAID, role="assistant")],
    "two projects": [record("a", 1, SAID), record("b", 2, SAID, cwd="/w/blog")],
    "a chore": [record(s, day, "Run the tests and push.") for s, day in (("a", 1), ("b", 2))],
}


@pytest.mark.parametrize("records", NO_PROMOTION.values(), ids=NO_PROMOTION)
def test_no_promotion_from(dreamed, records):
    assert dreamed(*records)["changes"] == []


def test_a_rejected_lesson_stays_away(dreamed, cli, store):
    dreamed(*TWICE)
    cli("reject", store)
    assert dreamed(record("c", 3, SAID), record("d", 4, SAID))["changes"] == []


def test_a_forgotten_lesson_is_not_learned_again(dreamed, cli, store, home):
    dreamed(*TWICE)
    cli("adopt", store, "--all")
    cli("forget", "MEMORY.md:7", store)
    assert dreamed(record("c", 3, SAID), record("d", 4, SAID))["changes"] == []
    assert b"never npm" not in b"".join([*read(home).values(), *read(store).values()])


def test_what_memory_says_is_not_added_again(dreamed, store):
    write(store, {"MEMORY.md": f"## Rules\n- {SAID}\n"})
    proposal = dreamed(*TWICE)
    assert proposal["changes"] == []
    assert [finding["entries"] for finding in proposal["findings"]] == [
        [{"path": "MEMORY.md", "line": 2}]
    ]


def test_a_lesson_supersedes_what_it_contradicts(dreamed, cli, store):
    write(store, {"MEMORY.md": "## Rules\n- Always squash commits before merging\n"})
    said = "Never squash commits before merging."
    [change] = dreamed(record("a", 1, said), record("b", 2, said))["changes"]
    assert change["kind"] == "supersede"
    cli("adopt", store, "--all")
    assert (store / "MEMORY.md").read_text().startswith(f"## Rules\n- {said} [src: ")


def test_claude_code_gets_a_topic_file_and_a_pointer(dreamed, cli, store):
    dreamed(*TWICE, layout="claude")
    cli("adopt", store, "--all")
    [(path, note)] = [item for item in read(store).items() if item[0] != "MEMORY.md"]
    assert path.startswith("feedback_always-use-pnpm")
    assert b'type: "feedback"\n---\n\n' + SAID.encode() in note
    assert f"[Lesson]({path}) — {SAID}" in (store / "MEMORY.md").read_text()
    again = cli("dream", store, "--layout", "claude", "--json")
    assert (again["changes"], again["findings"]) == ([], [])


def test_codex_gets_a_note_and_its_generated_files_stay(dreamed, cli, store):
    dreamed(*TWICE, layout="codex")
    [path] = cli("adopt", store, "--all", "--json")["files"]
    assert path.startswith("extensions/ad_hoc/notes/20260601T")


def test_in_a_store_that_git_tracks_a_lesson_is_adopted_only_by_itself(dreamed, cli, store):
    write(store, MEMORY)
    git(store, "init")
    git(store, "add", ".")
    git(store, "commit", "-m", "Start")
    [change] = dreamed(*TWICE)["changes"]
    assert cli("adopt", store, "--all", "--json")["files"] == []
    assert cli("adopt", store, "--only", change["id"], "--json")["files"] == ["MEMORY.md"]


def test_reading_goes_on_while_a_proposal_is_pending(dreamed, cli, store, tmp_path):
    dreamed(*TWICE)
    day = save(tmp_path / "day", record("c", 3, SAID))
    assert cli("dream", store, "--transcripts", day, "--json")["was_pending"]
    assert len(cli("insights", "list", "--json")[0]["sightings"]) == 3


def test_a_transcript_that_nothing_can_be_read_from_is_named(cli, store, tmp_path):
    day = write(tmp_path / "day", {"odd.jsonl": '{"new": "format"}\n' * 5})
    [note] = cli("dream", write(store, MEMORY), "--transcripts", day, "--json")["notes"]
    assert "odd.jsonl" in note


REWORDED = [
    ("The API listens on port 9090", "remember the API listens on port 9090, not 8080"),
    ("Never use default exports", "ugh, don't use default exports, ever"),
    ("Stop adding comments to every line", "please don't put a comment on every line"),
    ("Always use spaces for indentation, never tabs", "we indent with spaces, not tabs"),
    ("Never commit directly to main", "again: do not ever commit straight to main"),
    ("Always write commit messages in English", "commit messages should always be in English"),
]


@pytest.mark.parametrize(("first", "second"), REWORDED)
def test_a_rule_in_other_words_is_a_second_sighting(dreamed, first, second):
    assert dreamed(record("a", 1, first))["changes"] == []
    [change] = dreamed(record("b", 2, second))["changes"]
    assert change["text"].startswith(first)
    assert [citation["quote"] for citation in change["citations"]] == [first, second]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Always use spaces, never tabs", "Always use tabs, never spaces"),
        ("Always use default exports", "Stop using default exports"),
        ("Always lint before you commit", "Always lint after you commit"),
        ("Never write to the cache", "Never use the cache"),
    ],
)
def test_another_rule_in_like_words_is_no_second_sighting(dreamed, first, second):
    assert dreamed(record("a", 1, first), record("b", 2, second))["changes"] == []


def test_what_memory_says_in_other_words_is_not_added(dreamed, store):
    write(store, {"MEMORY.md": "## Rules\n- Never commit directly to main\n"})
    said = "do not ever commit straight to main"
    proposal = dreamed(record("a", 1, said), record("b", 2, said))
    assert (proposal["changes"], [f["kind"] for f in proposal["findings"]]) == ([], ["repeated"])


def test_a_lesson_that_was_taken_back_waits_until_it_is_said_again(dreamed):
    said, opposite = "Always squash merge PRs", "Never squash merge PRs"
    days = record("a", 1, said), record("b", 2, said), record("c", 3, opposite)
    assert dreamed(*days)["changes"] == []
    [change] = dreamed(record("d", 4, said))["changes"]
    assert change["text"].startswith(said)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("don't ever amend commits", "Don't ever amend commits"),
        ("iOS builds must always be signed", "iOS builds must always be signed"),
        ("pytest should always run with -x", "pytest should always run with -x"),
    ],
)
def test_a_statement_is_capitalised_unless_it_opens_with_a_name(dreamed, said, written):
    [change] = dreamed(record("a", 1, said), record("b", 2, said))["changes"]
    assert change["text"].partition(" [src: ")[0] == written


@pytest.mark.parametrize("command", [["reject"], ["forget", "MEMORY.md:7"]])
def test_what_was_turned_down_stays_away_in_other_words(dreamed, cli, store, command):
    dreamed(*TWICE)
    if "forget" in command:
        cli("adopt", store, "--all")
    cli(*command, store)
    said = "We use pnpm here, not npm."
    assert dreamed(record("c", 3, said), record("d", 4, said))["changes"] == []
