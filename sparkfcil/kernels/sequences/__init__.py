"""The search for sequential patterns, on a bit string for each customer and item."""
