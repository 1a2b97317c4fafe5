import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nightfold.memory.entries import Kind
from nightfold.memory.markdown import parse

FRAGMENTS = [
    *("", " ", "\t", "# Kiln", "## 釉薬 ##", "===", "---", "***", "- clay", "  - wet", "\t* dry"),
    *("-", "12. fire", "• cool", "**Glazes:**", "Run:", "```", "~~~", "  ```sh", "    code"),
    *("| a | b |", "|---|---|", "> quote", "<!-- note", "-->", "<div>", "[a]: b.md", "key: 1"),
    *("§", "a\u2028b", "\u2028", "\x0c", "\u00a0", "\ufeff", "🔥"),
]
line_lists = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6), max_size=30)
line_ends = st.sampled_from(["\n", "\r\n", "\r"])

BLOCKS = [
    *("# Kiln", "## 釉薬 ##", "  ### Clay", "Cones\n=====", "Shelves\nand posts\n---", "#tag"),
    *("```\n# code\n```", "````\n```\n# code\n````", "~~~\n# code\n~~~", "    # code"),
    *("- item\n  # inside", "> # quoted", "<!--\n# hidden\n-->", "Prose", "***", "1. one"),
    *("- item\n  ```\n  # code\n  ```", "- ```\n  # code\n  ```", "**Label:**"),
    *("<!--\n```\n-->", "```\n§\n```", "**Bold title**\n---"),
]


def read(text):
    return parse("a.md", text.encode())


def outline(text):
    return [(block.kind, block.text) for block in read(text).blocks]


@settings(max_examples=300)
@given(line_lists, line_ends)
def test_any_text_renders_back_and_each_line_is_in_one_block(lines, end):
    source = end.join(lines).encode()
    document = parse("a.md", source)
    assert document.render() == source
    covered = [n for block in document.blocks for n in range(block.start, block.end)]
    assert covered == sorted(set(covered))
    assert {n for n, line in enumerate(document.lines) if line.strip()} <= set(covered)
    assert all(document.find(document.address(block)) is block for block in document.blocks)


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20), line_ends, st.booleans())
def test_line_ends_and_a_bom_do_not_change_the_entries(lines, end, final):
    lines = ["# Top", *lines]
    assert outline("\ufeff" + end.join(lines) + end * final) == outline("\n".join(lines) + "\n")


@settings(max_examples=300)
@given(st.lists(st.sampled_from(BLOCKS), max_size=8))
@example(["- ```\n  # code\n  ```", "# Kiln", "```\n# code\n```", "# Kiln"])
def test_headings_are_those_of_commonmark(blocks):
    text = "\n\n".join(blocks) + "\n"
    tokens = [t for t in MarkdownIt().parse(text) if t.type == "heading_open" and t.level == 0]
    found = [(b.start, b.level) for b in read(text).blocks if b.kind is Kind.HEADING]
    assert found == [(token.map[0], int(token.tag[1])) for token in tokens]


def test_an_item_keeps_its_children_and_wrapped_lines():
    text = "- Fire\n  slowly\n\t- to cone 6\n- Cool\n"
    assert outline(text) == [(Kind.ITEM, "- Fire\n  slowly\n\t- to cone 6"), (Kind.ITEM, "- Cool")]


@pytest.mark.parametrize("mark", ["*", "+", "•"])
def test_the_bullet_mark_and_wrapping_do_not_change_an_entry(mark):
    plain, other = read("- Fire slowly").entries[0], read(f"{mark} Fire\n  slowly").entries[0]
    assert (other.kind, other.digest, other.body) == (Kind.ITEM, plain.digest, "Fire slowly")


def test_a_unicode_line_separator_ends_no_line():
    assert [entry.line for entry in read("- a\u2028- b\n- c\n").entries] == [1, 2]


@pytest.mark.parametrize("fences", ["```", "```sh\n```py", "````\n~~~"])
def test_an_unclosed_fence_does_not_swallow_the_file(fences):
    last = read(f"{fences}\nfire\n\n## Glaze\n- Sieve it\n").entries[-1]
    assert (last.text, last.headings) == ("- Sieve it", ("Glaze",))


def test_code_stays_with_the_text_that_introduces_it():
    assert outline("Run:\n\n```\nfire\n```\n") == [(Kind.PARAGRAPH, "Run:\n\n```\nfire\n```")]


def test_a_row_knows_its_headings_lead_and_table_head():
    (row,) = read("# Kiln\n## Cones\n**Tested:**\n\n| a |\n|---|\n| 6 |\n").entries
    assert [parent.line for parent in row.parents] == [1, 2, 3, 5]
    assert (row.headings, row.lead.text) == (("Kiln", "Cones"), "**Tested:**")


def test_hermes_entries_run_from_separator_to_separator():
    entries = read("Clay\n\n# wet\n§\n- Glaze\n- Cones").entries
    assert [entry.text for entry in entries] == ["Clay\n\n# wet", "- Glaze\n- Cones"]


def test_only_fields_between_dashes_are_frontmatter():
    assert read("---\nname: a: b\n---\nText\n").frontmatter.end == 3
    assert read("---\n- Note: a\n---\n").frontmatter is None


def test_an_address_finds_the_same_repeat_after_an_edit():
    before = read("## A\n- x\n- x\n")
    after = read("## B\n- x\n## A\n- new\n- x\n- x\n")
    assert after.find(before.address(before.entries[1])).line == 6
