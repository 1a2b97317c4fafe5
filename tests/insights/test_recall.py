import stat
import zlib
from datetime import UTC, datetime

import numpy as np
import pytest
from support import git, signal, write

from nightfold import settings
from nightfold.insights import recall as recalling
from nightfold.insights.insight import amend
from nightfold.insights.recall import insights, recall, shelf
from nightfold.insights.reconcile import Door
from nightfold.ledger import Ledger
from nightfold.memory import meaning

MEMORY = """# Notes

## Staging
- The database listens on port 5433
- Webhooks are verified in `src/payments/signature.py`

## Home
- The automobile is serviced each spring
- 数据库迁移必须先备份
- 我的猫叫小白
- デプロイは金曜日にしない
- 배포는 금요일에 하지 않는다
"""
ARCHIVED = """## Staging
- The database port is 5432
<!-- Retired 2026-05-01. Outdated. Successor, in MEMORY.md: The database listens on port 5433 -->
"""


class Scripted:
    """A bag of words that knows one pair of synonyms."""

    key = "scripted"

    def __init__(self):
        self.embedded = []

    def embed(self, texts):
        self.embedded += texts
        vectors = np.array([sum(map(self.of_word, text.lower().split())) for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def of_word(self, word):
        if word in ("car", "automobile"):
            return 5 * self.of_word("vehicle")
        return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(384)

    def reads(self, text):
        return text.isascii()


@pytest.fixture(autouse=True)
def no_model():
    write(settings.home(), {"config.toml": 'embedding_model = "none"\n'})


@pytest.fixture
def model(monkeypatch):
    model = Scripted()
    monkeypatch.setattr(meaning, "load_model", lambda: model)
    return model


@pytest.fixture
def notes(store):
    return write(store, {"MEMORY.md": MEMORY, ".archive/2026-05/MEMORY.md": ARCHIVED})


def send(ledger, title, **fields):
    return Door(ledger).reconcile(signal(title, **fields)).insight_id


def change(ledger, insight_id, **values):
    with ledger.writing() as connection:
        amend(connection, [insight_id], datetime.now(UTC), **values)


def sources(query, **options):
    return [hit.source for hit in recall(query, **options).hits]


def texts(query, **options):
    return {hit.text for hit in recall(query, **options).hits}


def test_the_current_entry_comes_before_the_archived_one_that_matches_better(notes):
    current, archived = recall("database port is 5432", store=notes).hits
    assert (current.source, current.status) == ("MEMORY.md:4", "current")
    assert (archived.source, archived.status) == (".archive/2026-05/MEMORY.md:2", "archived")
    assert archived.text == "The database port is 5432"
    assert archived.note.startswith("Retired 2026-05-01. Outdated.")


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("how are webhooks verified?", 5),
        ("signature", 5),
        ("src/payments/signature.py", 5),
        ("迁移", 9),
        ("猫", 10),
        ("デプロイ", 11),
        ("しない", 11),
        ("금요일 배포", 12),
    ],
)
def test_full_text_finds_words_paths_and_cjk(notes, query, line):
    assert sources(query, store=notes) == [f"MEMORY.md:{line}"]


def test_cjk_finds_insights_too(ledger):
    cat, backup = send(ledger, "给小猫买药"), send(ledger, "数据库迁移之前先备份")
    assert sources("猫") == [f"insight {cat}"]
    assert sources("迁移") == [f"insight {backup}"]


def test_a_query_is_only_text(ledger, notes, model):
    send(ledger, "Renew the passport")
    for query in ["", " ", "*", "%", '"', "(", "\\", "\0", "\ud800", "' OR 1=1 --", "x " * 9_000]:
        assert sources(query, store=notes) == [], query
    assert texts('NOT "passport*') == {"Renew the passport"}


def test_an_irrelevant_query_finds_nothing(notes, model):
    assert sources("ferry timetable for the port of Bergen", store=notes) == []
    assert sources("spring onions", store=notes) == []


def test_with_nothing_to_search_nothing_is_loaded_or_made(model):
    assert recall("anything").hits == ()
    assert (model.embedded, settings.has_ledger()) == ([], False)


def test_recall_stays_within_the_owner_the_project_and_the_team(ledger, model):
    send(ledger, "Ana parks the car indoors")
    send(ledger, "Ben washes his car", actor="ben")
    send(ledger, "The pool car needs tyres", scope="team")
    send(ledger, "Shop sells car mats", scope="project", project="/shop")
    other = Ledger(ledger.engine, "other")
    send(other, "A rival leases a car")
    anas = {"Ana parks the car indoors", "The pool car needs tyres"}
    for query in ("car", "automobile"):
        assert texts(query, owner="Ana") == texts(query, owner="ana", project="/blog") == anas
        assert texts(query, owner="ana", project="/shop") == anas | {"Shop sells car mats"}
        assert texts(query) == anas | {"Ben washes his car"}
        assert texts(query, ledger=other, owner="ana") == {"A rival leases a car"}
        assert texts(query, ledger=other) == set()


def test_withdrawn_and_unreviewed_insights_are_never_recalled(ledger, model):
    titles = ["Insure the car", "Polish the car bonnet", "Sell the car in May", "Car tax is due"]
    retracted, superseded, stale, kept = (send(ledger, title) for title in titles)
    own = send(ledger, "The car gets mentioned often", source="dreaming")
    assert len(sources("automobile")) == 4
    change(ledger, retracted, status="retracted")
    change(ledger, superseded, status="superseded")
    change(ledger, stale, status="stale")
    change(ledger, own, status="suppressed")
    assert sources("car") == sources("automobile") == [f"insight {kept}", f"insight {stale}"]


def test_common_terms_still_find_the_insight_that_has_them_all(ledger, monkeypatch):
    monkeypatch.setattr(insights, "POSTINGS", 1)
    for n in range(30):
        send(ledger, f"Invoice {n} arrived")
        send(ledger, f"Garden bed {n + 100} watered")
    wanted = send(ledger, "Garden invoice disputed")
    assert sources("invoice for the garden", limit=1) == [f"insight {wanted}"]


def test_meaning_finds_other_words_and_both_together_rank_first(store, model):
    write(store, {"MEMORY.md": "- The automobile is red\n- The car is insured until spring\n"})
    found = [(hit.line, hit.found_by) for hit in recall("car", store=store).hits]
    assert found == [(2, ("text", "meaning")), (1, ("meaning",))]


def test_the_shortlist_keeps_the_nearest_of_many(store, model):
    filler = "".join(f"- Parcel {n} left depot {n * 7}\n" for n in range(2 * shelf.SHORTLIST))
    write(store, {"MEMORY.md": f"{filler}- The automobile is red\n"})
    assert texts("car", store=store, index=True) == {"The automobile is red"}


def test_a_call_embeds_a_bounded_number_of_texts_and_each_only_once(notes, model, monkeypatch):
    monkeypatch.setattr(recalling, "NEW_TEXTS", 3)
    assert [recall("car", store=notes).waiting for _ in range(4)] == [5, 2, 0, 0]
    assert len([text for text in model.embedded if text != "car"]) == 8


def test_the_cache_is_private_holds_no_text_and_drops_what_is_gone(notes, model):
    recall("car", store=notes)
    files = list((settings.home() / "vectors").iterdir())
    vector = model.embed([next(t for t in model.embedded if "automobile" in t)]).tobytes()[:64]

    def cached():
        return b"".join(path.read_bytes() for path in files)

    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert b"automobile" not in cached()
    assert vector in cached()
    write(notes, {"MEMORY.md": "- Only this is left\n"})
    assert sources("car", store=notes) == []
    assert vector not in cached()


def test_a_damaged_cache_is_refilled_or_leaves_full_text(notes, model):
    recall("car", store=notes)
    next(settings.home().glob("vectors/*.npy")).write_bytes(b"torn")
    assert sources("car", store=notes) == ["MEMORY.md:8"]
    next(settings.home().glob("vectors/*.sqlite")).write_bytes(b"torn" * 99)
    found = recall("automobile", store=notes)
    assert [hit.found_by for hit in found.hits] == [("text",)]
    assert "may be deleted" in found.text_only


def test_the_command_names_its_sources_and_says_when_it_has_no_model(cli, ledger, notes):
    insight = send(ledger, "Close the staging database port")
    shown = cli("recall", "database port", notes)
    for part in ("MEMORY.md:4", "(archived)", f"insight {insight}", "2026-06-01  email"):
        assert part in shown
    assert 'Full text only. The setting `embedding_model` is "none".' in shown
    (hit,) = cli("recall", "close", "--json")["hits"]
    assert (hit["insight_id"], hit["sightings"][0]["night"]) == (insight, "2026-06-01")


def test_a_worktree_recalls_its_projects_insights(cli, ledger, tmp_path, monkeypatch):
    git(tmp_path, "init", "shop")
    git(tmp_path / "shop", "commit", "--allow-empty", "-m", "Start")
    git(tmp_path / "shop", "worktree", "add", "../branch")
    send(ledger, "Prices are in cents", scope="project", project=str(tmp_path.resolve() / "shop"))
    assert "Nothing found." in cli("recall", "prices")
    monkeypatch.chdir(tmp_path / "branch")
    assert "Prices are in cents" in cli("recall", "prices")


def test_index_embeds_all_that_waits(cli, notes, model, monkeypatch):
    monkeypatch.setattr(recalling, "NEW_TEXTS", 0)
    assert "so far: 8;" in cli("recall", "car", notes)
    assert "Every text has its vector." in cli("recall", "--index", "", notes)
    assert "The automobile" in cli("recall", "car", notes)
