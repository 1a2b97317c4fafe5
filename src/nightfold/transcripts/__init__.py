"""Transcripts in, turns out: one reader per agent."""
