"""Kernel functions, and the rows of a kernel matrix."""
