import time

import pytest
from support import snapshot_of

from nightfold.memory.links import Form, is_pointer, links_in, rebase
from nightfold.memory.markdown import parse
from nightfold.memory.project import Project
from nightfold.memory.resolver import Resolver


@pytest.mark.parametrize(
    ("text", "form", "path"),
    [
        ('[a](my%20plan.md#step "Title")', Form.INLINE, "my plan.md"),
        ("[a](<my plan.md>)", Form.INLINE, "my plan.md"),
        ("[a [b]](plan(2).md)", Form.INLINE, "plan(2).md"),
        ("![a](img/map.png)", Form.IMAGE, "img/map.png"),
        ("[a]: ../plan.md 'Title'", Form.DEFINITION, "../plan.md"),
        ("see [[plan#step|the plan]]", Form.WIKI, "plan"),
        ("in `topics/*.md`", Form.CODE, "topics/*.md"),
        ("read **plan.md**.", Form.BARE, "plan.md"),
        ("all under topics/ now", Form.BARE, "topics/"),
        ("@topics/plan.md", Form.IMPORT, "topics/plan.md"),
        ("- a\n    - b\n\n    [c](plan.md)", Form.INLINE, "plan.md"),
    ],
)
def test_each_way_of_naming_a_file_is_found(text, form, path):
    (link,) = links_in(text)
    assert (link.form, link.path) == (form, path)
    assert text[link.path_start : link.path_end] == link.written


@pytest.mark.parametrize(
    "text",
    [
        "grep [[:space:]] and [[ -f x ]] and [[1, 2]]",
        "[a](https://example.com/a.md) https://example.com/b.md [c](mailto:c@example.com)",
        "[top](#top) and/or `make test` or `src/app.py`",
        "- run:\n  ```\n  [a](a.md)\n  ```",
        "text\n\n    [a](a.md)",
        "`[a](a.png)` <!-- [b](b.md) -->",
        "[TODO]: later",
    ],
)
def test_what_only_looks_like_a_link_is_none(text):
    assert links_in(text) == []


@pytest.mark.parametrize("unit", ["[", "[a](", "[[a", "`", "a/", "<!--", "[a](b ", "*", "a."])
def test_unclosed_markup_is_read_in_linear_time(unit):
    started = time.process_time()
    links_in(unit * 30_000 + " ].md")
    assert time.process_time() - started < 1


def test_moved_text_keeps_its_links_working():
    text = "- [a](a.md#x), ![b](<t/b c.png>), [c](../c/), [d](#d), `e.md`\n  [f](/f.md)"
    moved = "- [a](../a.md#x), ![b](<b c.png>), [c](../../c/), [d](#d), `e.md`\n  [f](/f.md)"
    assert rebase(text, "MEMORY.md", "t/log.md") == moved
    assert rebase(moved, "t/log.md", "MEMORY.md") == text
    assert rebase("[a](./a.md)", "MEMORY.md", "log.md") == "[a](./a.md)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [Deploys](deploys.md) — before a release", True),
        ("- `deploys.md`: before a release", True),
        ("- **Deploys**: see deploys.md", True),
        ("- See `deploys.md` for the steps", True),
        ("| a | b |\n|---|---|\n| Deploys | `deploys.md` |", True),
        ("- Never release on Friday, as [this](deploys.md) explains", False),
        ("- `CHANGELOG.md` must name each release", False),
        ("- `src/` — the code", False),
    ],
)
def test_a_pointer_is_told_from_a_mention(text, expected):
    assert is_pointer(parse("MEMORY.md", text.encode()).entries[-1]) is expected


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("[a](b.md)", "topics/a.md", ["topics/b.md"]),
        ("[a](topics/b.md)", "topics/a.md", ["topics/b.md"]),
        ("`.claude/memory/topics/b.md`", "MEMORY.md", ["topics/b.md"]),
        ("`team/brain/topics/b.md`", "MEMORY.md", ["topics/b.md"]),
        ("[[b]]", "MEMORY.md", ["topics/b.md"]),
        ("[[small-commits]]", "MEMORY.md", ["topics/a.md"]),
        ("`topics/`", "MEMORY.md", ["topics/a.md", "topics/b.md"]),
        ("`topics/b*.md`", "MEMORY.md", ["topics/b.md"]),
        ("详见topics/b.md", "MEMORY.md", ["topics/b.md"]),
        ("`docs/topics/b.md`", "MEMORY.md", []),
    ],
)
def test_a_link_resolves_from_its_file_the_store_and_the_project(tmp_path, text, source, expected):
    snapshot = snapshot_of({"topics/a.md": "---\nname: Small commits\n---\n", "topics/b.md": "b"})
    resolver = Resolver(snapshot, Project(tmp_path, "team/brain"))
    assert list(resolver.resolve(links_in(text)[0], source)) == expected
