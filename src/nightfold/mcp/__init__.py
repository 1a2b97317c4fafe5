"""Nightfold's tools for agents. Only `server` needs the `mcp` extra."""
