from datetime import UTC, datetime, timedelta

import pytest
from markdown_it import MarkdownIt
from support import signal, write

from nightfold.cli.digest import markdown
from nightfold.dream import dream
from nightfold.insights.insight import amend
from nightfold.insights.reconcile import Door
from nightfold.insights.surfacing import surface_candidates
from nightfold.memory.store import open_store
from nightfold.morning.digest import Digest, Item, digest
from nightfold.proposals import review
from nightfold.proposals.state import State, save

NOW = datetime(2026, 6, 15, 8, tzinfo=UTC)  # a Monday
DAY = timedelta(days=1)
MEMORY = "- Use pnpm\n- Use pnpm\n- Always squash before merging\n- Never squash before merging\n"


def kinds(page, section):
    return [item.kind for item in page.sections[section]]


@pytest.fixture
def memory(store):
    return open_store(write(store, {"MEMORY.md": MEMORY}))


def test_with_nothing_to_tell_it_says_so_and_creates_nothing(cli, home):
    assert "Nothing is new" in cli("digest")
    assert cli("digest", "--since", "3d", "--json")["learned"] == []
    cli("digest", "--since", "soon", status=2)
    assert not (home / "nightfold").exists()


def test_a_proposal_waits_then_stalls_and_a_dismissed_conflict_leaves(memory, cli):
    dream(memory, now=NOW)
    page = digest(now=NOW + 7 * DAY)
    assert (kinds(page, "waiting"), kinds(page, "problems")) == (["proposal"], [])
    assert kinds(late := digest(now=NOW + 8 * DAY), "problems") == ["stalled"]
    assert "no dream has replaced it" in str(late)
    assert f"nightfold review {memory.path}" in cli("digest")
    [conflict] = page.sections["conflicts"]
    review.reject(memory, [conflict.id])
    assert kinds(digest(now=NOW), "conflicts") == []


def test_a_failure_stays_until_a_dream_succeeds(memory):
    def broken(snapshot, context):
        raise ValueError("a pass broke")

    with pytest.raises(ValueError, match="broke"):
        dream(memory, passes=[broken], now=NOW - 5 * DAY)
    [problem] = digest(now=NOW).sections["problems"]
    assert problem.title.endswith("a pass broke")
    dream(memory, now=NOW)
    assert kinds(digest(now=NOW), "problems") == []
    assert kinds(digest(since=NOW - 6 * DAY, now=NOW), "problems") == ["failed"]


def test_a_killed_dream_is_stalled_and_a_running_one_is_not(memory):
    state = State(memory)
    with state.locked():
        save(state.folder / "dreaming.json", NOW)
        assert kinds(digest(now=NOW), "problems") == []
    assert kinds(digest(now=NOW), "problems") == ["stalled"]


def test_a_damaged_ledger_is_named_and_the_stores_are_still_shown(memory, home):
    dream(memory, now=NOW)
    write(home, {"nightfold/ledger.sqlite": "no database " * 100})
    page = digest(now=NOW)
    assert (kinds(page, "problems"), kinds(page, "waiting")) == (["unreadable"], ["proposal"])


def test_mondays_page_covers_friday_and_starts_no_cooldown(ledger, home):
    write(home, {"nightfold/config.toml": '[hours]\nzone = "UTC"\nstart = 09:00:00\nend = "5pm"\n'})

    def send(title, days_ago=2, kind="lesson", **fields):
        given = signal(title, kind=kind, **fields)
        return Door(ledger).reconcile(given, now=NOW - days_ago * DAY).insight_id

    send("Deploys need a tag", days_ago=9)
    send("Deploys need a tag", day=2)
    send("The cache lives in Redis")
    send("Tabs suit Go", actor="ben")
    send("Oil the gate", days_ago=9, source="dreaming")
    send("Renew the passport", kind="note")
    promoted, retracted = send("Invoices are numbered by year"), send("Staging sleeps at night")
    with ledger.writing() as connection:
        amend(connection, [promoted], NOW, status="promoted", promoted_at=NOW)
        amend(connection, [retracted], NOW, status="retracted")
    page = digest("ana", now=NOW)
    assert {name: [x.title for x in items] for name, items in page.sections.items() if items} == {
        "learned": ["The cache lives in Redis"],
        "promoted": ["Invoices are numbered by year"],
        "waiting": ["Oil the gate"],
        "top": ["Renew the passport"],
    }
    assert [x.title for x in surface_candidates("ana", now=NOW)] == ["Renew the passport"]


@pytest.mark.parametrize(
    "text",
    [
        "![x](https://example.com/a.png) <b>bold</b> &amp; `code` \\* ~~gone~~ __init__",
        *("# Heading", "1. First", "2) Second", "- item", "+ item", "> quote", "---", "```"),
    ],
)
def test_a_users_text_stays_text_in_markdown(text):
    page = Digest(NOW, NOW, None, {"top": [Item("insight", text)]}, {})
    tokens = MarkdownIt().enable("strikethrough").parse("\n".join(markdown(page)))
    assert [(x.type, x.content) for x in tokens[-4].children] == [("text", text)]
    assert [x.type for x in tokens].count("list_item_open") == 1


@pytest.mark.parametrize("days", [2, 30])
def test_a_proposal_stalls_when_the_settings_say(memory, home, days):
    write(home / "nightfold", {"config.toml": f"[schedule]\npending_days = {days}\n"})
    dream(memory, now=NOW)
    assert kinds(digest(now=NOW + (days - 1) * DAY), "problems") == []
    assert kinds(digest(now=NOW + (days + 1) * DAY), "problems") == ["stalled"]
