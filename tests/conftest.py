import json
import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

AGENT_VARIABLES = ("CLAUDE", "CODEX", "GEMINI", "OPENCLAW", "HERMES", "NIGHTFOLD", "XDG_", "GIT_")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets an empty home, so none can see the real one."""
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(AGENT_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("NIGHTFOLD_HOME", str(home / "nightfold"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def store(tmp_path):
    folder = tmp_path / "memory"
    folder.mkdir()
    return folder


@pytest.fixture
def cli():
    """Run the command line in this process. It must exit with `status`, and never crash."""
    from click.testing import CliRunner

    from nightfold.cli import commands

    def run(*arguments, status=0, input=None):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(commands, words, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


@pytest.fixture(params=["sqlite", "postgresql"])
def ledger(request, home, monkeypatch):
    """An empty ledger on each database, which commands in this test open too."""
    from databases import fresh_database

    from nightfold.ledger import open_ledger

    with fresh_database(request.param, home) as url:
        monkeypatch.setenv("NIGHTFOLD_LEDGER", url)
        ledger = open_ledger()
        yield ledger
        ledger.engine.dispose()
