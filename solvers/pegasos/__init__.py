"""Pegasos: projected subgradient descent on a batch of any size."""
