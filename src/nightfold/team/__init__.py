"""Seats that share one Nightfold: their lanes, their dreams, the fence and the wiki."""
