"""A wiki of dated, falsifiable claims: its pages, its index, its lint and what gets onto it."""

LAYOUT = "wiki"
INDEX = "INDEX.md"
