import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import signal, write

from nightfold.cli import commands


def test_the_list_names_each_project_and_calls_open_insights_open(cli, home, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    projects = [home / "shop", home / "a/site", home / "b/site"]
    signals = [signal("Water the plants")]
    for day, project in enumerate(projects, 2):
        project.mkdir(parents=True)
        signals.append(signal("Renew the domain", day=day, scope="project", project=str(project)))
    cli("signal", input=json.dumps(signals))
    rows = cli("insights", "list", "--status=open").splitlines()
    assert [row.split()[1] for row in rows] == ["open"] * 4
    other_site, site, shop, mine = (row.partition("×  ")[2] for row in rows)
    assert (shop, mine) == ("[shop] Renew the domain", "Water the plants")
    assert site.startswith(f"[{projects[1]}]")
    assert other_site.startswith(f"[{projects[2]}]")


def test_the_demo_stays_out_of_status_and_the_digest(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    cli("demo")
    assert cli("status", "--json")["stores"] == []
    assert cli("digest", "--json")["waiting"] == []


def test_a_missing_extra_is_one_line_with_the_command_that_installs_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "nightfold.api.server", raising=False)
    [line] = cli("serve", status=1).splitlines()
    assert line.endswith('nightfold[web]: in the clone, run `uv tool install ".[all]"`.')


@pytest.mark.parametrize(("shell", "word"), [("bash", "1"), ("zsh", "1"), ("fish", "ad")])
def test_each_shell_completes_a_command(shell, word):
    asking = {
        "_NIGHTFOLD_COMPLETE": f"{shell}_complete",
        "COMP_WORDS": "nightfold ad",
        "COMP_CWORD": word,
    }
    output = CliRunner().invoke(commands, prog_name="nightfold", env=asking).output
    assert output.replace(",", " ").split()[:2] == ["plain", "adopt"]


def test_a_dream_inside_a_store_names_the_store(cli, home, monkeypatch):
    monkeypatch.chdir(write(home / "notes", {"MEMORY.md": "- Use pnpm\n"}))
    assert cli("dream").splitlines()[0] == str(Path("~/notes"))
