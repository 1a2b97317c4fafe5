import json

import pytest

from nightfold.curator.checks import operations_in

TWO = [{"op": "flag", "reason": 'a "]}" inside'}, {"op": "archive", "entries": ["e1"]}]
WHOLE = json.dumps({"operations": TWO})


@pytest.mark.parametrize(
    "reply",
    [
        WHOLE,
        f"Here [as asked] you go:\n```json\n{WHOLE}\n```\nAnything {{else}}?",
        json.dumps(TWO, indent=2),
        "\n".join(map(json.dumps, TWO)),
        '<think>{"operations": []}</think>' + WHOLE,
    ],
)
def test_every_usual_wrapping_is_read(reply):
    assert operations_in(reply) == (TWO, None)


def test_a_reply_cut_anywhere_yields_only_whole_operations():
    for end in range(len(WHOLE) - 1):
        operations, problem = operations_in(WHOLE[:end])
        assert operations == TWO[: len(operations)]
        assert problem
    assert operations_in(WHOLE[:-8])[0] == TWO[:1]


@pytest.mark.parametrize("bad", ['{"op": oops}', "[" * 50_000 + "]" * 50_000], ids=["json", "deep"])
def test_one_unreadable_operation_does_not_cost_the_others(bad):
    operations, problem = operations_in(WHOLE.replace("[", f"[{bad}, ", 1))
    assert operations == TWO
    assert problem.startswith("Operation 1 ")


def test_nothing_to_do_is_no_problem_but_prose_is():
    assert operations_in('{"operations": []}') == operations_in("[]") == ([], None)
    assert operations_in("Memory looks fine.") == ([], 'The reply holds no list of "operations".')
