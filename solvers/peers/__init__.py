"""Other people's solvers, run on the same problems for comparison."""
