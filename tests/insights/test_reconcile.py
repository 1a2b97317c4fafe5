from support import signal

from nightfold.insights.insight import load, of_team
from nightfold.insights.reconcile import Door


def test_a_repeat_adds_a_sighting_and_a_resent_signal_nothing(ledger):
    door = Door(ledger)
    first = door.reconcile(signal("Renew the passport", day=2))
    assert door.reconcile(signal("Renew the passport", day=2)) == first
    assert door.reconcile(signal("renew passport.", day=1)).insight_id == first.insight_id
    door.reconcile(signal("Water the plants"), dry_run=True)
    with ledger.reading() as connection:
        [insight] = load(connection, of_team(ledger))
    assert (insight.title, [seen.night.day for seen in insight.sightings]) == (
        "renew passport.",
        [1, 2],
    )
