"""Dreams that nobody starts by hand: when they are due, and how they went."""
