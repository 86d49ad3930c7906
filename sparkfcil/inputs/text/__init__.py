"""Text files: their lines, cells, separators and headers."""
