import time

import pytest
from support import snapshot_of

from nightfold.memory.wording.rules import Force, force, force_of_text, is_rule

RULES = """
Never rebase a shared branch
Refunds go through finance first
Two reviewers on billing code, no exceptions
Keys belong in the keychain
Hands off the old print server
It is not OK to stub the clock
Weights are to be given in grams
Releases need two approvals
Los comentarios van siempre en español
Les commentaires sont toujours en français
Gewichte sind in Gramm zu speichern
退款都走财务，没有例外
重さはグラムで記録するものとする
무게는 그램으로 적도록 한다
NEVER EDIT THE LOCKFILE BY HAND
Don’t touch the billing tables
Do **not** restart the queue by hand
_Always_ sign release tags
Shipped the importer on Monday. Never run it against the live bucket.
The parser is slow, so don't call it in a loop
Invoices must carry a tax number
Handlers should not open their own connections
User prefers tables to long prose
Prefers short commit subjects
Ana wants a summary at the top of each report
The user doesn't like emoji
Rule: one migration per pull request
Only deploy when the canary is green
Restart the worker only if the queue is empty
Use `uv`, not `pip`
Use pathlib instead of string paths
No mocks in integration tests
No force-pushing to main
Before committing, run the formatter
Run the linter before every push
Ask before deleting a bucket
When a test flakes, open a ticket
Editing generated code is forbidden
A second approval is required for schema changes
Every endpoint needs a rate limit
Make sure the tunnel is up
Avoid wildcard imports
Stop adding summaries to replies
Reply in Portuguese
Never embed secrets in images
Peter prefers tabs
Keep pull requests under 400 lines
Only Maria can approve refunds
所有接口都要写测试
别用 sudo
Bitte keine Emojis
The user said "never ship on a Friday"
| staging | Never reset its database |
提交前必须跑完测试
不要直接修改生成的文件
請勿在週五部署
嚴禁把金鑰寫進程式碼
用户喜欢简短的回答
每次发布前先备份数据库
使用 pnpm 而不是 npm
本番環境で直接作業しないこと
コミット前に必ずテストを実行する
秘密鍵をログに出してはいけない
mainへの直接プッシュは禁止
ユーザーは簡潔な回答を好む
npmではなくpnpmを使う
main 브랜치에 직접 푸시 금지
배포 전에 반드시 백업한다
생성된 파일은 수정하지 마세요
비밀 키는 환경 변수에 두어야 한다
사용자는 짧은 답변을 선호한다
커밋 메시지는 영어로 작성할 것
Nunca subas claves al repositorio
No modificar las migraciones antiguas
No toques la tabla de pagos
Hay que firmar cada versión
La usuaria prefiere respuestas cortas
Ejecuta las pruebas antes de cada commit
Ne jamais pousser sur main
Ne modifie pas les fichiers générés
Il faut signer chaque version
L’utilisateur préfère des réponses courtes
Utilise pnpm au lieu de npm
Toujours relire le diff
Niemals direkt auf main pushen
Keine Passwörter ins Repository schreiben
Migrationen müssen umkehrbar sein
Vor jedem Commit die Tests ausführen
Der Nutzer bevorzugt kurze Antworten
Verwende pnpm statt npm
"""

LOOK_ALIKES = """
The nightly job never finished
The import ran overnight, no exceptions
Hands off to the print worker
The launch date is to be confirmed
The goal is to have one binary
The disk is not OK
A post belongs to one author
Requests go through the proxy
Le serveur est toujours en panne
Die Datei gehört zum Modul
Never reproduced on Linux
The tests don't pass yet
The lookup always returned null
Always returns an empty list on Windows
Does NOT have a Key field
CRITICAL BUG: totals were off by one
Required field added to the signup form
Always-on display support landed
It must have been the proxy
The fix should work now
Should we drop the old endpoint?
No errors in the nightly logs
No reply from the vendor yet
The compiler wants a newer linker
Build fails when the cache is cold
Test suite hangs after the upgrade
Switched to polling to avoid the race
The form shows "name must not be empty"
The flag is `--never-prompt`
See [the notes](https://example.com/never/must)
~~Never deploy on Friday~~
- [ ] Make sure the backup restores
Fixed a bug where users must log in twice
Test coverage rose after the refactor
The old widgets (clock, map) don't scale
TODO: run the importer before the next release
这个任务一直没有完成
还没决定要不要升级
服务暂时不可用
应该是缓存的问题
总是返回空列表
不要なファイルを削除した
必須項目を追加した
常にnullを返していた
テストはまだ通らない
필수 항목을 추가했다
항상 null을 반환했다
서버가 작동하지 않는다
절대 경로로 변경했다
El proceso nunca terminó
Siempre fallaba en Windows
No hay errores en el registro
El fallo se debe a la caché
Le test ne passe pas encore
La tâche n'a jamais abouti
Toujours en panne depuis lundi
Pas d'erreur dans les journaux
Der Job ist nie durchgelaufen
Die Tests laufen noch nicht
Keine Fehler gefunden
Pflichtfeld hinzugefügt
"""

ADVICE = """
Store prices as integers
Verify the branch
The exporter needs a writable temp folder
A trailing comma breaks the loader
IMPORTANT: the clock on the runner drifts
⚠️ The sandbox shares its database with staging
Dump -> migrate -> restore
注意：缓存有五分钟延迟
Achtung: der Cache ist träge
"""


def forces(text, **layout):
    snapshot = snapshot_of({"MEMORY.md": text}, **layout)
    return [force(snapshot, entry) for entry in snapshot.index.entries]


@pytest.mark.parametrize("text", RULES.strip().splitlines())
def test_a_rule_is_known_by_its_words(text):
    assert force_of_text(text) is Force.RULE


@pytest.mark.parametrize("text", LOOK_ALIKES.strip().splitlines())
def test_a_report_that_borrows_the_words_of_a_rule_has_no_force(text):
    assert force_of_text(text) is Force.NONE


@pytest.mark.parametrize("text", ADVICE.strip().splitlines())
def test_advice_ranks_between_facts_and_rules(text):
    assert force_of_text(text) is Force.GUIDANCE


def test_a_rule_counts_in_a_wrapped_child_item_of_a_dated_log():
    text = "## 2026-03-02\n- Moved the queue\n  - Do\n    not drain it by hand\n- Fixed login\n"
    assert forces(text) == [Force.RULE, Force.NONE]


@pytest.mark.parametrize("code", ["```\nnever retry 🚨\n```\n", "    never retry 🚨\n"])
def test_code_is_neither_rule_nor_pin(code):
    assert forces(code) == [Force.NONE]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("## Rules", Force.RULE),
        ("## 📌 User preferences (confirmed)", Force.RULE),
        ("## Key decisions", Force.RULE),
        ("## Conventions\n### Python", Force.RULE),
        ("**Never:**", Force.RULE),
        ("A release must have:", Force.RULE),
        ("## 开发规范", Force.RULE),
        ("## コーディング規約", Force.RULE),
        ("## 작업 규칙", Force.RULE),
        ("## Reglas del proyecto", Force.RULE),
        ("## Règles", Force.RULE),
        ("## Wichtige Regeln", Force.RULE),
        ("# Team rules", Force.RULE),
        ("## Gotchas", Force.GUIDANCE),
        ("# Notes and preferences", Force.NONE),
        ("## Business rules engine", Force.NONE),
        ("## Firewall rules", Force.NONE),
        ("## Rules\n### History", Force.NONE),
        ("## Rules\n## Stack", Force.NONE),
    ],
)
def test_a_heading_or_lead_speaks_for_what_is_under_it(label, expected):
    assert forces(f"{label}\n- Four spaces\n") == [expected]


def test_an_order_in_a_to_do_list_is_no_rule_but_a_ban_there_is():
    text = "## Next steps\n- Add an index before the import\n- Never import twice\n"
    assert forces(text) == [Force.NONE, Force.RULE]


def test_the_body_of_a_feedback_file_is_rules():
    snapshot = snapshot_of({"MEMORY.md": "---\ntype: feedback\n---\n# Tone\n\nShort replies.\n"})
    assert [is_rule(snapshot, block) for block in snapshot.index.blocks] == [False, False, True]


@pytest.mark.parametrize(
    ("text", "pinned"),
    [
        ("- a 🚨\n- b\n", "a"),
        ("- a <!-- pin -->\n- b\n", "a"),
        ("- a\n<!-- pin -->\n- b\n- c\n", "b"),
        ("## One <!-- pin -->\n- a\n### Two\n- b\n## Three\n- c\n", "ab"),
        ("## One\n<!-- pin -->\n- a\n- b\n## Two\n- c\n", "ab"),
        ("## One\n\n<!-- pin -->\n- a\n- b\n", "a"),
        ("- a\n\n<!-- pin -->\n## One\n- b\n- c\n", "bc"),
        ("# Memory\n<!-- pin -->\n- a\n- b\n", "a"),
        ("---\npinned: true\n---\n- a\n- b\n", "ab"),
        ("---\npinned: false\n---\n- a\n", ""),
        ("- a `<!-- pin -->`\n\n<!-- pin -->\n", ""),
    ],
)
def test_a_pin_covers_its_entry_section_or_file(text, pinned):
    snapshot = snapshot_of({"MEMORY.md": text})
    entries = snapshot.index.entries
    assert "".join(e.body[0] for e in entries if force(snapshot, e) is Force.PINNED) == pinned


def test_a_pattern_from_the_settings_pins_what_it_matches():
    text = "- LEGAL data stays in the EU\n- Not LEGAL advice\n"
    assert forces(text, rule_patterns=("^LEGAL",)) == [Force.PINNED, Force.NONE]


@pytest.mark.parametrize("unit", ["no the ", "`", "](", '"a ', " ", "_", "<!--", "nicht ", "前"])
def test_a_huge_repetitive_entry_is_read_promptly(unit):
    started = time.process_time()
    force_of_text("a" + unit * (50_000 // len(unit)) + "b")
    assert time.process_time() - started < 3
