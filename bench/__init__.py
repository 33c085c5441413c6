"""Benchmarks; docs/benchmarks.md describes them."""
