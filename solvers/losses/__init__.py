"""Losses: convex functions of a row's scores, one a file. They know no regularizer and no solver."""
