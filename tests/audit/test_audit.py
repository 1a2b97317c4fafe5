import pytest
from support import snapshot_of

from nightfold.audit import audit
from nightfold.memory.budget import Budget


def audited(before, after, **layout):
    sides = [side if isinstance(side, dict) else {"MEMORY.md": side} for side in (before, after)]
    return audit(*(snapshot_of(side, **layout) for side in sides))


def found(before, after, **layout):
    differences = audited(before, after, **layout).differences
    return [(each.kind, each.entry.path, each.entry.line) for each in differences]


LINES = [f"Shelf {n} holds the seed trays" for n in range(24)]
OUTLINE = "- Shelves\n" + "".join(f"  - {line}\n" for line in LINES)

HARMLESS = {
    "rewrapped": ("- The kiln cools overnight\n", "- The kiln\n  cools overnight\n"),
    "wrapped at a dash": ("- The kiln - the old one\n", "- The kiln\n  - the old one\n"),
    "wrapped in code": ("- Run `ls src/` now\n", "Run `ls\nsrc/`\n\nnow\n"),
    "wrapped Chinese": ("- 窑炉夜间冷却\n", "- 窑炉夜\n  间冷却\n"),
    "wrapped quotation": ("> The kiln cools\n", "> The kiln\n> cools\n"),
    "marks": ("- Wedge\n  - twice\n- Throw\n", "\ufeff1. Wedge\r\n\t* twice\r\n2. Throw"),
    "table": ("|a|b|\n|-|-|\n|cone|6|\n", "| a    | b |\n|------|---|\n| cone | 6 |\n"),
    "children reordered": ("- Glazes\n  - ash\n  - tin\n", "- Glazes\n  - tin\n  - ash\n"),
    "children set free": ("- Glazes\n  - ash\n  - tin\n", "- Glazes\n- ash\n- tin\n"),
    "joined": ("It is hot.\n\nWear gloves.\n", "It is hot. Wear gloves.\n"),
    "split": ("It is hot so wear gloves\n", "It is hot\n\nso wear gloves\n"),
    "cut elsewhere": ("One. Two.\n\nThree.\n", "One.\n\nTwo. Three.\n"),
    "bullet to paragraph": ("- It is hot\n", "It is hot\n"),
    "heading renamed": ("# Kiln\n- It is hot\n", "# Oven\n- It is hot\n"),
    "value quoted": ("---\nname: kiln: old\n---\n", '---\nname: "kiln: old"\n---\n'),
    "code indented": ("- Run:\n  ```\n  a\n   b\n  ```\n", "Run:\n\n~~~\na \n b\n~~~\n"),
    "repeat merged": ("# A\n- Wedge\n- Throw\n- Wedge\n", "# A\n- Wedge\n- Throw\n"),
    "outline cut": (
        OUTLINE,
        {
            "MEMORY.md": "- Shelves\n" + "".join(f"  - {line}\n" for line in LINES[::2]),
            "b.md": "- Shelves\n" + "".join(f"  - {line}\n" for line in LINES[1::2]),
        },
    ),
    "long paragraph cut": (
        "\n".join(LINES),
        {"MEMORY.md": "\n".join(LINES[::2]), "b.md": "\n".join(LINES[1::2])},
    ),
    "lead copied": (
        "Glazes:\n- ash\n- tin\n",
        {"MEMORY.md": "Glazes:\n- ash\n", "b.md": "Glazes:\n- tin\n"},
    ),
    "link rebased": ("- See [it](../k.md#top)\n", {"t/b.md": "- See [it](../../k.md#top)\n"}),
    "file renamed": (
        {"MEMORY.md": "- [Kiln](a.md)\n", "a.md": "Hot\n"},
        {"MEMORY.md": "- [Kiln](t/b.md)\n", "t/b.md": "Hot\n"},
    ),
    "dead link mended": (
        {"MEMORY.md": "- [Kiln](a.md)\n", "t/a.md": "Hot\n"},
        {"MEMORY.md": "- [Kiln](t/a.md)\n", "t/a.md": "Hot\n"},
    ),
    "dead link moved": (
        {"MEMORY.md": "- [Kiln](a.md)\n", "t/a.md": "Hot\n"},
        {"u/b.md": "- [Kiln](../a.md)\n", "t/a.md": "Hot\n"},
    ),
    "one link rebased, one mention not": (
        {"t/m.md": "- [Kiln](a.md), `b.md`\n", "t/a.md": "Hot\n", "t/b.md": "Wet\n"},
        {"u/m.md": "- [Kiln](../t/a.md), `b.md`\n", "t/a.md": "Hot\n", "t/b.md": "Wet\n"},
    ),
    "bytes renamed": ({"a.md": b"caf\xe9"}, {"b.md": b"caf\xe9"}),
    "archived": ("- It is hot\n", {".archive/2026-06/MEMORY.md": "- It is hot\n"}),
}


@pytest.mark.parametrize(("before", "after"), HARMLESS.values(), ids=HARMLESS)
def test_a_change_of_form_is_no_difference(before, after):
    assert found(before, after) == []


ALTERED = {
    "negation removed": ("- Never push to main\n", "- push to main\n"),
    "negation added": ("- push to main\n", "- Never push to main\n"),
    "number grown": ("- Use port 80\n", "- Use port 8080\n"),
    "exception appended": ("Deploy at noon.\n", "Deploy at noon. Except on Fridays.\n"),
    "exception as a child": ("- Deploy at noon\n", "- Deploy at noon\n  - except on Fridays\n"),
    "child removed": ("- Our glazes\n  - ash\n  - tin\n", "- Our glazes\n  - ash\n"),
    "one of two repeats": ("- Use port 80\n- Use port 80\n", "- Use port 80\n- Use port 81\n"),
    "operator": ("- Total is a + b\n", "- Total is a - b\n"),
    "code indented": ("```\nif a:\n  b\nc\n```\n", "```\nif a:\n  b\n  c\n```\n"),
    "space in code": ("```\ncut -d ' '\n```\n", "```\ncut -d '  '\n```\n"),
    "link": ("- Read [this](../a/x.md)\n", "- Read [this](../b/x.md)\n"),
    "field": ("---\nname: old kiln\n---\n", "---\nname: new kiln\n---\n"),
    "bytes": (b"caf\xe9", b"caf\xe8"),
    "from never to always": (
        "Never:\n- skip tests\n- rush\n\nAlways:\n- rest\n",
        "Never:\n- rush\n\nAlways:\n- rest\n- skip tests\n",
    ),
}


@pytest.mark.parametrize(("before", "after"), ALTERED.values(), ids=ALTERED)
def test_a_change_of_meaning_is_altered(before, after):
    result = audited(before, after)
    assert [each.kind for each in result.differences] == ["altered"]
    assert not result.ok


@pytest.mark.parametrize(
    "shape",
    [
        "# Staging\n- Port: {}\n# Production\n- Port: {}\n",
        "- Staging\n  - {}\n- Production\n  - {}\n",
        "Staging:\n```\n{}\n```\n\nProduction:\n```\n{}\n```\n",
    ],
)
def test_values_swapped_between_places_are_both_altered(shape):
    kinds = [kind for kind, *_ in found(shape.format(80, 443), shape.format(443, 80))]
    assert kinds == ["altered", "altered"]


def test_the_copy_that_is_gone_is_the_one_named():
    before = "# A\n- Wedge\n- Trim\n# B\n- Wedge\n- Fire\n"
    assert found(before, "# A\n- Trim\n# B\n- Wedge\n- Fire\n") == [("dropped", "MEMORY.md", 2)]
    assert found(before, "# A\n- Wedge\n- Trim\n# B\n- Fire\n") == [("dropped", "MEMORY.md", 5)]
    assert found({"a.md": "Hot", "b.md": "Hot"}, {"a.md": "Hot"}) == [("dropped", "b.md", 1)]


def test_a_repeat_in_a_log_counts():
    assert found("- Fired\n- Fired\n", "- Fired\n", logs=("*",)) == [("dropped", "MEMORY.md", 2)]


def test_a_heading_counts_when_it_is_a_rule_or_stands_alone():
    assert found("# Never open it hot\n- Cracks\n", "- Cracks\n") == [("dropped", "MEMORY.md", 1)]
    assert found("- Cracks\n# Kiln sold\n", "- Cracks\n") == [("dropped", "MEMORY.md", 2)]


def test_a_lead_and_an_archived_entry_can_be_dropped():
    assert found("Glazes:\n- ash\n", "- ash\n") == [("dropped", "MEMORY.md", 1)]
    assert found({".archive/a.md": "Hot"}, {}) == [("dropped", ".archive/a.md", 1)]


def test_only_a_rule_is_lost_by_passing_the_cut():
    rule, fact, new = "- Never open it hot\n", "- It is blue\n", "- One\n- Two\n"
    result = audited(fact + rule, new + fact + rule, budget=Budget(lines=2))
    assert [(d.kind, d.entry.line) for d in result.differences if d.is_loss] == [("unloaded", 2)]
    assert audited(fact, new + fact, budget=Budget(lines=2)).ok
    assert ("unloaded", "MEMORY.md", 1) in found(fact, new + fact, budget=Budget(lines=2))


def test_a_rule_is_unloaded_when_it_leaves_the_index_or_live_memory():
    rule = "- Never open it hot\n"
    assert found(rule, {"a.md": rule}) == [("unloaded", "MEMORY.md", 1)]
    assert found(rule, {"a.md": rule}, other_budgets={"a.md": Budget()}) == []
    assert found({"a.md": rule}, {".archive/a.md": rule}) == [("unloaded", "a.md", 1)]
    assert found({"a.md": rule, "b.md": rule}, {".archive/a.md": rule, "b.md": rule}) == []


def test_json_lists_rules_first():
    assert audited("- Blue\n- Never fire at cone 9\n", "- Never fire at cone 6\n").as_json() == {
        "ok": False,
        "differences": [
            {
                "kind": "altered",
                "rule": True,
                "path": "MEMORY.md",
                "line": 2,
                "text": "- Never fire at cone 9",
                "became": {"path": "MEMORY.md", "line": 1, "text": "- Never fire at cone 6"},
            },
            {"kind": "dropped", "rule": False, "path": "MEMORY.md", "line": 1, "text": "- Blue"},
        ],
    }


def test_files_with_equal_bytes_are_not_parsed():
    before = snapshot_of({"MEMORY.md": "- Hot\n", "a.md": "- Blue\n", "b.md": "- Wet\n"})
    assert not audit(before, before.with_files({"a.md": b"- Red\n"})).ok
    assert {path for path, _ in before._parsed} == {"a.md"}
