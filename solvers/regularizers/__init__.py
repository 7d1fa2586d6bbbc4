"""Regularizers: convex functions of the weights, one a file. They know no loss and no solver."""
