import random
import textwrap

import pytest
from support import snapshot_of

from nightfold.audit import audit

WORDS = ["kiln", "glaze", "wheel", "clay", "slip", "shelf", "cone", "dries", "cracks", "never"]


def sections(dice):
    """Four headings over items that differ from each other in one number at least."""
    numbers = iter(range(100, 1000))
    return {
        f"Bench {name}": [
            " ".join([*dice.choices(WORDS, k=dice.randint(2, 14)), str(next(numbers))])
            for _ in range(dice.randint(2, 6))
        ]
        for name in "ABCD"
    }


def written(content, dice):
    """Return the content in a random order, style and division into files."""
    files = {}
    for heading in dice.sample(list(content), len(content)):
        mark, width = dice.choice(["- ", "* ", "7. ", ""]), dice.randint(20, 90)
        entries = [
            textwrap.fill(item, width, initial_indent=mark, subsequent_indent=" " * len(mark))
            for item in dice.sample(content[heading], len(content[heading]))
        ]
        text = "\n\n".join([f"## {heading}", *entries, ""])
        path = dice.choice(["a.md", "b.md", "deep/c.md"])
        files[path] = files.get(path, "") + text.replace("\n", dice.choice(["\n", "\r\n"]))
    return snapshot_of(files)


@pytest.mark.parametrize("seed", range(40))
def test_no_way_of_writing_the_same_entries_is_a_difference(seed):
    dice = random.Random(seed)
    content = sections(dice)
    assert audit(written(content, dice), written(content, dice)).differences == ()


@pytest.mark.parametrize("seed", range(60))
def test_one_damaged_entry_is_the_one_loss_however_the_rest_is_written(seed):
    dice = random.Random(seed)
    content = sections(dice)
    before = written(content, dice)
    items = dice.choice(list(content.values()))
    victim = items.pop(dice.randrange(len(items)))
    damaged = dice.choice([None, victim + "0", victim.partition(" ")[2], victim + " on Fridays"])
    items += [damaged] if damaged else []
    differences = audit(before, written(content, dice)).differences
    assert [(each.kind, each.entry.body) for each in differences] == [
        ("altered" if damaged else "dropped", victim)
    ]
