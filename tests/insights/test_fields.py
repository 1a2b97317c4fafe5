import json
from datetime import UTC, datetime

import pytest
from support import signal

from nightfold.errors import BadInput
from nightfold.insights.insight import listed
from nightfold.insights.reconcile import Door
from nightfold.insights.signals import NEVER, read_signal
from nightfold.insights.surfacing import best

NOW = datetime(2026, 6, 10, tzinfo=UTC)


def test_a_bare_expiry_lasts_to_the_end_of_its_day(ledger):
    door = Door(ledger)
    door.reconcile(signal("Tune the piano", expires_at="2026-06-10"))
    assert len(best(door, "ana", 3, datetime(2026, 6, 10, 23, 59, 59).astimezone())) == 1
    assert best(door, "ana", 3, datetime(2026, 6, 11).astimezone()) == []


@pytest.mark.parametrize("never", ["9999-12-31T23:59:59Z", "9999-12-31", "9999-12-31T23:59-08:00"])
def test_the_last_year_means_never(ledger, never):
    Door(ledger).reconcile(signal("Tune the piano", expires_at=never))
    assert [one.expires_at for one in best(Door(ledger), "ana", 3, NOW)] == [NEVER]


def test_score_and_owner_count_inside_the_context_or_beside_it(ledger):
    piano = {"title": "Tune the piano"}
    for fields in (
        {"raw_context": piano, "score": 0.9, "owner": "Ben"},
        {"raw_context": piano | {"owner": "cleo", "score": 0.6}, "score": 0.9, "owner": "ben"},
        {"raw_context": piano},
        {"raw_context": piano, "score": 0, "owner": "dan"},
    ):
        Door(ledger).reconcile(signal("one id") | fields)
    found = {one.owner: one.score for one in listed(ledger, limit=None)}
    assert found == {"ben": 0.9, "cleo": 0.6, "ana": 0.7}


@pytest.mark.parametrize("spelled", [dict, json.dumps])
@pytest.mark.parametrize("score", ["nan", "-inf"])
def test_a_number_that_is_not_finite_is_refused_by_its_field(spelled, score):
    with pytest.raises(BadInput, match=r"raw_context\.score"):
        read_signal(spelled(signal("Tune the piano", score=float(score))), NOW)
