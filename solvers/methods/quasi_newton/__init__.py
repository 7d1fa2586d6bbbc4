"""Quasi-Newton methods for nonsmooth objectives (sublbfgs-2008)."""
