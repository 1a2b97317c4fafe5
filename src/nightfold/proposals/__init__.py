"""Changes, proposals, adoption and undo: the only code that writes to a store."""
