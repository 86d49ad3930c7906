"""Questions that a stored lattice answers: look-ups, frequent itemsets and recommendations."""
