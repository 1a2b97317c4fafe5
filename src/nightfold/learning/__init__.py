"""Learn from the day: its records become signals, and what recurs becomes a change."""
