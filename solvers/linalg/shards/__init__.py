"""Rows that lie in shards, on the workers of a Dask cluster or in a file that is larger than memory."""
