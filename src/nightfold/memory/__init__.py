"""What memory is: entries, documents, rules, layouts and snapshots. Nothing here writes."""
