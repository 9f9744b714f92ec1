"""Suggesting on the workers of a Dask cluster."""
