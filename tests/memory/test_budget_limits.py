import pytest

from nightfold.errors import BadInput
from nightfold.memory.budget import Budget


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("120", Budget(120, 25_000)),
        (" 120 Lines ", Budget(120, 25_000)),
        ("12000 bytes", Budget(200, 12_000)),
        ("12,000 bytes", Budget(200, 12_000)),
        ("12kb", Budget(200, 12_000)),
        ("1.5 KB", Budget(200, 1_500)),
        ("2200 chars", Budget(200, 2_200, "characters")),
        ("120,12000", Budget(120, 12_000)),
        ("20,500", Budget(20, 500)),
        ("120 lines, 12kb", Budget(120, 12_000)),
        ("12kb 120 lines", Budget(120, 12_000)),
        (str(Budget(1_200, 90_000)), Budget(1_200, 90_000)),
    ],
)
def test_a_budget_is_read_as_people_write_it(text, expected):
    assert Budget().with_limits(text) == expected


def test_what_is_not_given_stays():
    base = Budget(None, 900, "characters", counts_metadata=False)
    assert base.with_limits("7") == Budget(7, 900, "characters", counts_metadata=False)


@pytest.mark.parametrize(
    "text", ["", "0", "-5", "many", "1.5", "12 tokens", "1,2,3", "3 lines, 4 lines", "1kb, 2 chars"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(BadInput, match="not a budget"):
        Budget().with_limits(text)
