"""What changed between two lattices: the itemsets and rules that are new, gone, rising or falling."""
