"""Signals go in through one door; the residue becomes insights, and the best few surface."""
