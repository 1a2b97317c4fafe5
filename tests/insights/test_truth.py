import json
import os
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from databases import fresh_database
from support import git, signal, write

from nightfold import settings
from nightfold.errors import BadInput
from nightfold.insights.signals import read_signal
from nightfold.insights.truth import Answer, Declaration, consult, consulting, load_sources
from nightfold.insights.truth.parameters import parameters_of
from nightfold.insights.truth.profile import Profile
from nightfold.memory.store import Store

ROOT = Path(__file__).parents[2]
HOUSEHOLD = ROOT / "examples/household"
APRIL = "2026-04-20T09:00Z"


def made(title, extra=None, **fields):
    given = signal(title, **{"created_at": APRIL, **fields})
    given["raw_context"] |= extra or {}
    return read_signal(given, datetime.now(UTC))


def check(table, title="Buy rice", extra=None, **fields):
    return consult(load_sources([table]), made(title, extra, **fields))


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("3 May", "2026-05-03", None),
        ("3 may", "2026-05-03", None),
        ("the 3rd of May", "2026-05-03", None),
        ("May 3, 2027", "2027-05-03", None),
        ("03.05.2026", "2026-05-03", None),
        ("5月3日", "2026-05-03", None),
        ("2 January", "2027-01-02", None),
        ("18 April", "2026-04-18", None),
        ("29 February", "2028-02-29", None),
        ("tomorrow", "2026-04-21", None),
        ("3-5 May", "2026-05-03", "2026-05-05"),
        ("3 to 5 May", "2026-05-03", "2026-05-05"),
        ("30 April to 2 May", "2026-04-30", "2026-05-02"),
        ("May 2026", None, None),
        ("03/05/2026", None, None),
    ],
)
def test_a_date_is_read_from_the_title_or_a_field(words, first, last):
    for given in (made(f"Book a room for {words}"), made("Book a room", {"check_in": words})):
        [found] = parameters_of(given)
        assert (found.get("date"), found.get("last_date")) == (first, last or first)


def test_fields_become_parameters_but_never_pose_as_the_owner():
    extra = {"actor": "ben", "trip": {"due": "Sunday, 3 May"}, "hotel": "Hotel 25 April"}
    [found] = parameters_of(
        made("Pack", extra, claims=[{"city": "Faro"}, {"nights": 2, "owner": "ben"}, "text"])
    )
    wanted = {"owner": "ana", "trip_due": "2026-05-03", "city": "Faro", "hotel": "Hotel 25 April"}
    assert found.items() >= {**wanted, "nights": 2, "actor": "ana"}.items()


@pytest.fixture(params=["sqlite", "postgresql"])
def pantry(request, tmp_path):
    setup = """CREATE TABLE stock (item text, password text, best_before date);
               INSERT INTO stock VALUES ('rice', 'plain words', '2026-06-01')"""
    with fresh_database(request.param, tmp_path) as url:
        if request.param == "sqlite":
            with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
                connection.executescript(setup)
        else:
            import psycopg

            with psycopg.connect(url) as connection:
                connection.execute(setup)
        yield {"kind": "sql", "database": url, "confirms": "SELECT * FROM stock WHERE item = :item"}


def test_a_row_confirms_and_values_are_only_values(pantry):
    found = check(pantry, extra={"item": "rice"})
    assert found.status == "suppressed"
    assert "item=rice" in found.reason
    assert "plain words" not in repr(found)
    other = check(pantry, extra={"item": "baker's flour"})
    assert (other.status, other.capabilities) == (None, {"sql": "ok"})


def test_a_count_of_zero_is_no_and_strings_hold_no_parameters(pantry):
    query = "SELECT count(*) FROM stock WHERE best_before < :date AND item NOT LIKE '% :x'; -- :y"
    table = {**pantry, "contradicts": query}
    assert check(table, "Cook the rice on 3 July").status == "stale"
    assert check(table, "Cook the rice on 3 May").status is None


def test_every_claim_must_be_confirmed(pantry):
    assert check(pantry, claims=[{"item": "rice"}]).status == "suppressed"
    assert check(pantry, claims=[{"item": "rice"}, {"item": "oats"}]).status is None


def test_a_query_cannot_write(pantry):
    found = check({**pantry, "confirms": "DELETE FROM stock RETURNING item"})
    assert found.capabilities == {"sql": "unavailable"}
    assert check(pantry, extra={"item": "rice"}).status == "suppressed"


def test_an_endless_query_is_stopped(pantry):
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    found = check({**pantry, "name": "endless", "confirms": query, "timeout": 0.1})
    assert found.capabilities == {"endless": "unavailable"}
    for thread in threading.enumerate():
        if thread.name == "truth: endless":
            thread.join(5)
            assert not thread.is_alive()


def test_a_missing_database_is_not_created_and_is_asked_only_when_it_could_answer():
    settings.home().mkdir()
    table = {"kind": "sql", "database": "gone.db", "confirms": "SELECT :item", "domains": ["Food"]}
    rice, food = {"item": "rice"}, ["food"]
    assert check(table, extra=rice, domain_hints=food).capabilities == {"sql": "unavailable"}
    assert check(table, domain_hints=food).capabilities == {"sql": "ok"}
    assert check(table, extra=rice).capabilities == {"sql": "ok"}
    assert check({**table, "enabled": False}, extra=rice).capabilities == {"sql": "disabled"}
    assert list(settings.home().iterdir()) == []


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ({}, "`kind`"),
        ({"kind": "oracle"}, "memory, profile, repository, sql"),
        ({"kind": "sql", "database": "a.db"}, "`confirms`"),
        ({"kind": "sql", "database": "a.db", "confirm": "SELECT 1"}, "`confirm`"),
        ({"kind": "sql", "database": "a.db", "confirms": "SELECT 1; SELECT 2"}, "one statement"),
        ({"kind": "sql", "database": "mysql://me:sesame@db/x", "confirms": "SELECT 1"}, "SQLite"),
        ({"kind": "profile", "path": "a.json", "timeout": 0}, "timeout"),
        ({"kind": "profile", "path": "a.json", "title": "("}, "`title`"),
        ({"kind": "profile", "path": "a.json", "name": "search"}, "taken"),
    ],
)
def test_a_bad_declaration_says_what_is_wrong(table, named):
    with pytest.raises(BadInput, match=named) as raised:
        load_sources([table])
    assert "sesame" not in str(raised.value)


PLUG_IN = """
import threading

class Moody:
    def __init__(self, declaration):
        self.name, self.options, self.asked = declaration.name, declaration.options, 0

    def ask(self, signal):
        self.asked += 1
        if "password" in self.options:
            raise RuntimeError(f"{self.options['password']} was refused")
        threading.Event().wait()
"""


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    files = {
        "moody.py": PLUG_IN,
        "moody-1.dist-info/METADATA": "Name: moody\nVersion: 1\n",
        "moody-1.dist-info/entry_points.txt": "[nightfold.truth]\nmoody = moody:Moody\n",
    }
    monkeypatch.syspath_prepend(write(tmp_path, files))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def test_a_plug_in_that_raises_is_unavailable_and_keeps_its_password(plug_in):
    found = check({"kind": "moody", "password": "sesame"})
    assert found.context == ("moody: is unavailable (RuntimeError: [REDACTED] was refused)",)


def test_a_hanging_source_costs_a_batch_one_timeout_and_is_tried_again_later(plug_in, monkeypatch):
    table, rice, clock = {"kind": "moody", "timeout": 0.1}, made("Buy rice"), consulting.monotonic
    [watched] = load_sources([table])
    assert consult([watched], rice, skip=True).capabilities == {"moody": "disabled"}
    assert watched.source.asked == 0
    for _ in range(1_000):
        assert consult(load_sources([table]), rice).capabilities == {"moody": "unavailable"}
    assert watched.source.asked == 1
    monkeypatch.setattr(consulting, "monotonic", lambda: clock() + 60)
    consult([watched], rice)
    assert watched.source.asked == 2


def test_a_source_that_was_only_slow_to_start_is_asked_as_soon_as_it_is_ready():
    ready = threading.Event()
    source = SimpleNamespace(name="cold", ask=lambda _: ready.wait() and Answer(True, "known"))
    sources = [consulting.Watched("cold", source, timeout=0.3)]
    assert consult(sources, made("Buy rice")).capabilities == {"cold": "unavailable"}
    [late] = [thread for thread in threading.enumerate() if thread.name == "truth: cold"]
    ready.set()
    late.join()
    assert consult(sources, made("Buy rice")).status == "suppressed"


def test_a_hanging_source_loses_no_signal_and_lets_the_process_exit(plug_in):
    write(settings.home(), {"config.toml": '[[truth]]\nkind = "moody"\ntimeout = 0.1\n'})
    command, line = [sys.executable, "-m", "nightfold", "signal"], json.dumps(signal("Buy rice"))
    done = subprocess.run(command, input=line, text=True, capture_output=True, timeout=60)
    assert json.loads(done.stdout)["status"] == "candidate"


@pytest.mark.parametrize(
    ("title", "fields", "status"),
    [
        ("Ana prefers an aisle seat", {}, "suppressed"),
        ("Ana's home airport is AMS", {}, "suppressed"),
        ("Ben is vegetarian", {"actor": "ben"}, "suppressed"),
        ("Ana is vegetarian", {}, None),
        ("Ana prefers a window seat", {}, None),
        ("Ana does not prefer an aisle seat", {}, None),
        ("Book an aisle seat to Faro", {}, None),
        ("Seat", {"claims": [{"key": "travel.seat", "value": "Aisle"}]}, "suppressed"),
        ("Seat", {"claims": [{"seat": "window"}]}, "stale"),
        ("Seat", {"claims": [{"seat": "window", "flight": "XY12"}]}, None),
        ("Nuts", {"claims": [{"allergies": "walnuts"}]}, "suppressed"),
        ("Nuts", {"claims": [{"allergies": "peanuts"}]}, None),
    ],
)
def test_a_profile_answers_for_its_owner(title, fields, status):
    found = check({"kind": "profile", "path": str(HOUSEHOLD / "profiles.yaml")}, title, **fields)
    assert (found.status, found.capabilities) == (status, {"profile": "ok"})


def test_a_profile_is_read_again_when_it_changes():
    table, claims = {"kind": "profile", "path": "me.json"}, [{"seat": "aisle"}]
    for text, status in [('{"seat": "aisle"}', "suppressed"), ('{"seat": "window"}', "stale")]:
        write(settings.home(), {"me.json": text})
        assert check(table, claims=claims).status == status
    write(settings.home(), {"me.json": "{"})
    assert check(table, claims=claims).capabilities == {"profile": "unavailable"}


MEMORY = """# Notes
## Services
- The billing service listens on port 8080
- [ ] Renew the domain certificate
## Staging
- The mailer retries failed jobs 3 times
"""


@pytest.mark.parametrize(
    ("title", "fields", "status"),
    [
        ("The billing service listens on port 8080", {}, "suppressed"),
        ("The billing service listens on port 8080", {"kind": "lesson"}, "suppressed"),
        ("The billing service listens on port 9090", {}, "stale"),
        ("The billing service listens on port 9090", {"kind": "lesson"}, None),
        ("The billing service", {"kind": "lesson", "summary": "It rounds tax down"}, None),
        ("The mailer retries failed jobs 5 times", {}, None),
        ("Renew the domain certificate", {}, None),
    ],
)
def test_memory_confirms_and_contradicts_but_never_makes_a_lesson_stale(
    store, title, fields, status
):
    write(store, {"MEMORY.md": MEMORY})
    found = check({"kind": "memory", "stores": [str(store)]}, title, **fields)
    assert (found.status, found.capabilities) == (status, {"memory": "ok"})


def test_a_store_is_read_once_until_it_changes(store, monkeypatch):
    reads, snapshot = [], Store.snapshot
    monkeypatch.setattr(Store, "snapshot", lambda self: reads.append(self) or snapshot(self))
    table = {"kind": "memory", "stores": [str(write(store, {"MEMORY.md": MEMORY}))]}
    fact = "Invoices are numbered by year"
    assert [check(table, fact).status for _ in range(5)] == [None] * 5
    assert len(reads) == 1
    write(store, {"billing.md": f"- {fact}\n"})
    assert check(table, fact).status == "suppressed"


def test_the_repository_knows_its_files_and_branches(tmp_path):
    shop = write(tmp_path / "shop", {"docs/api.md": "API\n", "src/tax.py": "RATE = 1\n"})
    table = {"kind": "repository", "path": str(shop)}
    assert check(table).capabilities == {"repository": "unavailable"}
    for command in ("init", "add .", "commit -m Start", "switch -c drop-tax", "rm src/tax.py"):
        git(shop, *command.split())
    for command in ("commit -m Drop", "switch main"):
        git(shop, *command.split())
    titles = ["Merge branch drop-tax", "Delete src/tax.py", "Fix the rounding in src/tax.py"]
    assert [check(table, title).status for title in titles] == [None] * 3
    git(shop, "merge", "--no-ff", "--no-edit", "drop-tax")
    assert [check(table, title).status for title in titles] == ["suppressed", "suppressed", "stale"]
    assert check(table, "Add docs/api.md").status == "suppressed"
    assert check(table, "Add docs/api.md", scope="project", project="blog").status is None
    assert check(table, "Write docs").status is None
    assert check(table, "Add examples to docs/api.md").status is None
    assert check(table, "`docs/api.md` is missing").status == "stale"
    assert check(table, claims=[{"path": "src/tax.py", "exists": True}]).status == "stale"


def test_only_a_stay_that_covers_the_city_and_the_night_suppresses():
    subprocess.run([sys.executable, HOUSEHOLD / "install.py"], check=True)
    sources = load_sources(settings.load().truth)

    def status(*arguments, **fields):
        return consult(sources, made(*arguments, **fields)).status

    for city, day, wanted in [
        ("Lisbon", "3 May", "suppressed"),
        ("Lisbon", "2-5 May", "suppressed"),
        ("Lisbon", "5 May", None),  # the day of leaving
        ("Lisbon", "3-9 May", None),
        ("Lisbon", "3 May 2027", None),
        ("Porto", "3 May", None),
        ("Madrid", "3 May", None),  # Ben's
    ]:
        assert status(f"Book a hotel in {city} for {day}") == wanted
        assert status("Book a hotel", claims=[{"city": city, "date": day}]) == wanted
    assert status("Book a table in Lisbon for 3 May") is None
    assert status("Cancel the hotel in Lisbon for 3 May") is None


@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
def test_the_household_example_runs_as_the_manual_says(tmp_path):
    page = (ROOT / "docs/truth.md").read_text(encoding="utf-8")
    [script] = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": os.environ["HOME"], "TMPDIR": str(tmp_path)}
    output = subprocess.check_output(["sh", "-ec", script], cwd=ROOT, env=environment, text=True)
    decisions = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    promised = re.findall(r"(?m)^\| [^|]+ \| `(suppressed|reconciled|stale)` \|", page)
    assert [decision["status"] for decision in decisions] == promised
    surfaced = output.rpartition("}\n")[2]
    assert "Lisbon for 20 May" in surfaced
    assert "Porto" not in surfaced


def test_a_missing_driver_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    table = {"kind": "sql", "database": "postgresql:///no_driver", "confirms": "SELECT 1"}
    with pytest.raises(BadInput, match=r"Install nightfold\[postgres\]: "):
        load_sources([table])


def test_a_secret_that_a_nul_cuts_in_two_is_masked_whole():
    answer = Answer(True, "pass\0word=Tr0ub4dor-and-3")
    source = SimpleNamespace(name="vault", ask=lambda _: answer)
    assert consult([source], made("Buy rice")).context == (
        "vault: confirms it (password=[REDACTED])",
    )


def test_a_profile_that_contains_itself_is_reported_as_unreadable(tmp_path):
    write(tmp_path, {"me.yml": "likes: &likes [tea, *likes]\n"})
    profile = Profile(Declaration("profile", {"path": "me.yml"}, tmp_path))
    assert profile.describe("ana") == ["The profile cannot be read."]
