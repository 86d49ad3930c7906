"""Benchmarks against peers. See docs/performance.md."""
