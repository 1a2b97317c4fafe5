"""Consolidate an agent's Markdown memory, with proof that nothing was lost."""

__version__ = "0.1.0"
