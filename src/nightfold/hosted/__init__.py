"""Stores kept in the ledger. What writes here takes a connection from `Ledger.writing`."""
