"""Sequential patterns: what customers buy in turn."""
