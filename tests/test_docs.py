"""The manual's examples run, and its command reference is the one that the commands print."""

import os
import re
from pathlib import Path

import click
import pytest

from nightfold.cli import commands

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs_and_its_own_assertions_hold(code):
    assert "assert " in code
    exec(code, {"__name__": "example"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def sections(command, name, parent=None):
    settings = {"terminal_width": 96, **command.context_settings}
    context = click.Context(command, parent, info_name=name, **settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(command.get_command(context, child), child, context)


def test_the_command_reference_is_current():
    how = "UPDATE_DOCS=1 uv run pytest tests/test_docs.py"
    intro = f"# Commands\n\nGenerated from `--help` by `{how}`.\n"
    reference, page = (
        "\n".join([intro, *sections(commands, "nightfold")]),
        ROOT / "docs/commands.md",
    )
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(reference, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == reference
