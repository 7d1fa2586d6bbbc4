"""Objectives, and the abilities through which solvers use them."""
