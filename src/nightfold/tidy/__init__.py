"""One pass per module: a snapshot goes in, changes and findings come out."""
