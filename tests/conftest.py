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
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def store(tmp_path):
    folder = tmp_path / "memory"
    folder.mkdir()
    return folder
