"""Coordinate ascent in the duals of the hinge losses."""
