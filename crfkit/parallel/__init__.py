"""Work shared among processes, on this machine or a Dask cluster."""

from crfkit.parallel.processes import stream

__all__ = ["stream"]
