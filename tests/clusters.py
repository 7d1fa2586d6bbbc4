"""Dask clusters on loopback, and shards that need no cluster."""

from contextlib import contextmanager
from itertools import pairwise

import pytest

from solvers.api.sharding import checked_shard, rows_of
from solvers.linalg.shards.rounds import LocalShards


@contextmanager
def local_cluster(processes):
    """Two workers. Dask serves its health over HTTP even with no dashboard, so that is on loopback too."""
    distributed = pytest.importorskip("distributed")
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs=http,
        silence_logs=50,
    ) as cluster:
        yield cluster


def in_shards(X, y, kind=LocalShards):
    """X and y in four shards of unequal sizes, of which one is empty."""
    edges = [0, len(y) // 6, len(y) // 6, len(y) // 2, len(y)]
    return rows_of(kind([checked_shard("a shard", X[a:b], y[a:b], None) for a, b in pairwise(edges)]))[:2]
