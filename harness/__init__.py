"""Datasets, sweeps, the result store, figures and the command line."""
