"""`reason` and `export` on a Dask cluster. This needs the `cluster` extra."""

from tom_graph.interfaces.cluster.job import Job

__all__ = ["Job"]
