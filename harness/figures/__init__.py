"""Figures and tables, built from stored runs alone."""
