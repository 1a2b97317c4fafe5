from datetime import datetime

import pytest
from support import TODAY, snapshot_of

from nightfold.planning import propose
from nightfold.proposals.draft import draft
from nightfold.tidy import dates
from nightfold.tidy.context import Context

HEADING = "# Shop\n\n## Notes (2026-03-04)\n\n"  # a Wednesday


def changes_for(snapshot):
    proposal = propose(snapshot, Context(TODAY), datetime(2026, 6, 15), passes=[dates.find])
    assert proposal.withheld == ()
    return proposal.changes


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Rotated the keys yesterday.", "Rotated the keys on 2026-03-03."),
        ("Today we dropped Redis.", "On 2026-03-04 we dropped Redis."),
        ("Search broke last\n  week.", "Search broke in the week of 2026-02-23."),
        ("Frozen until next month.", "Frozen until 2026-04."),
        ("We moved two years ago.", "We moved in 2024."),
        ("Ship by early next week.", "Ship by early in the week of 2026-03-09."),
        ("The audit is Friday next week.", "The audit is on 2026-03-13."),
        ("Muted for 3 days from tomorrow.", "Muted for 3 days from 2026-03-05."),
        ("Renew two days after tomorrow.", "Renew on 2026-03-07."),
        ("It began 1 month and 2 days ago.", "It began on 2026-02-02."),
        ("Ship the week after next.", "Ship in the week of 2026-03-16."),
        ("From today, use pnpm.", "From 2026-03-04, use pnpm."),
        ("Open from 2026-01-12 to today.", "Open from 2026-01-12 to 2026-03-04."),
        ("Ana is away this week.", "Ana is away in the week of 2026-03-02."),
        ("It failed last Friday.", "It failed on 2026-02-27."),
        (
            "Set `yesterday` yesterday; Ana left yesterday.",
            "Set `yesterday` yesterday; Ana left on 2026-03-03.",
        ),
        ("Down from yesterday until tomorrow.", "Down from 2026-03-03 until 2026-03-05."),
        ("昨天修复了登录问题。", "2026-03-03修复了登录问题。"),
        ("上周迁移了数据库。", "2026-02-23那一周迁移了数据库。"),
        ("先週キャッシュを削除した。", "2026-02-23の週にキャッシュを削除した。"),
        ("明日までに直す。", "2026-03-05までに直す。"),
        ("어제 배포했다.", "2026-03-03에 배포했다."),
        ("지난달에 서버를 옮겼다.", "2026-02에 서버를 옮겼다."),
        ("El despliegue de ayer falló.", "El despliegue del 2026-03-03 falló."),
        ("Migramos hace tres días.", "Migramos el 2026-03-01."),
        ("Le test d'hier a échoué.", "Le test du 2026-03-03 a échoué."),
        ("Gel jusqu'à demain.", "Gel jusqu'au 2026-03-05."),
        ("Gestern wurde der Cache geleert.", "Am 2026-03-03 wurde der Cache geleert."),
        ("Gesperrt bis nächste Woche.", "Gesperrt bis zur Woche vom 2026-03-09."),
    ],
)
def test_a_phrase_becomes_a_date_at_its_own_precision_once(before, after):
    snapshot = snapshot_of({"notes.md": f"{HEADING}- {before}\n"})
    [change] = changes_for(snapshot)
    assert (change.kind, change.safe, change.text.strip()) == ("date", False, f"- {after}")
    assert "2026-03-04" in change.citations[0].quote
    result = draft(snapshot, [change], TODAY).snapshot
    assert result.files["notes.md"].decode() == f"{HEADING}- {after}\n"
    assert changes_for(result) == ()


@pytest.mark.parametrize(
    "line",
    [
        "- Today the importer reads only compressed files.",
        "- Today it writes signed bundles.",
        '- Ana said "it broke yesterday".',
        "> It broke yesterday.",
        "```\nfailed yesterday\n```",
        "### Shipped yesterday",
        "- The job retried the next day.",
        "- Invoices were sent in the last week of each month.",
        "- Read yesterday's logs before you start.",
        "- Always plan tomorrow first.",
        "- The launch is next Friday.",
        "- It failed on 03-01, 3 days ago.",
        "- It failed a few days ago.",
        "- 目前天气接口已经下线了。",
        "- Hier wurde die Café-Liste geändert.",
        "- El cron falló por la mañana.",
    ],
)
def test_what_names_no_single_time_is_left(line):
    assert changes_for(snapshot_of({"notes.md": f"{HEADING}{line}\n"})) == ()


@pytest.mark.parametrize(
    ("path", "heading"),
    [("notes.md", "# Shop\n"), ("notes.md", "## March 2026\n"), ("changelog.md", HEADING)],
)
def test_nothing_is_rewritten_in_a_log_or_without_the_day_of_writing(path, heading):
    assert changes_for(snapshot_of({path: f"{heading}- Rotated the keys yesterday.\n"})) == ()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("明日香さんがレビューした。", None),
        ("今日子が設定を変更した。", None),
        ("明日香村で合宿した。", None),
        ("山本日記を更新した。", None),
        ("昨日直した。", "2026-03-03に直した。"),
        ("昨日障害が発生した。", "2026-03-03に障害が発生した。"),
        ("昨日再起動した。", "2026-03-03に再起動した。"),
        ("接入了今日头条。", None),
        ("王明天提交了补丁。", None),
        ("修改了后天性规则。", None),
        ("오늘의집 연동을 완료했다.", None),
        ("下周一上线。", "2026-03-09上线。"),
        ("上个星期天发布了补丁。", "2026-03-01发布了补丁。"),
        ("大前天回滚了版本。", "2026-03-01回滚了版本。"),
        ("下周一起上线。", None),
        ("上周三次部署都失败了。", None),
        ("Ana said the parts arrive tomorrow.", None),
        ("Ana told us yesterday.", "Ana told us on 2026-03-03."),
        (
            "Ana said last Friday that it would ship tomorrow.",
            "Ana said on 2026-02-27 that it would ship tomorrow.",
        ),
        ("供应商说明天发货。", None),
        ("供应商表示下周发货。", None),
        ("業者は明日発送すると言った。", None),
        ("Ana dijo que llega mañana.", None),
    ],
)
def test_only_whole_words_in_the_writers_own_voice_are_dates(before, after):
    changes = changes_for(snapshot_of({"MEMORY.md": f"{HEADING}- {before}\n"}))
    assert [change.text for change in changes] == ([f"- {after}"] if after else [])


def test_the_reason_names_every_phrase():
    [change] = changes_for(snapshot_of({"MEMORY.md": f"{HEADING}- 昨天修复了，下周一上线。\n"}))
    assert '"昨天" and "下周一" are counted' in change.reason
