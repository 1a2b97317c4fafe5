import pytest
from support import snapshot_of, work_log

from nightfold.memory.wording.tense import Telling, telling, timeless
from nightfold.tidy.fit.worth import ranked

PAIRS = [
    ("Invoices go out on Mondays", "Moved what is left to the queue"),
    ("Closed tickets are archived weekly", "The kiln overheated twice"),
    ("Keep expired jobs for a week", "The cache is per tenant, PR #41"),
    ("Las facturas salen los lunes", "Se cambió la cola"),
    ("Les factures partent le lundi", "Nous avons vidé la file"),
    ("Rechnungen werden montags verschickt", "Warteschlange umgestellt"),
    ("发票由财务负责", "把队列都清空了"),
    ("請求書は月曜に送る", "キューを空にした"),
    ("청구서는 월요일에 보낸다", "큐를 비웠습니다"),
]


def entries(*lines):
    return snapshot_of({"MEMORY.md": "".join(f"- {line}\n" for line in lines)}).index.entries


@pytest.mark.parametrize("pair", PAIRS)
def test_a_timeless_statement_is_told_from_a_report(pair):
    assert [telling(entry) for entry in entries(*pair)] == [Telling.STATEMENT, Telling.REPORT]


def test_a_sentence_stands_out_among_reports_and_a_fragment_does_not():
    log = entries("Fixed login", "Added tags", "Ran it", "Grams for weights.", "Dark mode")
    assert timeless(log) == {log[3]: True}


def test_nothing_stands_out_in_a_list_of_features():
    assert not timeless(entries("Dark mode.", "Tag search", "Export", "Sync is optional"))


@pytest.mark.parametrize(("statement", "report"), PAIRS)
def test_a_statement_in_the_oldest_log_outlasts_every_report(statement, report):
    log = f"## 2025-01-02: queue, done\n- {statement}\n- {report}\n- Dark mode\n" + work_log(5)
    snapshot = snapshot_of({"MEMORY.md": log})
    last = ranked(snapshot, snapshot.index, fixed=(), gone=())[-1]
    assert [entry.body for entry in last.entries] == [statement]
