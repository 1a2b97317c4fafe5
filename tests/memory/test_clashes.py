import pytest

from nightfold.memory.compare import Claim, Relation, compare


def verdict(one, other):
    return compare(Claim.of_text(one), Claim.of_text(other))


@pytest.mark.parametrize(
    "rule", ["Ask before changing anything in `{}`", "Always run the smoke tests on `{}`"]
)
def test_one_rule_for_two_named_things_is_never_a_sure_conflict(rule):
    assert not verdict(rule.format("atlas"), rule.format("borealis")).sure


@pytest.mark.parametrize("aside", [" (was 20 MB)", " (previously 20)", ", formerly 20 MB."])
def test_news_that_recalls_the_old_value_replaces_it(aside):
    found = verdict("The upload limit is 20 MB", f"The upload limit is now 50 MB{aside}")
    assert (found.relation, found.sure) == (Relation.CONFLICT, True)


def test_a_recalled_value_replaces_nothing_of_another_subject():
    found = verdict("The avatar limit is 20 MB", "The upload limit is now 50 MB (was 20 MB)")
    assert not found.sure
