"""The review page in real Chromium."""

import shutil
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from reviews import dreamed, served
from support import read, signal

from nightfold import proposals
from nightfold.insights.insight import listed
from nightfold.insights.reconcile import Door
from nightfold.ledger import open_ledger

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()
INDEX = """\
- The shop listens on port 8000
- The shop listens on port 9000
- Invoices go out on Monday
- Backups are checked on Monday
- The rota changes on Monday
"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def opened(browser, store, **options):
    """Open the page. It must log no error, and ask nothing of any other server."""
    with served(store) as address, browser.new_context(**options) as context:
        page, errors, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        yield page
    assert errors == []
    assert [url for url in requests if not url.startswith(address.partition("?")[0])] == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")


def test_a_proposal_is_reviewed_adopted_and_undone_by_keyboard(browser, store):
    with opened(browser, dreamed(store, INDEX)) as page:
        expect(page.locator(".sides ins")).to_have_text(["8000", "9000"])
        expect(page.locator(".passage del").first).to_have_text("Monday")
        expect(page.locator("blockquote").first).to_contain_text("it all happens on Friday now")
        press(page, "2", "a", "r", "e")
        expect(page.locator("textarea")).to_have_value("- The rota changes on Friday")
        page.fill("textarea", "- The rota changes on Friday at noon")
        press(page, "Control+Enter")
        assert read(store) == {"MEMORY.md": INDEX.encode()}

        press(page, "Shift+A")
        expect(page.locator("output")).to_contain_text("Adopted 3 changes")
        assert (store / "MEMORY.md").read_text().splitlines() == [
            "- The shop listens on port 9000",
            "- Invoices go out on Friday",
            "- Backups are checked on Monday",
            "- The rota changes on Friday at noon",
        ]

        press(page, "Shift+U")
        assert read(store) == {"MEMORY.md": INDEX.encode()}
        sizes = [title.split(": ")[1] for title in page.locator("circle").all_text_contents()]
        assert sizes == ["5 lines", "4 lines", "5 lines"]


def test_markup_in_memory_stays_text_and_fits_a_phone(browser, store):
    line = '- On Monday "><script>document.title = "ran"</script><img src=x> ' + "long" * 60
    with opened(browser, dreamed(store, line), viewport={"width": 360, "height": 700}) as page:
        expect(page.locator("#before p")).to_contain_text(line)
        expect(page.locator(".passage")).to_contain_text('<script>document.title = "ran"</script>')
        press(page, "a")
        page.keyboard.press("e")
        expect(page.locator("textarea")).to_have_value(line.replace("Monday", "Friday"))
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
        assert page.locator("html").evaluate("root => root.scrollWidth") == 360


def test_the_line_where_loading_stops_follows_the_decisions(browser, store):
    with opened(browser, dreamed(store, INDEX, budget="4 lines")) as page:
        expect(page.locator("#before .cut.bad + p")).to_contain_text("The rota changes")
        expect(page.locator("#after .chip")).to_have_text("all of it loads")
        page.locator(".card", has_text="Moves").get_by_text("Reject").click()
        expect(page.locator("#after .cut.bad + p")).to_contain_text("The rota changes")


def test_an_insight_that_waits_is_promoted_or_rejected(browser, store):
    for title in ("The nightly export skips refunded orders", "Staging mail reaches nobody"):
        Door.open().reconcile(signal(title, source="dreaming"))
    with opened(browser, dreamed(store, "- Tea is sold by weight\n")) as page:
        first, second = page.locator(".card header p").all_text_contents()
        press(page, "a", "r")
        expect(page.locator(".card")).to_have_count(0)
    statuses = {insight.title: insight.status for insight in listed(open_ledger(), limit=None)}
    assert statuses == {first: "reconciled", second: "suppressed"}


def test_five_hundred_changes_render_and_respond(browser, store):
    memory = dreamed(store, "".join(f"- Job {n} runs on Monday\n" for n in range(500)))
    with opened(browser, memory) as page:
        assert page.locator(".card").count() == 500
        started = time.perf_counter()
        press(page, "a", "j", "r")
        expect(page.locator("h1")).to_have_text("1 change ready, 498 for you to decide")
        assert time.perf_counter() - started < 5
    proposal = proposals.latest(memory)[0]
    assert proposal.accepted == {proposal.changes[0].id}
    assert proposal.rejected == {proposal.changes[2].id}
