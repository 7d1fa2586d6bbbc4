"""Running cells: in worker processes, on this machine or on a cluster."""
