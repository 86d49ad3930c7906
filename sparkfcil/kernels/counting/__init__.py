"""Kernels that go through a block of baskets where it lies."""
