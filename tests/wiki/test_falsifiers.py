import pytest

from nightfold.wiki.falsifiers import lack_of

CLAIM = "The nightly export drops rows that hold a tab"


@pytest.mark.parametrize(
    ("claim", "falsifier"),
    [
        (CLAIM, "The nightly export keeps a row with a tab"),
        (CLAIM, "the export does not drop rows with a tab"),
        ("The timeout is 30 seconds", "The timeout is 60 seconds"),
        ("Lint runs before build", "Build runs before lint"),
    ],
)
def test_a_falsifier_may_share_most_of_the_claims_words(claim, falsifier):
    assert lack_of(claim, falsifier) is None


@pytest.mark.parametrize(
    "falsifier", [CLAIM, "nightly export drops rows holding a tab", f"if it is false that {CLAIM}"]
)
def test_the_claim_over_again_is_no_falsifier(falsifier):
    assert "repeat" in lack_of(CLAIM, falsifier)


@pytest.mark.parametrize("falsifier", ["", " … ", "n/a", "The claim is wrong."])
def test_filler_is_no_falsifier(falsifier):
    assert "what would be seen" in lack_of(CLAIM, falsifier)
