"""Solvers for regularized risk minimization, and the trials that compare them."""
