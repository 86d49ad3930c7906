"""Kernels that answer queries."""
