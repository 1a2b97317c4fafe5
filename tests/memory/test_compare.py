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
