from itertools import pairwise

import pytest

from nightfold.memory.markdown import parse
from nightfold.memory.wording.genre import Genre, explains, genres

RECEIPT, FINISHED, HISTORY, DETAIL, LASTING, LESSON, HELD = Genre


def judged(text):
    document = parse("MEMORY.md", text.encode())
    return [genres(document)[entry] for entry in document.entries]


HEADINGS = {
    RECEIPT: ["Files changed", "Test results", "测试结果", "Fichiers modifiés"],
    FINISHED: [
        "4 May: checkout rewrite",
        "Session 14",
        "Sprint 6 - refunds",
        "Week of 2 March",
        "PR #123 merged",
        "Search audit (2026-03-04)",
        "Double charges (resolved)",
        "Known issues (fixed)",
        "Completed work",
        "2026-03-04: fixed the pricing rules engine",
        "支付重构（2026年3月4日）",
        "第14次会话",
        "作業ログ",
        "세션 3",
        "Sesión del 4 de marzo",
        "Travaux récents",
        "Erledigte Aufgaben",
    ],
    HISTORY: ["Changelog", "Version history", "更新日志", "変更履歴", "Historique"],
    DETAIL: [
        "Cart",
        "Cart (2026-03-04)",
        "Order history page",
        "Session cookies",
        "Fixed header",
        "Rules engine",
        "Closed captions",
        "Lesson player",
        "Search architecture (complete)",
    ],
    LASTING: [
        "Project overview",
        "Current state (2026-03-04)",
        "Hosting (updated 2026-03-04)",
        "Branches as of 4 May",
        "Code review workflow (2026-03-04)",
        "Known issues",
        "Sprint 7 (in progress)",
        "未完成",
        "常用命令",
        "次のステップ",
        "현재 상태",
        "Próximos pasos",
        "Offene Punkte",
    ],
    LESSON: [
        "Lessons learned (2026-03-04)",
        "2026-03-04: naming conventions",
        "Rules for tests",
        "User profile",
        "踩坑记录",
        "注意点",
        "교훈",
        "Lecciones aprendidas",
        "Pièges",
        "Entscheidungen",
    ],
}


@pytest.mark.parametrize(
    ("heading", "genre"), [(text, genre) for genre, texts in HEADINGS.items() for text in texts]
)
def test_a_heading_gives_its_genre_to_what_is_under_it(heading, genre):
    assert judged(f"## {heading}\n- The cart total\n") == [genre]


@pytest.mark.parametrize(
    ("outer", "inner", "genre"),
    [
        ("Active project", "Recent fixes (2026-03-04)", FINISHED),
        ("Active project", "Payments", LASTING),
        ("2026-03-04", "Key decisions", LESSON),
        ("2026-03-04", "Setup", FINISHED),
        ("2026-03-04", "Stats", RECEIPT),
        ("Lessons", "Rounding fix (2026-03-04)", LESSON),
        ("Lessons", "Commits", LESSON),
        ("Known issues", "2026-03-04: slow search", LASTING),
        ("Changelog", "2026-03-04", HISTORY),
    ],
)
def test_a_heading_is_read_in_the_light_of_those_above(outer, inner, genre):
    assert judged(f"## {outer}\n### {inner}\n- The cart total\n") == [genre]


def test_the_title_says_little_and_the_text_under_it_lasts():
    assert judged("# Work log\nA tea shop.\n## Cart\n- Holds ten items\n") == [LASTING, DETAIL]


def test_a_long_file_without_headings_is_not_all_introduction():
    assert judged("# Shop\nA tea shop.\n\n" + "- A fact\n" * 20) == [LASTING] + [DETAIL] * 20


def test_a_section_that_tells_of_work_is_a_log():
    assert judged("## Cart (4 May)\n- Trimmed the bundle\n- Now 40 kB\n") == [FINISHED] * 2


def test_a_flat_log_keeps_its_decisions_and_facts():
    text = (
        "- 2026-03-04: fixed the cart\n"
        "- 2026-03-05: decided to bill in cents\n"
        "- 2026-03-06: the staging database is shared\n"
        "- PR #12 merged\n"
    )
    assert judged(text) == [FINISHED, LESSON, LASTING, FINISHED]


@pytest.mark.parametrize(
    ("line", "genre"),
    [
        ("[ ] Tell support", LASTING),
        ("TODO remove the flag", LASTING),
        ("**Gotcha:** totals are cached", LESSON),
        ("Fixed totals. Lesson: round last", LESSON),
        ("Fixed totals\n  - Lesson: round last", LESSON),
        ("教训：最后再取整", LESSON),
        ("[x] TODO: remove the flag", FINISHED),
        ("Next: refunds", FINISHED),
        ("212 tests pass", RECEIPT),
        ("`3fa9c1e` Round totals", RECEIPT),
    ],
)
def test_an_entry_in_an_old_log_keeps_its_own_genre(line, genre):
    assert judged(f"## 2026-03-04\n- {line}\n## 2026-03-09\n- Refunds\n")[0] is genre


@pytest.mark.parametrize(
    ("logs", "expected"),
    [
        (["2026-03-04", "2026-03-09", "2026-03-01"], [FINISHED, LASTING, FINISHED]),
        (["Session 9", "Session 10", "Session 11"], [FINISHED, FINISHED, LASTING]),
        (["30 Dec", "31 Dec", "2 Jan"], [LASTING, FINISHED, LASTING]),
    ],
)
def test_next_steps_are_open_only_in_a_log_that_may_be_the_newest(logs, expected):
    assert judged("".join(f"## {log}\n**Next steps:**\n- Refunds\n" for log in logs)) == expected


def test_done_items_leave_a_list_of_open_work():
    text = "## Roadmap\n- [x] Cart\n- DONE: search\n- ~~Tax~~\n- Refunds, once tax is done\n"
    assert judged(text) == [FINISHED, FINISHED, FINISHED, LASTING]


@pytest.mark.parametrize(("column", "genre"), [("Event", HISTORY), ("Decision", LESSON)])
def test_a_table_of_dates_is_history_unless_it_holds_decisions(column, genre):
    assert judged(f"## Shop\n| Date | {column} |\n|-|-|\n| 2026-03-04 | Cents |\n") == [genre]


def test_an_everyday_command_lasts_under_any_topic():
    assert judged("## Cart\n- Test: `make cart`\n- Holds ten items\n") == [LASTING, DETAIL]


def test_a_section_that_a_script_reads_is_held():
    text = "## Prices\n- tea\n\n`sync` reads this list.\n## Config\n- It is parsed by `yaml`\n"
    assert judged(text) == [HELD, HELD, DETAIL]


def test_only_what_lies_between_two_markers_is_held():
    text = "## Cart\n<!-- BEGIN x -->\n- a\n<!-- END x -->\n- b\n<!-- start here -->\n- c\n"
    assert judged(text) == [HELD, DETAIL, DETAIL]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- No floats\n- **Why:** cents vanish\n- How to apply: use `Money`\n", [True, True]),
        ("- No floats\n- Use `Money` instead\n- This prevents drift\n", [True, True]),
        ("- 不要用浮点数\n- 否则会丢失精度\n", [True]),
        ("- No floats\n\n```\nMoney(5)\n```\n", [True]),
        ("- Problem: a\n- Cause: b\n- Fix: c\n- Rule: d\n- Problem: e\n", [True] * 3 + [False]),
        ("- Rule: no floats\n- Rule: no globals\n", [False]),
        ("- No floats\n- Fix the footer\n", [False]),
        ("- No floats\n## Search\n- Why: speed\n", [False]),
    ],
)
def test_a_reason_or_remedy_belongs_to_the_entry_before_it(text, expected):
    entries = parse("MEMORY.md", text.encode()).entries
    assert [explains(entry, previous) for previous, entry in pairwise(entries)] == expected


@pytest.mark.parametrize("heading", ["Conventions", "Cart"])
@pytest.mark.parametrize(
    "line", ["Reviewed the voucher screens, PR #212", "2026-03-04: renamed the tax helpers"]
)
def test_a_bare_report_is_finished_work_under_any_heading(heading, line):
    assert judged(f"## {heading}\n- {line}\n") == [FINISHED]


@pytest.mark.parametrize(
    "line",
    [
        "Fixed the double charge by locking the order row (#212)",
        "2026-03-04: switched to trunk-based development",
        "Merged branches are deleted weekly (#212)",
        "Renamed the tax helpers",
    ],
)
def test_a_report_that_may_teach_something_stays_among_the_lessons(line):
    assert judged(f"## Conventions\n- {line}\n") == [LESSON]
