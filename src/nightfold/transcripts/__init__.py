"""Transcripts in, turns out: one reader per agent."""

from nightfold.transcripts.finding import expand, find
from nightfold.transcripts.reading import read_new, usage
from nightfold.transcripts.turns import Batch, Cursor, Turn, Usage

__all__ = ["Batch", "Cursor", "Turn", "Usage", "expand", "find", "read_new", "usage"]
