from typing import get_args

from nightfold.fence import Action, Caller, fence


def test_a_dream_is_told_in_plain_words_what_it_may_not_do():
    dream = Caller("local", "ada", lease="tonight")
    reasons = {action: fence(dream, action, "ada") or "" for action in get_args(Action)}
    assert reasons["send-act"].endswith("so it may not post an act.")
    assert [reason for reason in reasons.values() if "-" in reason] == []
