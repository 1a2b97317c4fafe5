from datetime import UTC, datetime

import pytest
from support import read, signal, write

from nightfold.insights.insight import listed
from nightfold.insights.reconcile import Door
from nightfold.insights.signals import Provenance
from nightfold.ledger import open_ledger

PAGE = (
    "\ufeff# Exports\r\n\r\nHow exports behave.\r\n\r\n"
    "- The export timeout is\r\n  30 seconds (2026-05-01; falsify: a longer run)"
    " <!-- claim: other -->\r\n"
)


@pytest.fixture
def wiki(home):
    (home / "docs/wiki").mkdir(parents=True)
    return home / "docs/wiki"


def learn(title, topic="exports"):
    fields = {"scope": "team", "topic": topic, "falsifier": "a log that shows the reverse"}
    for day in (1, 2):
        given, now = signal(title, day=day, kind="lesson", **fields), datetime(2026, 6, day, 12)
        told = Provenance(conversation=f"talk-{day}")
        Door.open().reconcile(given, provenance=told, now=now.replace(tzinfo=UTC))


def adopted(cli, wiki):
    cli("dream", wiki)
    cli("adopt", wiki, "--all")
    cli("wiki", "check")
    return {path: text.decode() for path, text in read(wiki).items() if path[0] != "."}


def test_an_empty_wiki_gets_a_page_and_an_index_with_no_server(cli, wiki):
    learn("The mailer skips addresses with a plus sign")
    learn("Archives over 2 GB fail to upload")
    files = adopted(cli, wiki)
    assert sorted(files) == ["INDEX.md", "exports.md"]
    assert files["exports.md"].count("(2026-06-02; falsify: a log that shows the reverse)") == 2
    assert files["exports.md"].count("local dates") == 1
    cli("dream", wiki)
    assert {insight.status for insight in listed(open_ledger(), limit=None)} == {"promoted"}


def test_a_contradiction_strikes_a_wrapped_claim_where_it_stands(cli, wiki):
    write(wiki, {"data/out.md": PAGE})
    learn("The export timeout is 90 seconds")
    page = adopted(cli, wiki)["data/out.md"]
    assert "- ~~The export timeout is\r\n  30 seconds (2026-05-01; falsify: a longer run)~~" in page
    assert "-->\r\n- The export timeout is 90 seconds (2026-06-02;" in page


@pytest.mark.parametrize(
    "topic", ["../../etc/passwd", "INDEX", "CLAUDE", "con", "<!-- [a](b)", "…"]
)
def test_a_topic_stays_inside_the_wiki_and_a_claim_stays_text(cli, wiki, topic):
    learn("# Parser eats ~~tildes~~ and [links](gone.md) <!-- claim: defect --> `a<b`", topic)
    files = adopted(cli, wiki)
    (page,) = files.keys() - {"INDEX.md"}
    assert "/" not in page
    assert page.lower() not in ("index.md", "claude.md", "con.md")
    assert r"- \# Parser eats \~\~tildes\~\~ and \[links\](gone.md) \<!-- claim" in files[page]


def test_repeated_and_rival_claims_are_not_tidied(cli, wiki):
    pages = {"a.md": PAGE, "b.md": PAGE, "c.md": PAGE.replace("30", "60").replace("05-", "06-")}
    write(wiki, pages)
    files = adopted(cli, wiki)
    assert files.pop("INDEX.md").count("- [Exports]") == 3
    assert files == pages
