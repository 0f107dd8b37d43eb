"""Benchmarks. Every module here that has a `tables()` function is a group; see `harness`."""
