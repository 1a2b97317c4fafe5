import pytest

from nightfold.memory.compare import Claim, Relation, candidates, compare


def verdict(one, other, headings=((), ())):
    a, b = Claim.of_text(one, headings[0]), Claim.of_text(other, headings[1])
    mirrored = {Relation.CONTAINS: Relation.CONTAINED, Relation.CONTAINED: Relation.CONTAINS}
    there, back = compare(a, b), compare(b, a)
    assert (back.relation, back.sure) == (mirrored.get(there.relation, there.relation), there.sure)
    return there.relation, there.sure


@pytest.mark.parametrize(
    ("one", "other", "relation", "sure"),
    [
        ("**Invoices** are signed by `sealer`.", "- invoices are signed by sealer", "same", True),
        ("Don't rotate the mail key", "Never rotate the mail key.", "same", True),
        ("Thumbnails are cached on disk", "We cache thumbnails on disk", "same", False),
        ("Backups go to Glacier, and expire yearly", "Backups go to Glacier", "contains", True),
        ("Backups go to Glacier, except on Sundays", "Backups go to Glacier", "different", False),
        ("缩略图缓存在本地磁盘。", "缩略图缓存在本地磁盘", "same", True),
    ],
)
def test_only_the_same_words_are_sure_to_agree(one, other, relation, sure):
    assert verdict(one, other) == (relation, sure)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The upload limit is 20 MB", "The upload limit is 50 MB"),
        ("Invoices are stored in Postgres", "Invoices are stored in SQLite"),
        ("Retry failed webhooks", "Never retry failed webhooks"),
        ("Use yarn, not npm, for the widget", "Use npm for the widget"),
        ("Switched the mailer from Postmark to Resend", "The mailer runs on Postmark"),
        ("上传大小限制是 20 MB", "上传大小限制是 50 MB"),
        ("可以直接修改生成的文件", "不要直接修改生成的文件"),
        ("タイムアウトは 30 秒です", "タイムアウトは 60 秒です"),
        ("업로드 제한은 20 MB", "업로드 제한은 50 MB"),
    ],
)
def test_another_value_or_a_negation_is_a_conflict(one, other):
    assert verdict(one, other)[0] is Relation.CONFLICT


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The upload limit is 20 MB", "The download limit is 50 MB"),
        ("The gateway calls the ledger", "The ledger calls the gateway"),
        ("Ticket 41 needs 2 approvals", "Ticket 57 needs 3 approvals"),
        ("Failed billing jobs page the night shift", "Failed export jobs page the night shift"),
        ("Never deploy on Friday", "Never deploy on Sunday"),
        ("Stub the clock in unit tests", "Never stub the clock in e2e tests"),
        ("缩略图缓存在本地磁盘", "发票每月寄给客户"),
    ],
)
def test_look_alikes_about_other_things_are_different(one, other):
    assert verdict(one, other)[0] is Relation.DIFFERENT


def test_a_sign_is_never_merged_away():
    assert verdict("Alert when load > 4", "Alert when load < 4") != (Relation.SAME, True)


def test_headings_tell_subjects_apart():
    texts = "The pool size is 5", "The pool size is 40"
    assert verdict(*texts, (["Staging"], ["Production"]))[0] is Relation.DIFFERENT
    assert verdict(*texts, (["Billing"], ["Search"]))[0] is Relation.DIFFERENT
    assert verdict(*texts, (["Notes"], ["Setup"])) == (Relation.CONFLICT, True)


def test_terms_are_stems_and_pairs_of_characters():
    assert Claim.of_text("The builds 缓存键").terms == {"build", "缓存", "存键"}


def test_candidates_stay_few_among_look_alikes_and_still_hold_the_copy():
    claims = [Claim.of_text(f"Shard {n} keeps its data on volume v{n}x") for n in range(1500)]
    claims.append(Claim.of_text("Shard 700 keeps its data on volume v700x, encrypted"))
    pairs = list(candidates(claims))
    assert (claims[700], claims[-1]) in pairs
    assert len(pairs) < 7 * len(claims)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Worker 1 has 8 GB of RAM", "Worker 2 has 8 GB of RAM"),
        ("Kiln 1 has 8 shelves", "Kiln 2 has 12 shelves"),
        ("Printer 3 serves the second floor", "Printer 4 serves the second floor"),
        ("The disk of camera 7 is full", "The disk of camera 9 is full"),
        ("Uplink of switch 2: 10 Gbit", "Uplink of switch 3: 10 Gbit"),
        ("Release 2.3 has a leak in the parser", "Release 2.4 has a leak in the parser"),
        ("The certificate on Orion expires in spring", "The certificate on Lyra expires in spring"),
        ("Postgres listens on the inner network", "MySQL listens on the inner network"),
        ("The key for tenant 12 lives in the safe", "The key for tenant 13 lives in the safe"),
        ("The budget for 2025 is approved", "The budget for 2026 is approved"),
        ("The proxy on port 8080 is open", "The proxy on port 9090 is open"),
        ("Version 1.2 added gift cards", "Version 1.3 added gift cards"),
        ("服务器1的内存是8GB", "服务器2的内存是8GB"),
        ("3号机の担当は佐藤です", "4号机の担当は佐藤です"),
    ],
)
def test_a_number_or_name_that_identifies_the_subject_is_no_value(one, other):
    assert verdict(one, other)[0] is Relation.DIFFERENT


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Worker 1 has 8 GB of RAM", "Worker 1 has 16 GB of RAM"),
        ("Node 18 is required", "Node 22 is required"),
        ("Use Python 3.11 for the scripts", "Use Python 3.12 for the scripts"),
        ("React 18 with hooks", "React 19 with hooks"),
        ("Run weekly backups", "Run daily backups"),
        ("Keep 30 days of mail logs", "Keep 90 days of mail logs"),
        ("Uploads stored in Postgres", "Uploads stored in SQLite"),
        ("Failed uploads retry 3 times", "Failed uploads retry 5 times"),
    ],
)
def test_a_value_of_one_subject_is_a_sure_conflict_wherever_it_stands(one, other):
    assert verdict(one, other) == (Relation.CONFLICT, True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Invoice 1041 was paid by Acme", "Invoice 1042 was paid by Acme"),
        ("Acme paid 300 euros", "Acme paid 450 euros"),
        ("Imported 400 rows from the shop", "Imported 650 rows from the shop"),
        ("The nightly export took 12 minutes", "The nightly export took 19 minutes"),
    ],
)
def test_two_events_never_conflict(one, other):
    assert verdict(one, other)[0] is Relation.DIFFERENT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The upload limit was 20 MB", "The upload limit is 50 MB"),
        ("No staging cluster exists yet", "The staging cluster runs in Dublin"),
        ("CSV export is not implemented", "CSV export streams rows in batches"),
        ("Load the grid with `fetch_rows()`", "Renamed `fetch_rows` to `load_rows`"),
        ("Memcached is used for thumbnails", "Dropped Memcached; thumbnails are on disk"),
        ("Icon set: 40 glyphs, drawn by hand", "The icon set ships 55 glyphs"),
        ("The shop is built on Rails 7.0", "Upgraded to Rails 7.2 over the weekend"),
        ("Search uses trigram indexes", "Search now uses an embedding service"),
    ],
)
def test_an_old_state_in_other_words_conflicts_but_never_surely(old, new):
    assert verdict(old, new) == (Relation.CONFLICT, False)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CSV export is not implemented", "CSV export will stream rows in batches"),
        ("No staging cluster exists yet", "The production cluster runs in Dublin"),
        ("`tmp` holds the draft", "Renamed `tmp` to `scratch` in the mailer"),
        ("`load_rows` was once `fetch_rows`", "Renamed `fetch_rows` to `load_rows`"),
        ("The shop is built on Rails 7.2", "Upgraded to Rails 7.2.1 over the weekend"),
        ("Search uses Redis for locks", "Search now uses Kafka for events"),
    ],
)
def test_a_plan_or_a_change_elsewhere_outdates_nothing(one, other):
    assert verdict(one, other)[0] is not Relation.CONFLICT


def test_a_number_that_may_be_a_name_is_never_a_sure_conflict():
    assert verdict("Restart pod 1 at night", "Restart pod 2 at night") == (Relation.CONFLICT, False)


def test_a_rewording_in_the_passive_agrees():
    assert verdict("The mailer needs Ruby 3.3", "Ruby 3.3 is needed for the mailer")[0] == "same"
