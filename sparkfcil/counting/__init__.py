"""Predictive level-wise counting, without Spark: the caller supplies the scans."""
