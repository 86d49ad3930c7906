"""Compiled code: arrays in, arrays out. Nothing here imports pyspark."""
