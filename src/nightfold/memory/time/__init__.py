"""Dates in text, and the evidence of when an entry was written."""
