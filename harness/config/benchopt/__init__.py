"""A benchopt benchmark as a folder of solvers, and our solver as a file in one."""
