import json
import os
import subprocess
import sys

import pytest
from support import write

from nightfold import hooks
from nightfold.hooks import events, tools


@pytest.fixture
def use(home, monkeypatch):
    write(home, {"app/docs/wiki/page.md": "# Page\n", "app/src/rules.md": "Rules.\n"})
    (home / "app/docs/wiki/out").symlink_to(home / "app/src")
    (home / "app/docs/wiki/twin.md").hardlink_to(home / "app/src/rules.md")
    monkeypatch.setenv("NIGHTFOLD_DREAM_TOKEN", "nf_dummy")

    def run(tool, **given):
        fields = {"tool_name": tool, "tool_input": given, "cwd": str(home / "app")}
        monkeypatch.setattr(events, "_received", lambda: fields)
        return hooks.run(["pre-tool-use"])

    return run


def test_a_dream_writes_wiki_pages_and_no_other_file(use, home):
    allowed = ["docs/wiki/page.md", "docs/wiki/new/a.md", str(home / "app/src/../docs/wiki/a.md")]
    denied = ["docs/wiki/../a.md", "docs/wiki/out/a.md", "docs/wiki/twin.md", "docs/wiki/a.py"]
    denied += ["docs/wiki2/a.md", "~/docs/wiki/a.md", "", None, 3, "docs/wiki/\0.md"]
    assert [x for x in allowed + denied if use("Write", file_path=x) == 2] == denied


def test_every_file_of_a_patch_must_be_a_page(use):
    patch = "*** Begin Patch\n*** Update File: docs/wiki/page.md\n{}*** End Patch"
    assert use("apply_patch", command=patch.format("")) == 0
    assert use("apply_patch", command=patch.format("*** Move to: src/a.py\n")) == 2


def test_only_listed_tools_run(use):
    allowed = ["Read", "Grep", "mcp__nightfold__save_insight", "mcp__nightfold__save_note"]
    denied = ["Bash", "Task", "WebFetch", "mcp__nightfold__submit", "mcp__chat__recall", "recall"]
    assert [tool for tool in allowed + denied if use(tool) == 2] == denied


def test_a_fault_of_the_hook_denies(use, monkeypatch, capfd):
    monkeypatch.setattr(tools, "HARMLESS", None)
    assert (use("Read"), "The fence failed" in capfd.readouterr().err) == (2, True)


@pytest.mark.parametrize("given", ["", "{", json.dumps({"tool_name": "Bash", "tool_input": {}})])
def test_the_process_denies_with_a_reason_only_during_a_dream(given):
    def run(**more):
        command = [sys.executable, "-m", "nightfold", "hook", "pre-tool-use"]
        done = subprocess.run(
            command, input=given.encode(), capture_output=True, env=os.environ | more
        )
        return done.returncode, bool(done.stderr)

    assert (run(), run(NIGHTFOLD_DREAMING="1")) == ((0, False), (2, True))
