"""A simulated year of one agent's memory, kept by five methods. See docs/year.md."""
