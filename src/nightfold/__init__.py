"""Consolidate an agent's Markdown memory, with proof that nothing was lost."""
