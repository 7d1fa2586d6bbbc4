"""Convex sets, each with a prox-function and its projection."""
