"""Measurements that are not a race between solvers. Run each as `python -m benchmarks.NAME`."""
