import pytest

from nightfold.curator.checks.support import Passage, unsupported

PORTS = ["The API listens on port 8080.", "The admin panel listens on port 9090."]
STORES = ["Billing keeps invoices in Postgres.", "The search service caches results in Redis."]
LOG = [
    "Spent the morning on the flaky upload test. It turned out that the temp folder was shared "
    "between workers. Giving each worker its own temp folder fixed it, see `conftest.py`."
]


def why(text, sources):
    return unsupported(text, [Passage(source) for source in sources])


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("The API listens on 8080, and the admin panel on 9090.", PORTS),
        ("Ports: API 8080, admin panel 9090.", PORTS),
        ("Invoices are stored in Postgres; search results are cached in Redis.", STORES),
        ("The upload test was flaky because workers shared a temp folder.", LOG),
        ("Each worker needs its own temp folder (`conftest.py`).", LOG),
        ("Install packages with pnpm, not npm.", ["Packages are installed using pnpm, never npm"]),
        ("pnpm installs the packages.", ["The packages are installed with pnpm."]),
        ("Don't mock the database in tests.", ["no, never mock the db in these tests please"]),
        ("The heading font is Open Sans.", ["Open Sans (heading font)"]),
        ("The proxy buffers reads and writes.", ["The proxy buffers reads/writes."]),
        ("Use pnpm.", ["Not npm, use pnpm."]),
        (
            "Exports run weekly (Friday).",
            ["Audit (done) — exports run weekly (Friday), logs (all)."],
        ),
        ("CI runs mypy and ruff.", ["CI runs ruff and mypy."]),
        ("Backups happen nightly and go to S3.", ["Backups run nightly.", "Backups go to S3."]),
        ("The export job times out after 30 seconds.", ["Export job timeout is 30s."]),
        ("Deploys go out from the release branch.", ["We ship deploys from the release branch"]),
        ("Avoid global fixtures.", ["Do not use global fixtures, they leak."]),
        (
            "测试使用 pytest，数据库使用 Postgres。",
            ["项目的测试使用 pytest。", "数据库采用 Postgres。"],
        ),
        ("テストは pytest で実行する。", ["テストは毎回 pytest で実行する。"]),
    ],
)
def test_paraphrase_merging_and_distilling_pass(text, sources):
    assert why(text, sources) is None


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("The API listens on port 8081.", PORTS),
        ("The API listens on port 9090.", PORTS),
        ("The API listens on port 9090.", [" ".join(PORTS)]),
        ("The API listens on 9090 and the admin panel on 8080.", PORTS),
        ("Staging uses 2 nodes and production 6.", ["Staging uses 6 nodes and production 2."]),
        ("Ports: API 9090, admin 8080.", ["Ports: API 8080, admin 9090."]),
        ("Billing keeps invoices in Redis.", STORES),
        ("Billing keeps invoices in Postgres and caches results in Redis.", STORES),
        ("Billing keeps invoices in Postgres. It caches results in Redis.", STORES),
        ("Billing keeps invoices in Postgres because the search service caches results.", STORES),
        (
            "The importer retries failed uploads.",
            ["The importer logs slow reads.", "The mailer retries failed uploads."],
        ),
        ("We migrated from Postgres to MySQL.", ["We migrated from MySQL to Postgres."]),
        ("Logs go to Loki, alerts come from Slack.", ["Logs go to Slack, alerts come from Loki."]),
        ("Omar reviews the release notes.", ["Lena reviews the release notes."]),
        ("The gateway calls the scheduler.", ["The scheduler calls the gateway."]),
        ("The API does not listen on port 8080.", PORTS),
        ("The API listens on port 8080 without authentication.", PORTS),
        ("The API listens on port 8080 and is open to the internet.", PORTS),
        ("The API listens on port 8080 behind the corporate firewall.", PORTS),
        ("The cache is shared between tenants.", ["The cache is not shared between tenants."]),
        ("Use npm, not pnpm.", ["Use pnpm, not npm."]),
        ("Use yarn.", ["Never use npm, yarn or bun."]),
        ("Deploy without tests.", ["Never deploy without tests."]),
        ("Request tracing is disabled for workers.", ["Request tracing is enabled for workers."]),
        ("Lint runs after the build step.", ["Lint runs before the build step."]),
        ("Force pushes are fine.", ["Force pushes are fine only on your own branch."]),
        ("The office has a red door.", PORTS),
        ("数据库使用 pytest。", ["测试使用 pytest。", "数据库使用 Postgres。"]),
        ("直接推送主分支。", ["不要直接推送主分支。"]),
    ],
)
def test_the_right_words_do_not_make_a_false_statement_pass(text, sources):
    assert why(text, sources)


@pytest.mark.parametrize(
    ("sources", "reordered", "swapped"),
    [
        (
            ["Plans: Basic (5), Team (20), Firm (90)"],
            "Plans: Team (20), Basic (5), Firm (90)",
            "Plans: Basic (20), Team (5), Firm (90)",
        ),
        (
            ["`head(q)` → oldest waiting job", "`tail(q)` → worker count"],
            "`tail(q)` → worker count; `head(q)` → oldest waiting job",
            "`head(q)` → worker count; `tail(q)` → oldest waiting job",
        ),
        (
            ["For images, Caddy is a sound pick (small, replaces Varnish)."],
            "Caddy is a sound pick for images (replaces Varnish, small).",
            "For images, Varnish is a sound pick (small, replaces Caddy).",
        ),
    ],
)
def test_clauses_may_change_places_but_not_their_parts(sources, reordered, swapped):
    assert why(reordered, sources) is None
    assert why(swapped, sources)
