"""Kernels that read association rules off a lattice."""
