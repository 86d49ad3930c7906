"""Kernels that answer questions from mined results."""
