"""Association rules from a lattice. `derivation` and all that it imports run without Spark."""
