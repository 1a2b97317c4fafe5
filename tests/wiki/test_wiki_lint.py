import pytest
from support import write

HEAD = "# Exports\n\nHow exports behave.\n\n"
STAMP = "(2026-06-02; falsify: a complete file)"
CLAIM = f"- Tabs drop rows {STAMP} <!-- claim: defect -->\n"

SOUND = {
    "windows": "\ufeff" + (HEAD + CLAIM).replace("\n", "\r\n"),
    "frontmatter": "---\ntitle: Exports\n---\n" + HEAD + CLAIM,
    "wrapped": HEAD
    + "- Tabs drop\n  rows (2026-06-02;\n  falsify: none do)\n  <!-- claim: defect -->",
    "fenced": HEAD + "```\n<<<<<<< a\n=======\n<!-- claim: defect --> [a](b.md)\n## A\n```\n",
    "fenced in an item": HEAD + "- Write:\n  ```\n  - It <!-- claim: defect -->\n  ```\n",
    "inline code": HEAD + "End with `(date; falsify: x) <!-- claim: defect -->`, always.\n",
    "setext": "Exports\n=======\n\nHow exports behave.\n\nTabs\n----\n\n" + CLAIM,
    "subsections": HEAD + "## Files\n\n### Tabs\n\n" + CLAIM,
    "links": HEAD + "[a](#top) [b](../INDEX.md#index) [c](https://example.com/a.md) [d](page.md)\n",
    "struck": HEAD + "- ~~Tabs drop rows~~ <!-- claim: defect -->\n- ~~Old " + STAMP + "~~\n",
    "struck twice": HEAD + "- ~~Tabs~~ ~~Commas~~ (2026-02-31; falsify: x)\n",
    "nested": HEAD + CLAIM + "  - seen in staging\n  " + CLAIM,
    "no bullets": HEAD + CLAIM[2:] * 2,
    "undated other": HEAD + "- Exports run nightly <!-- claim: other -->\n",
}
FAULTY = [
    (HEAD + "- Tabs drop rows (2026-06-02; falsify: ) <!-- claim: defect -->\n", 5, "is empty"),
    (HEAD + "- Tabs drop rows (2026-06-02; Falsify:). <!-- claim: other -->\n", 5, "is empty"),
    ("How exports behave.\n", 1, "no H1"),
    ("# Exports\n\n" + CLAIM, 1, "no summary"),
    (HEAD + "- Tabs drop rows <!-- claim: defect -->\n", 5, "undated"),
    (HEAD + CLAIM.replace("06-02", "13-40"), 5, "undated"),
    (HEAD + f"- Tabs drop rows {STAMP}\n", 5, "no marker"),
    (HEAD + f"- Tabs drop rows <!-- claim: defect --> {STAMP}\n", 5, "misplaced"),
    (HEAD + "<!-- claim: other -->\n", 5, "misplaced"),
    (HEAD + CLAIM.replace("defect", "bug"), 5, "neither"),
    (HEAD + "## Tabs\n\n## Commas\n\nFine.\n", 5, "no body"),
    (HEAD + "See\n[the runbook](gone.md#top).\n", 6, "broken"),
    (HEAD + CLAIM + ">>>>>>> theirs\n", 6, "conflict"),
]


def indexed(cli, home, page):
    write(home, {"docs/wiki/data/page.md": page})
    cli("wiki", "index")


@pytest.mark.parametrize("page", SOUND.values(), ids=SOUND)
def test_a_page_as_people_save_it_has_no_fault(cli, home, page):
    indexed(cli, home, page)
    assert "no faults" in cli("wiki", "check")
    assert "- [Exports](data/page.md): How exports behave.\n" in (
        (home / "docs/wiki/INDEX.md").read_text()
    )


@pytest.mark.parametrize(("page", "line", "words"), FAULTY)
def test_a_fault_is_named_once_with_its_line(cli, home, page, line, words):
    indexed(cli, home, page)
    (fault,) = cli("wiki", "check", status=1).splitlines()
    assert fault.startswith(f"docs/wiki/data/page.md:{line}: ")
    assert words in fault


def test_the_index_drifts_with_a_summary_and_not_with_line_ends(cli, home):
    indexed(cli, home, HEAD)
    index = home / "docs/wiki/INDEX.md"
    index.write_bytes(index.read_bytes().replace(b"\n", b"\r\n"))
    cli("wiki", "check")
    write(home, {"docs/wiki/data/page.md": "# Exports\n\nHow they fail.\n"})
    assert cli("wiki", "check", status=1).startswith("docs/wiki/INDEX.md:5: ")
