"""The solvers of a benchopt benchmark, as peers."""
