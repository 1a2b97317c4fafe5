import json
import os
import plistlib
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pexpect
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from nightfold import __version__, settings
from nightfold.install import agents, installation, installed, jsontext
from nightfold.install.launcher import Launcher, is_hook

AWKWARD = 'Ann\'s "100%" $HOME & é'
THEIRS = {
    ".claude/settings.json": '{\n\t"allow": ["a", "b"],\n\t"hooks": {"SessionEnd": [], "Stop": '
    '[{"hooks": [{"type": "command", "command": "say done; nightfold hook stop"}]}]}\n}',
    ".claude.json": '\ufeff{\r\n  "mcpServers": {},\r\n  "name": "\\u00e9"\r\n}\r\n',
    ".codex/config.toml": '# mine\nmodel = "x"  # fast\n\n[mcp_servers.notes]\ncommand = "n"\n\n'
    "[features]\nmemories = true\n",
    ".gemini/settings.json": '{\n  // dark\n  "theme": "http://x" /* yes */\n}\n',
    "nightfold/config.toml": "# mine\n[hours]\nstart = '10:00'\n",
}


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    """Only the scripts made here are on PATH, so that no real timer can be reached."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def make(name, script=""):
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >> {folder}/{name}.log\n{script}\n')
        (folder / name).chmod(0o755)
        return folder / f"{name}.log"

    return make


@pytest.fixture
def crontab(program, tmp_path):
    table = tmp_path / "table"
    listing = f"/bin/cat {table} 2>/dev/null || {{ echo no crontab for ann >&2; exit 1; }}"
    program("crontab", f'if [ "$1" = -l ]; then {listing}; else /bin/cat > {table}; fi')
    return table


def tree(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


@pytest.mark.parametrize(
    "files",
    [
        THEIRS,
        {"nightfold/config.toml": ""},
        {"nightfold/x": "", ".codex/hooks.json": "{}", ".codex/config.toml": 'model = "x"'},
        {"nightfold/x": "", ".codex/config.toml": 'mcp_servers = { a = { command = "n" } }\r\n'},
        {"nightfold/x": "", ".codex/config.toml": 'mcp_servers.a.command = "n"\nmodel = "x"\n'},
    ],
)
def test_installing_is_repeatable_and_uninstalling_restores_every_byte(cli, home, program, files):
    program("systemctl")
    write(home, files)
    before, command = tree(home), ("install", "claude", "codex", "gemini", "--adopt-safe")
    assert "hooks.json" in cli(*command, "--dry-run")
    assert tree(home) == before

    cli(*command)
    assert installed() == {"claude": True, "codex": True, "gemini": True, "timer": True}
    assert settings.load().adopt == "safe"
    config = tomllib.loads((home / ".codex/config.toml").read_text())
    assert config["mcp_servers"].pop("nightfold")["args"] == ["mcp"]
    assert config == {"mcp_servers": {}} | tomllib.loads(files.get(".codex/config.toml", ""))
    assert "Nothing to change." in cli(*command)

    cli("uninstall")
    assert tree(home) == before
    assert not any(installed().values())


def test_settings_made_after_installing_survive_uninstalling(cli, home):
    cli("install", "gemini")
    path = home / ".gemini/settings.json"
    document, mine = json.loads(path.read_text()), {"type": "command", "command": "beep"}
    document["hooks"]["AfterAgent"][0]["hooks"].append(mine)
    path.write_text(json.dumps(document | {"theme": "dark"}))
    cli("uninstall", "gemini")
    left = {"hooks": {"AfterAgent": [{"hooks": [mine]}]}, "theme": "dark"}
    assert json.loads(path.read_text()) == left


def test_only_agents_that_are_present_are_set_up(cli, home):
    write(home, {".codex/config.toml": "features.memories = true\nfeatures.hooks = false\n"})
    output = cli("install")
    assert all(note in output for note in ("own dream is on", "hooks are off", "/hooks", "no cron"))
    assert [name for name, is_set in installed().items() if is_set] == ["codex"]


def test_links_modes_and_a_users_own_skill_are_kept(cli, home):
    write(home, {"dotfiles/claude.json": "{}", ".claude/skills/dream/SKILL.md": "Mine."})
    (real := home / "dotfiles/claude.json").chmod(0o664)
    (home / ".claude/settings.json").symlink_to(real)
    assert "your own skill" in cli("install")
    assert ("hook stop" in real.read_text(), real.stat().st_mode & 0o777) == (True, 0o664)
    cli("uninstall")
    assert (home / ".claude/settings.json").readlink() == real
    assert (home / ".claude/skills/dream/SKILL.md").read_text() == "Mine."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gemini/settings.json", '{"theme": }'),
        (".gemini/settings.json", "[]"),
        (".gemini/settings.json", '{"hooks": {"AfterAgent": "beep"}}'),
        (".codex/config.toml", "a = 1\na = 2"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_everything(cli, home, name, text):
    write(home, {name: text})
    before = tree(home)
    assert f"Cannot use {home / name}" in cli("install", "claude", "codex", "gemini", status=1)
    assert tree(home) == before


def test_a_timer_that_fails_puts_every_file_back(cli, home, program):
    program("systemctl", '[ "$2" != enable ] || { echo Access denied >&2; exit 1; }')
    write(home, THEIRS)
    before = tree(home)
    assert "failed: Access denied." in cli("install", status=1)
    assert tree(home) == before


def test_a_moved_nightfold_replaces_its_hooks_and_the_plugin_removes_them(cli, home, monkeypatch):
    cli("install", "claude")
    monkeypatch.setattr(Launcher, "current", lambda: Launcher(("/new/nightfold",), {}))
    cli("install", "claude")
    document = json.loads((path := home / ".claude/settings.json").read_text())
    [[hook]] = [group["hooks"] for group in document["hooks"]["Stop"]]
    assert hook["command"] == "/new/nightfold hook stop"

    path.write_text(json.dumps(document | {"enabledPlugins": {"nightfold@nightfold": True}}))
    assert "from the plugin" in cli("install", "claude")
    assert ("hook" in path.read_text(), installed()["claude"]) == (False, True)


def test_an_awkward_path_is_quoted_for_each_parser(tmp_path):
    (script := tmp_path / AWKWARD / "nightfold").parent.mkdir()
    script.write_text('#!/bin/sh\necho "$NIGHTFOLD_HOME|$*"')
    script.chmod(0o755)
    hook = Launcher((str(script), "hook", "stop"), {"NIGHTFOLD_HOME": AWKWARD})
    assert subprocess.check_output(hook.line(), shell=True, text=True) == f"{AWKWARD}|hook stop\n"
    assert is_hook(hook.line())
    assert is_hook(hook.line("powershell"))
    assert '"NIGHTFOLD_HOME=Ann\'s \\"100%%\\" $$HOME & é"' in hook.systemd_line()
    assert hook.cron_line().count("100\\%") == 2


def test_cron_keeps_the_other_jobs(cli, crontab, home):
    crontab.write_bytes(theirs := b"# caf\xe9\n0 1 * * * backup\n")
    cli("install")
    assert "Nothing to change." in cli("install")
    [line] = crontab.read_bytes().removeprefix(theirs).decode().splitlines()
    assert line.startswith(f"*/15 * * * * NIGHTFOLD_HOME={home}/nightfold ")
    cli("uninstall", "codex")
    assert installed()["timer"]
    cli("uninstall")
    assert crontab.read_bytes() == theirs


def test_a_missing_crontab_is_made_but_an_unreadable_one_is_not_replaced(cli, crontab, program):
    cli("install")
    assert "nightfold tick" in crontab.read_text()
    log = program("crontab", "echo Permission denied >&2; exit 1")
    assert "Permission denied" in cli("install", status=1)
    assert log.read_text().splitlines()[-1] == "-l"


def test_launchd_and_task_scheduler_get_files_that_parse(home, monkeypatch):
    monkeypatch.setenv("NIGHTFOLD_HOME", str(home / AWKWARD))
    launcher = Launcher.current()
    monkeypatch.setattr(Launcher, "current", lambda: launcher)
    monkeypatch.setattr(agents, "known", list)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        plist, *_, load = installation(timer=True).steps
        patch.setattr(sys, "platform", "win32")
        task, create = installation(timer=True).steps
    job = plistlib.loads(plist.after.encode())
    assert job["EnvironmentVariables"]["NIGHTFOLD_HOME"] == str(home / AWKWARD)
    assert (job["ProgramArguments"][-1], load.words[-1]) == ("tick", str(plist.path))
    assert AWKWARD.replace("'", "''") in ElementTree.fromstring(task.after).findtext(
        ".//{*}Arguments"
    )
    assert create.words[-1] == str(task.path)


def test_a_terminal_is_asked_and_no_changes_nothing(home):
    child = pexpect.spawn(sys.executable, ["-m", "nightfold", "install", "claude"], env=os.environ)
    for question, answer in (("unattended", "y"), ("Go ahead", "n")):
        child.expect(question)
        child.sendline(answer)
    child.expect(pexpect.EOF)
    assert tree(home) == {}


def test_the_plugin_has_this_version():
    manifest = agents.SKILLS.parent / ".claude-plugin/plugin.json"
    assert json.loads(manifest.read_text())["version"] == __version__


KEYS = st.sampled_from(["a", "//", '",'])
VALUES = st.recursive(
    KEYS | st.none(), lambda v: st.lists(v) | st.dictionaries(KEYS, v), max_leaves=6
)


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES))
def test_any_json_text_can_be_given_any_value(old, new):
    text = json.dumps(old, indent=1).replace("\n", " // why\n") + " // end"
    rewritten = jsontext.rewrite(text, new)
    assert (jsontext.parse(rewritten), rewritten.endswith("// end")) == (new, True)
