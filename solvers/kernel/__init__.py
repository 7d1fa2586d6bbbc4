"""The kernel engine, and the methods that sbp-2012 compares on it."""
