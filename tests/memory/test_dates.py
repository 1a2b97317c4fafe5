from datetime import date

import pytest

from nightfold.memory.markdown import parse
from nightfold.memory.time.dates import (
    dates_in,
    has_date,
    opens_with_date,
    stated_date,
    without_dates,
)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04",
        "at 2026-03-04T09:30:00Z",
        "2026/3/4",
        "(2026.03.04)",
        "notes_20260304.md",
        "log-2026-03-04.md",
        "4 March 2026",
        "the 4th of March, 2026",
        "March 4th, 2026",
        "Mar. 4 2026",
        "04-Mar-2026",
        "March 2-4, 2026",
        "于2026年3月4日完成",
        "2026년 3월 4일",
        "2026. 3. 4.",
        "4 de marzo de 2026",
        "le 4 mars 2026",
        "4. März 2026",
        "04.03.2026",
    ],
)
def test_a_date_is_read_however_it_is_spelled(text):
    assert dates_in(text) == [date(2026, 3, 4)]


@pytest.mark.parametrize("text", ["May 2026", "mayo de 2026", "2026年5月", "archive/2026-05/"])
def test_a_month_is_its_first_day(text):
    assert dates_in(text) == [date(2026, 5, 1)]


def test_dates_come_in_the_order_written():
    days = [date(2026, 5, 4), date(2025, 12, 25), date(2026, 1, 2)]
    assert dates_in("4 May 2026, 12/25/2025 and 2026-01-02") == days


@pytest.mark.parametrize(
    "text", ["03/04/2026", "4 May", "Oct 2nd", "3月4日", "3월 4일", "4 de mayo"]
)
def test_a_date_in_doubt_is_noticed_but_not_guessed(text):
    assert has_date(text)
    assert dates_in(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "v2026.03.04",
        "version 2026.03.04",
        "tzdata==2026.03.04",
        "release 2026.3.4",
        "1.2.2026.7",
        "port 2026",
        "10.1.20.26:8080",
        "order 20260304",
        "#20260304",
        "CVE-2026-1104",
        "2026-02-30",
        "step 4 may fail",
        "Marketing 2026",
    ],
)
def test_versions_ports_and_ids_are_no_dates(text):
    assert not has_date(text)


@pytest.mark.parametrize(
    ("heading", "subject"),
    [
        ("4 May: checkout rewrite", "checkout rewrite"),
        ("Search (2026-03-04) - tuning", "Search - tuning"),
        ("Search (2026-03-04, second try)", "Search (second try)"),
        ("Hosting (updated 2026-03-04)", "Hosting"),
        ("Week of May 4, 2026 — refunds", "refunds"),
        ("支付重构（2026年3月4日）", "支付重构"),
        ("2026-03-04 to 2026-03-06", ""),
        ("Python 3.12:", "Python 3.12:"),
    ],
)
def test_a_heading_without_its_dates_is_its_subject(heading, subject):
    assert without_dates(heading) == subject


def test_a_log_line_opens_with_its_date():
    assert opens_with_date("**Mon, 4 May** fixed the cart")
    assert not opens_with_date("Fixed the cart on 4 May")


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("2026-03-04: moved to pnpm", date(2026, 3, 4)),
        ("Uses pnpm (2026-03-04, checked 2026-04-01)", date(2026, 4, 1)),
        ("Uses pnpm as of 4 March 2026", date(2026, 3, 4)),
        ("Uses pnpm", date(2026, 2, 1)),
        ("The certificate expires 2027-01-01", date(2026, 2, 1)),
        ("Renew the certificate (due 2027-01-01)", date(2026, 2, 1)),
        ("See [the log](2026-03-04.md) and `2026-03-05.md`", date(2026, 2, 1)),
    ],
)
def test_an_entry_is_dated_by_its_stamp_or_else_its_nearest_heading(line, day):
    document = parse("M.md", f"## 2026-01-01\n### Tools, 2026-02-01\n- {line}\n".encode())
    assert stated_date(document.entries[0]) == day


def test_an_entry_that_no_date_speaks_for_has_none():
    assert stated_date(parse("M.md", b"## Tools\n- Uses pnpm\n").entries[0]) is None
